"""Keeps buckets within bounds: large ones split, and small ones join a similar one.

A merge never makes more than half the size that splits, and the parts of a split add up to more than that
size, so neither undoes the other.
"""

import warnings
from collections.abc import Iterable

import numpy as np

from libucksd.buckets.layout import Layout
from libucksd.buckets.registry import NO_BUCKET
from libucksd.buckets.topics import topic_vectors
from libucksd.config import Routing
from libucksd.index.postings import Ints


def split_large(layout: Layout, routing: Routing) -> None:
    # Finding one bucket's rows takes a pass over all of them, so weigh many buckets in a single pass.
    queue = sorted(layout.touched) if len(layout.touched) < 64 else layout.larger_than(routing.mitosis_threshold)
    while queue:
        rows = layout.rows(queue.pop())
        if len(rows) > 1 and layout.tokens(rows) > routing.mitosis_threshold:
            queue += [layout.create(half) for half in _halves(layout, rows)]


def merge_small(layout: Layout, buckets: Iterable[int], routing: Routing) -> None:
    small = min(routing.init_bucket_size, routing.mitosis_threshold) / 8
    for bucket in sorted(buckets):
        rows = layout.rows(bucket)
        if len(rows) and layout.tokens(rows) < small:
            other, novelty = layout.nearest(rows, routing.mitosis_threshold / 2 - layout.tokens(rows))
            if other != NO_BUCKET and novelty <= routing.novelty_threshold:
                layout.assign(rows, other)


def _halves(layout: Layout, rows: Ints) -> tuple[Ints, Ints]:
    from sklearn.cluster import KMeans  # Slow to import and seldom needed.

    vectors = topic_vectors(layout.index, rows)
    with warnings.catch_warnings(action="ignore"):  # It warns when the chunks are all alike.
        means = KMeans(2, n_init=2, random_state=0).fit(vectors)
    # k-means likes to set one odd chunk aside. Move its boundary until each side has a quarter of the tokens.
    order = np.argsort(vectors @ (means.cluster_centers_[1] - means.cluster_centers_[0]), kind="stable")
    tokens = np.cumsum(layout.index.tokens[rows[order]])
    low, high = np.searchsorted(tokens, [tokens[-1] / 4, tokens[-1] * 3 / 4])
    cut = np.clip(np.clip(np.count_nonzero(means.labels_ == 0), low + 1, high + 1), 1, len(rows) - 1)
    return rows[order[:cut]], rows[order[cut:]]
