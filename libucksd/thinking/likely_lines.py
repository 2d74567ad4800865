"""Which lines an answer quotes."""

from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import zip_longest

_MOST_FOR_A_PART = 2
_RIVAL = 0.25  # Of the first line's share.

Shares = Sequence[Mapping[str, float]]  # For each part of a question, each line's.


def likely_lines(parts: Shares) -> list[str]:
    """Every part's best comes before any part's second."""
    chosen = []
    for shares in parts:
        best = nlargest(_MOST_FOR_A_PART, shares, key=shares.__getitem__)
        chosen.append([line for line in best if shares[line] >= _RIVAL * shares[best[0]]])
    return list(dict.fromkeys(line for rank in zip_longest(*chosen) for line in rank if line))
