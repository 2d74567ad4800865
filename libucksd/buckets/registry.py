"""What readers see of a repo: an index and its buckets, frozen."""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from libucksd.buckets.bucket import Bucket, describe
from libucksd.buckets.neighbourhoods import common_folder
from libucksd.buckets.topics import topic_centroid
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints

NO_BUCKET = 0


class Assignments(Mapping[str, bytes]):
    """Each row's bucket, read by path."""

    def __init__(self, index: Index, bucket_of: Ints) -> None:
        self.index, self.bucket_of = index, bucket_of

    def __getitem__(self, path: str) -> bytes:
        return self.bucket_of[self.index.rows_of(path)].tobytes()

    def __iter__(self) -> Iterator[str]:
        return iter(self.index.live)

    def __len__(self) -> int:
        return len(self.index.live)


def bucket_array(index: Index, assignments: Mapping[str, bytes]) -> Ints:
    """Each row's bucket."""
    if isinstance(assignments, Assignments) and assignments.index is index:
        return assignments.bucket_of
    parts = (
        (live and assignments.get(file.path)) or bytes(4 * len(file.parsed.chunks))
        for file, live in zip(index.files, index.live_files.tolist(), strict=True)
    )
    return np.frombuffer(b"".join(parts), np.uint32)


class MainFile(NamedTuple):
    """The file that holds most of a bucket."""

    bucket: int
    file: int
    tokens: int  # Of the whole bucket.


@dataclass(frozen=True, eq=False)
class Registry:
    index: Index = field(default_factory=Index)
    assignments: Mapping[str, bytes] = field(default_factory=dict)  # For each path, a uint32 bucket per chunk.
    skipped: Mapping[str, str] = field(default_factory=dict)
    pending: int = 0  # Files that changed and are left out until they have been read.
    updated: float | None = None
    described: dict[int, Bucket] = field(default_factory=dict)  # A cache, handed on for untouched buckets.
    unread: tuple[str, ...] = ()  # Skipped files that are tried again at each query.

    @cached_property
    def bucket_of(self) -> Ints:
        return bucket_array(self.index, self.assignments)

    def buckets_in(self, later: Index, removed: Collection[str]) -> Ints:
        """Each row's bucket in the index that follows this one. Rows that are new there have none."""
        if not later.extends(self.index):
            kept = {path: self.assignments[path] for path in self.index.live.keys() - removed}
            return bucket_array(later, kept).copy()
        buckets = np.r_[self.bucket_of, np.zeros(len(later.alive) - len(self.bucket_of), np.uint32)]
        for path in removed:
            buckets[self.index.rows_of(path)] = NO_BUCKET
        return np.asarray(buckets)

    @cached_property
    def members(self) -> dict[int, Ints]:
        """Each bucket's rows, in order of path and line."""
        index = self.index
        file_order = np.zeros(len(index.files), int)
        file_order[[index.live[path] for path in sorted(index.live)]] = np.arange(len(index.live))
        rows = np.lexsort((file_order[index.file_of], self.bucket_of))
        numbers, starts = np.unique(self.bucket_of[rows], return_index=True)
        groups = zip(numbers.tolist(), np.split(rows, starts[1:]), strict=False)
        return {number: group for number, group in groups if number != NO_BUCKET}

    @cached_property
    def main_files(self) -> list[MainFile]:
        found = []
        for bucket, rows in self.members.items():
            files, inverse = np.unique(self.index.file_of[rows], return_inverse=True)
            sizes = np.bincount(inverse, self.index.tokens[rows])
            found.append(MainFile(bucket, int(files[sizes.argmax()]), int(sizes.sum())))
        return found

    def folder(self, bucket: int) -> str:
        """The deepest that holds all of its files."""
        files = np.unique(self.index.file_of[self.members[bucket]]).tolist()
        return common_folder(self.index.files[number].path for number in files)

    def centroid(self, bucket: int) -> Floats:
        """From its words, not from embeddings."""
        return topic_centroid(self.index, self.members[bucket], self.bucket(bucket).label)

    def fingerprint(self, bucket: int) -> str:
        """A hash of a bucket's content, whatever its id and paths."""
        return hashlib.sha256(np.sort(self.index.keys[self.bucket_of == bucket]).tobytes()).hexdigest()

    def bucket(self, number: int) -> Bucket:
        if number not in self.described:
            self.described[number] = describe(self.index, number, self.members[number])
        return self.described[number]

    def keep_summary(self, number: int, label: str, prose: str) -> None:
        """Have what a model wrote describe a bucket, until its chunks change."""
        self.described[number] = replace(self.bucket(number), label=label, prose=prose, summarized=True)
