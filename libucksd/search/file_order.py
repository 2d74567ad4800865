"""Which files a question is most about."""

import numpy as np

from libucksd.index.index import Index
from libucksd.index.postings import Floats


def order_files(index: Index, scores: Floats, rows: list[int], further: float) -> dict[str, int]:
    """The paths of these rows, best first, each with its best row. Each further row adds a little to a file."""
    by_file: dict[int, list[int]] = {}
    for row, number in zip(rows, index.file_of[rows].tolist(), strict=True):
        by_file.setdefault(number, []).append(row)

    def worth(own: list[int]) -> float:
        return float(scores[own[0]] + further * (scores[own[1:]] / np.arange(1, len(own))).sum())

    return {index.file(own[0]).path: own[0] for own in sorted(by_file.values(), key=worth, reverse=True)}
