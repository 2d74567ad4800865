"""The chunks of one repo at one moment, searchable by term. It knows nothing of buckets."""

import os
import posixpath
import zlib
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from libucksd.index.postings import Floats, Ints, Matches, Postings
from libucksd.source.chunk import Chunk, Parsed
from libucksd.source.describing import description_key
from libucksd.source.excerpt import Excerpt
from libucksd.source.files.roles import LICENCE_FILES, Role, dependency_folder, role_of
from libucksd.source.syntax.languages import BY_NAME
from libucksd.source.terms import Field, count_terms, term

Scalar = TypeVar("Scalar", bound=np.generic)

# A segment absorbs the ones after it when they grow to this share of it.
_MERGE_RATIO = 8


class File:
    """Content at a path. `key` is the content's git blob id, a colon, and the language it was read as."""

    __slots__ = ("key", "parsed", "path", "path_terms", "relative", "repo", "stats")

    def __init__(self, path: str, key: str, parsed: Parsed) -> None:
        self.path, self.key, self.parsed = path, key, parsed
        self.repo, self.relative = "", path  # They differ from `path` only in an index of several repos.
        folder, name = posixpath.split(path)
        stem = [word | Field.NAME for word in count_terms(posixpath.splitext(name)[0])]
        self.path_terms = array("I", [*_folder_terms(folder), *stem]).tobytes()
        role = role_of(path, BY_NAME[self.language], parsed.generated)
        words = sum(memoryview(parsed.stats).cast("I")[2::5])
        hashes: tuple[int, ...] = (zlib.crc32(os.fsencode(path)), description_key(path, key))
        hashes += tuple(zlib.crc32(os.fsencode(part)) for part in (folder, folder.partition("/")[0]))
        may_be_vendored = bool(dependency_folder(path))
        self.stats = array("q", (len(parsed.chunks), role, may_be_vendored, words, len(stem), *hashes)).tobytes()

    @property
    def blob_id(self) -> str:
        return self.key.partition(":")[0]

    @property
    def language(self) -> str:
        return self.key.partition(":")[2]

    def of_repo(self, repo: str, prefix: str) -> "File":
        file = object.__new__(File)
        file.key, file.parsed, file.stats, file.path_terms = self.key, self.parsed, self.stats, self.path_terms
        file.repo, file.relative, file.path = repo, self.path, prefix + self.path
        return file


@lru_cache(maxsize=256)
def _folder_terms(folder: str) -> tuple[int, ...]:
    return tuple(count_terms(folder))


@lru_cache(maxsize=96)
def lines_of(text: bytes) -> list[str]:
    return Parsed(text=text).lines()


class Traits(NamedTuple):
    branches: Ints
    comments: Ints  # As a percentage.


class _Segment(NamedTuple):
    first_file: int
    chunks: Postings  # Its rows are chunks.
    paths: Postings  # Its rows are files.


class Index:
    """Immutable. Each chunk is a row; arrays that describe chunks are indexed by row.

    A change appends files and marks the ones they replace as dead, so most postings are shared with the index
    before it. Scores count live rows only, and so equal those of an index built afresh.
    """

    def __init__(
        self, files: Sequence[File] = (), live: dict[str, int] | None = None, segments: Sequence[_Segment] = ()
    ) -> None:
        self.files = files
        self.live = {file.path: number for number, file in enumerate(files)} if live is None else live
        file_stats = _joined((file.stats for file in files), np.int64).reshape(-1, 9).T
        sizes, self._roles_by_path, self._may_be_vendored, self.file_words, self.stem_sizes = file_stats[:5]
        self._path_hashes, self.description_keys, self.folders, self.top_folders = file_stats[5:]
        self.first_rows = np.r_[0, np.cumsum(sizes)]
        self.file_of = np.repeat(np.arange(len(files), dtype=np.int32), sizes)
        stats = _joined((file.parsed.stats for file in files), np.int32).reshape(-1, 5)
        self.kinds, self.tokens, self.words, self._term_counts, self.name_sizes = np.ascontiguousarray(stats.T)
        self.live_files = np.zeros(len(files), bool)
        self.live_files[list(self.live.values())] = True
        self.alive = self.live_files[self.file_of]
        self.size = int(self.alive.sum())
        self._segments = segments or [self._segment(0)]

    def changed(self, removed: Collection[str], added: Sequence[File]) -> "Index":
        """The index without the `removed` paths and with the `added` files, which replace any at their paths."""
        live = self.live.copy()
        for path in removed:
            live.pop(path, None)
        live.update((file.path, number) for number, file in enumerate(added, len(self.files)))
        files = [*self.files, *added]
        if len(self.alive) > 1.25 * self.size + 200 or len(live) < len(files) / 2:
            return Index([files[number] for number in sorted(live.values())])
        index = Index(files, live, self._segments)
        kept, first = list(self._segments), len(self.files)
        rows = index.first_rows
        while kept and (rows[-1] - rows[first]) * _MERGE_RATIO >= rows[first] - rows[kept[-1].first_file]:
            first = kept.pop().first_file
        index._segments = [*kept, index._segment(first)]
        return index

    @classmethod
    def union(cls, parts: Sequence[tuple["Index", str, str]]) -> "Index":
        """One index over several, each with its repo and a prefix for its paths. It shares their postings."""
        files: list[File] = []
        live: dict[str, int] = {}
        segments: list[_Segment] = []
        rows = 0
        for index, repo, prefix in parts:
            first = len(files)
            live |= {prefix + path: first + number for path, number in index.live.items()}
            segments += [_Segment(first, s.chunks.shifted(rows), s.paths.shifted(first)) for s in index._segments]
            files += [file.of_repo(repo, prefix) for file in index.files]
            rows += len(index.alive)
        return cls(files, live, segments)

    def _segment(self, first_file: int) -> _Segment:
        files, first_row = self.files[first_file:], self.first_rows[first_file]
        rows = np.repeat(np.arange(first_row, len(self.file_of), dtype=np.int32), self._term_counts[first_row:])
        terms = _joined((file.parsed.terms for file in files), np.uint32)
        chunks = Postings(terms, rows, _joined((file.parsed.counts for file in files), np.uint8))
        numbers = np.arange(first_file, len(self.files), dtype=np.int32).repeat([len(f.path_terms) // 4 for f in files])
        paths = Postings(_joined((file.path_terms for file in files), np.uint32), numbers, np.ones_like(numbers))
        return _Segment(first_file, chunks, paths)

    def find(self, terms: Ints | Sequence[int]) -> Matches:
        return _live_matches([segment.chunks for segment in self._segments], terms, self.alive)

    def find_in_paths(self, terms: Ints | Sequence[int]) -> Matches:
        """Its rows are file numbers."""
        return _live_matches([segment.paths for segment in self._segments], terms, self.live_files)

    def rarity(self, terms: Ints | Sequence[int]) -> Floats:
        """Inverse document frequency, roughly: dead rows count too."""
        return np.asarray(np.log1p(len(self.alive) / (self.frequencies(terms) + 1)), np.float32)

    def frequencies(self, terms: Ints | Sequence[int]) -> Ints:
        """How many rows have each term, dead ones included."""
        wanted = np.asarray(terms, np.uint32)
        return np.asarray(sum(segment.chunks.frequencies(wanted) for segment in self._segments))

    def terms_of(self, rows: Ints) -> tuple[Ints, Ints, Ints]:
        """The position in `rows`, the term and its count, for every term of these chunks."""
        terms, counts = [], []
        ends = self._term_ends
        for row, number in zip(rows.tolist(), self.file_of[rows].tolist(), strict=True):
            parsed, base = self.files[number].parsed, ends[self.first_rows[number]]
            start, end = ends[row] - base, ends[row + 1] - base
            terms.append(parsed.terms[4 * start : 4 * end])
            counts.append(parsed.counts[start:end])
        which = np.repeat(np.arange(len(rows)), self._term_counts[rows])
        return which, _joined(terms, np.uint32), _joined(counts, np.uint8)

    @cached_property
    def _term_ends(self) -> Ints:
        return np.asarray(np.r_[0, np.cumsum(self._term_counts)])

    @cached_property
    def roles(self) -> Ints:
        """Each file's role."""
        roles = self._roles_by_path.copy()
        for number in np.flatnonzero(self._may_be_vendored).tolist():
            folder = dependency_folder(self.files[number].path)
            if any(folder + name in self.live for name in LICENCE_FILES):
                roles[number] = Role.FOREIGN
        return np.asarray(roles)

    @cached_property
    def role_of(self) -> Ints:
        """Each row's role. That is its file's, except that Rust keeps unit tests beside the code."""
        roles = self.roles[self.file_of].astype(np.uint8)
        rows = self.find([term("test") | Field.SCOPE, term("test") | Field.NAME]).rows
        rows = rows[roles[rows] == Role.SOURCE]
        in_rust = [number for number in np.unique(self.file_of[rows]).tolist() if self.files[number].language == "rust"]
        roles[rows[np.isin(self.file_of[rows], in_rust)]] = Role.TEST
        return np.asarray(roles)

    @cached_property
    def by_file_name(self) -> Mapping[str, Sequence[int]]:
        numbers = defaultdict(list)
        for number in self.live.values():
            numbers[self.files[number].relative.rpartition("/")[2]].append(number)
        return dict(numbers)

    @cached_property
    def keys(self) -> NDArray[np.int64]:
        """A hash of each chunk's content."""
        return _joined((file.parsed.keys for file in self.files), np.int64)

    @cached_property
    def traits(self) -> Traits:
        return Traits(*_joined((file.parsed.traits for file in self.files), np.uint8).reshape(-1, 2).T)

    def best(self, scores: Floats, count: int) -> Ints:
        """The rows with the highest positive scores."""
        rows = np.flatnonzero(scores > 0)
        if len(rows) > count:
            rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
        return rows[np.lexsort((*self.tie_breakers(rows), -scores[rows]))[:count]]

    def tie_breakers(self, rows: Ints) -> tuple[Ints, Ints]:
        """Keys for `np.lexsort`, so that ties fall the same way whatever the index's history."""
        return rows, self._path_hashes[self.file_of[rows]]

    def rows_of(self, path: str) -> Ints:
        number = self.live[path]
        return np.arange(self.first_rows[number], self.first_rows[number + 1])

    def file(self, row: int) -> File:
        return self.files[int(self.file_of[row])]

    def chunk(self, row: int) -> Chunk:
        number = int(self.file_of[row])
        return self.files[number].parsed.chunks[int(row - self.first_rows[number])]

    def row_at(self, path: str, line: int) -> int:
        """The chunk that holds a line, or the one above a blank line between two."""
        number = self.live[path]
        above = bisect_right(self.files[number].parsed.chunks, line, key=lambda chunk: chunk.start)
        return int(self.first_rows[number]) + max(above - 1, 0)

    def excerpt(self, row: int) -> Excerpt:
        file = self.file(row)
        return Excerpt(file.path, self.chunk(row), lines_of(file.parsed.text))


def _joined(parts: Iterable[bytes], kind: type[Scalar]) -> NDArray[Scalar]:
    return np.frombuffer(b"".join(parts), kind)


def _live_matches(lists: list[Postings], terms: Ints | Sequence[int], live: NDArray[np.bool]) -> Matches:
    wanted = np.asarray(terms, np.uint32)
    which, rows, counts = map(np.concatenate, zip(*(postings.find(wanted) for postings in lists), strict=True))
    keep = live[rows]
    return Matches(which[keep], rows[keep], counts[keep])
