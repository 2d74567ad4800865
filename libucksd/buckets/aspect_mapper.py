"""The first grouping of chunks into buckets."""

import importlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from libucksd.base.priority import give_way
from libucksd.buckets.links import imports_among, uses_among
from libucksd.buckets.neighbourhoods import Neighbourhoods
from libucksd.buckets.topics import topic_vectors
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints

_SAME_FILE = 0.4
_LINKED_FILES = 0.2
_USE = 0.3
# The affinity matrix is quadratic, so a large folder is compared a part at a time.
_GROUP_CHUNKS = 400
_UNRELATED = 0.06


class AspectMapper:
    def __init__(self, index: Index, bucket_tokens: int) -> None:
        self._index = index
        self._bucket_tokens = bucket_tokens

    @staticmethod
    def preload() -> None:
        importlib.import_module("scipy.cluster.hierarchy")

    def cluster(self, paths: Iterable[str]) -> Iterator[Ints]:
        """The rows of each bucket that these files make."""
        for neighbours in Neighbourhoods(self._index).of(paths, self._bucket_tokens // 8):
            for rows in self._batches(neighbours):
                give_way()
                tokens = self._index.tokens[rows]
                if len(rows) == 1 or tokens.sum() <= self._bucket_tokens // 2:
                    yield rows
                else:
                    yield from (rows[members] for members in self._cut(self.affinity(rows), tokens))

    def affinity(self, rows: Ints) -> Floats:
        index = self._index
        numbers, file_of = np.unique(index.file_of[rows], return_inverse=True)
        terms = index.terms_of(rows)
        users, used, strengths = uses_among(index, rows, *terms[:2])
        between_files = imports_among([index.files[number] for number in numbers])
        np.maximum.at(between_files, (file_of[users], file_of[used]), strengths)
        bonus = _LINKED_FILES * np.maximum(between_files, between_files.T)
        np.fill_diagonal(bonus, _SAME_FILE)
        uses = np.zeros((len(rows), len(rows)), np.float32)
        uses[users, used] = _USE * strengths
        vectors = topic_vectors(index, rows, terms)
        return np.clip(vectors @ vectors.T + bonus[file_of][:, file_of] + np.maximum(uses, uses.T), 0, 1)

    def _batches(self, paths: Sequence[str]) -> Iterator[Ints]:
        """Runs of whole files, unless one is very long."""
        batch: list[Ints] = []
        size = 0
        for rows in filter(len, map(self._index.rows_of, paths)):
            if batch and size + len(rows) > _GROUP_CHUNKS:
                yield from _bounded(batch)
                batch, size = [], 0
            batch.append(rows)
            size += len(rows)
        if batch:
            yield from _bounded(batch)

    def _cut(self, affinity: Floats, tokens: Ints) -> list[list[int]]:
        """Follow average linkage for as long as buckets stay related and within their size."""
        from scipy.cluster.hierarchy import linkage  # Slow to import, and a restart does not need it.
        from scipy.spatial.distance import squareform

        small = self._bucket_tokens // 32
        growing = {number: ([number], size) for number, size in enumerate(tokens.tolist())}
        done: list[tuple[list[int], int]] = []
        merges = linkage(squareform(1 - affinity, checks=False), "average").tolist()
        for number, (left, right, distance, _) in enumerate(merges, len(tokens)):
            sides = [growing.pop(int(side)) for side in (left, right) if int(side) in growing]
            sizes = [size for _, size in sides]
            related = distance < 1 - _UNRELATED or min(sizes, default=0) < small
            if len(sides) == 2 and related and sum(sizes) <= self._bucket_tokens:
                growing[number] = (sides[0][0] + sides[1][0], sum(sizes))
            else:
                done += sides
        done += growing.values()
        # What joined the tree last is left in scraps: give each to the bucket most like it.
        done.sort(key=lambda cluster: -cluster[1])
        buckets: list[list[int]] = []
        room: list[int] = []
        bucket_of = np.full(len(tokens), -1)
        for members, size in done:
            chosen = len(buckets)
            if size < 4 * small and buckets:
                totals = np.bincount(bucket_of + 1, affinity[members].mean(axis=0), chosen + 1)[1:]
                likeness = np.where(np.array(room) >= size, totals / [len(bucket) for bucket in buckets], -1)
                if likeness.max() >= (0 if size < small else 2 * _UNRELATED):
                    chosen = int(likeness.argmax())
            if chosen == len(buckets):
                buckets.append([])
                room.append(self._bucket_tokens * 5 // 4)
            buckets[chosen] += members
            bucket_of[members] = chosen
            room[chosen] -= size
        return buckets


def _bounded(group: list[Ints]) -> list[Ints]:
    rows = np.concatenate(group)
    return list(np.array_split(rows, len(rows) // (2 * _GROUP_CHUNKS) + 1))
