"""The first grouping of chunks into buckets."""

import importlib
import posixpath
from collections.abc import Iterable, Iterator

import numpy as np

from libucksd.buckets.topics import topic_vectors
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints

_SAME_FILE = 0.4
_IMPORT_LINK = 0.2
# The affinity matrix is quadratic, so only neighbours in the tree are compared.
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
        for rows in self._groups(paths):
            if len(rows) > 1:
                yield from (rows[members] for members in self._cut(self.affinity(rows), self._index.tokens[rows]))
            elif len(rows):
                yield rows

    def affinity(self, rows: Ints) -> Floats:
        index = self._index
        numbers, file_of = np.unique(index.file_of[rows], return_inverse=True)
        files = [index.files[number] for number in numbers]
        by_stem: dict[str, list[int]] = {}
        for position, file in enumerate(files):
            by_stem.setdefault(posixpath.basename(file.path).partition(".")[0].lower(), []).append(position)
        bonus = np.zeros((len(files), len(files)), np.float32)
        for position, file in enumerate(files):
            imported = [other for stem in by_stem.keys() & file.parsed.imports for other in by_stem[stem]]
            bonus[position, imported] = bonus[imported, position] = _IMPORT_LINK
        np.fill_diagonal(bonus, _SAME_FILE)
        vectors = topic_vectors(index, rows)
        return np.clip(vectors @ vectors.T + bonus[file_of][:, file_of], 0, 1)

    def _groups(self, paths: Iterable[str]) -> Iterator[Ints]:
        """Runs of files with one role, ending with a folder where they can."""
        index = self._index
        group: list[Ints] = []
        size, previous = 0, (-1, "")
        for role, folder, path in sorted((index.roles[index.live[p]], posixpath.dirname(p), p) for p in paths):
            rows = index.rows_of(path)
            limit = _GROUP_CHUNKS if folder == previous[1] else _GROUP_CHUNKS // 4
            if group and (role != previous[0] or size + len(rows) > _GROUP_CHUNKS or size > limit):
                yield from _bounded(group)
                group, size = [], 0
            group.append(rows)
            size, previous = size + len(rows), (role, folder)
        if group:
            yield from _bounded(group)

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
