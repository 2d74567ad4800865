"""A bucket as people see it."""

import numpy as np
from msgspec import Struct

from libucksd.buckets.condenser import ContextCondenser
from libucksd.buckets.labels import label_of
from libucksd.index.index import Index
from libucksd.index.postings import Ints

_SAMPLE = 32


class Bucket(Struct, frozen=True):
    bucket_id: str
    label: str
    prose: str
    tokens: int
    summarized: bool = False  # Whether a model wrote the label and prose.


def bucket_name(number: int) -> str:
    return f"{number:08x}"


def describe(index: Index, number: int, rows: Ints) -> Bucket:
    """The label and prose come from the current chunks, so they cannot go stale."""
    sample = rows[np.unique(np.linspace(0, len(rows) - 1, _SAMPLE).astype(int))]
    excerpts = [index.excerpt(row) for row in sample]
    tokens = int(index.tokens[rows].sum())
    return Bucket(bucket_name(number), label_of(index, rows), ContextCondenser().condense(excerpts), tokens)
