"""The writer's draft of which chunk is in which bucket."""

import zlib
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from libucksd.buckets.labels import label_of
from libucksd.buckets.neighbourhoods import Neighbourhoods
from libucksd.buckets.registry import NO_BUCKET
from libucksd.buckets.topics import topic_centroid, topic_vectors, weighted_terms
from libucksd.index.arrays import distinct, distinct_in_runs
from libucksd.index.index import Index
from libucksd.index.postings import Ints

_PROBE_TERMS = 40
_SHORTLIST = 4
_MOST_TRIED = 40


class Layout:
    def __init__(self, index: Index, bucket_of: Ints) -> None:
        self.index = index
        self.bucket_of = bucket_of
        self.touched: set[int] = set()
        self._moved_files: set[int] = set()

    def rows(self, bucket: int) -> Ints:
        return np.flatnonzero(self.bucket_of == bucket)

    def tokens(self, rows: Ints) -> int:
        return int(self.index.tokens[rows].sum())

    def assign(self, rows: Ints, buckets: Ints | int) -> None:
        self.touched.update(self.bucket_of[rows].tolist())
        self.bucket_of[rows] = buckets
        self.touched.update(self.bucket_of[rows].tolist())
        self.touched.discard(NO_BUCKET)
        self._moved_files.update(self.index.file_of[rows].tolist())

    def create(self, rows: Ints) -> int:
        """A new bucket of these rows. Its id starts from their content and then never changes."""
        number = zlib.crc32(np.sort(self.index.keys[rows]).tobytes())
        while number in self._numbers or number in self.touched:
            number = (number + 1) % 2**32
        self.assign(rows, number)
        return number

    def larger_than(self, tokens: int) -> list[int]:
        buckets, inverse = np.unique(self.bucket_of, return_inverse=True)
        large = np.bincount(inverse, self.index.tokens, len(buckets)) > tokens
        return list(buckets[large & (buckets != NO_BUCKET)].tolist())

    @cached_property
    def _numbers(self) -> set[int]:
        return {NO_BUCKET, *distinct_in_runs(self.bucket_of).tolist()}

    def is_uniform(self, rows: Ints) -> bool:
        """Whether their files may share a bucket."""
        return Neighbourhoods(self.index).are_alike(distinct(self.index.file_of[rows]).tolist())

    def nearest(self, rows: Ints, max_tokens: float = np.inf) -> tuple[int, float]:
        """Of the other buckets that may take `rows`, that with the closest centroid, and how novel they are to it."""
        index = self.index
        _, terms, weights = weighted_terms(index, rows)
        terms, inverse = np.unique(terms, return_inverse=True)
        # Computing every centroid would cost as much as the folder is large: shortlist by the weightiest terms.
        totals = np.bincount(inverse, weights, len(terms))
        shared = np.flatnonzero(index.rarity(terms) < np.log1p(len(index.alive) / (np.bincount(inverse) + 1.5)))
        probe = shared[np.argsort(-totals[shared])[:_PROBE_TERMS]]
        found = index.find(terms[probe])
        pairs = distinct_in_runs(self.bucket_of[found.rows].astype(np.int64) * _PROBE_TERMS + found.which)
        buckets, of_pair = np.unique(pairs // _PROBE_TERMS, return_inverse=True)
        overlap = dict(zip(buckets.tolist(), np.bincount(of_pair, totals[probe][pairs % _PROBE_TERMS]), strict=True))
        nearby = sorted(self._nearby(rows), key=lambda bucket: -overlap.get(bucket, 0))[:_MOST_TRIED]
        others = ((bucket, self.rows(bucket)) for bucket in nearby)
        fitting = (
            (bucket, members)
            for bucket, members in others
            if self.tokens(members) <= max_tokens and self.is_uniform(np.r_[rows, members])
        )
        own = topic_vectors(index, rows).mean(axis=0)
        best, best_rows, best_likeness = NO_BUCKET, rows[:0], -np.inf
        for bucket, members in islice(fitting, _SHORTLIST):
            likeness = float(own @ topic_centroid(index, members, label_of(index, members)))
            if likeness > best_likeness:
                best, best_rows, best_likeness = bucket, members, likeness
        # Novelty is the share of what they say in words that the bucket never uses.
        _, said, counts = index.terms_of(rows)
        is_word = np.isin(said, terms)
        unheard = is_word & ~np.isin(said, index.terms_of(best_rows)[1])
        return best, float(counts[unheard].sum() / max(counts[is_word].sum(), 1))

    def _nearby(self, rows: Ints) -> list[int]:
        """The other buckets of their role in their folder, or else in their top folder."""
        index, file = self.index, self.index.file_of[rows[0]]
        is_near = (index.top_folders == index.top_folders[file]) & (index.roles == index.roles[file])
        buckets = distinct_in_runs(self._buckets_of(is_near)).tolist()
        beside = set(self._buckets_of(index.folders == index.folders[file]).tolist())
        others = [bucket for bucket in buckets if bucket not in (NO_BUCKET, self.bucket_of[rows[0]])]
        return [bucket for bucket in others if bucket in beside] or others

    def _buckets_of(self, files: NDArray[np.bool]) -> Ints:
        return self.bucket_of[self.index.rows_in(np.flatnonzero(files))]

    def moved(self) -> dict[str, bytes]:
        """The buckets of each file that had chunks assigned."""
        paths = (self.index.files[number].path for number in self._moved_files)
        return {path: self.bucket_of[self.index.rows_of(path)].tobytes() for path in paths}
