"""The chunks of one repo at one moment, searchable by term. It knows nothing of buckets."""

import os
import posixpath
import zlib
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from libucksd.base.priority import give_way
from libucksd.index.arrays import Growing
from libucksd.index.postings import Floats, Ints, Matches, Postings, ranges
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
        give_way()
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

    @property
    def name(self) -> str:
        return self.relative.rpartition("/")[2]

    def of_repo(self, repo: str, prefix: str) -> "File":
        file = object.__new__(File)
        file.key, file.parsed, file.stats, file.path_terms = self.key, self.parsed, self.stats, self.path_terms
        file.repo, file.relative, file.path = repo, self.path, prefix + self.path
        return file


@lru_cache(maxsize=256)
def _folder_terms(folder: str) -> tuple[int, ...]:
    return tuple(count_terms(folder))


@lru_cache(maxsize=256)
def lines_of(text: bytes) -> list[str]:
    return Parsed(text=text).lines()


class Traits(NamedTuple):
    branches: Ints
    comments: Ints  # As a percentage.


class _Segment(NamedTuple):
    first_file: int
    chunks: Postings  # Its rows are chunks.
    paths: Postings  # Its rows are files.


class _Columns(NamedTuple):
    """What is known of each file and row. An index shares them with the one before it."""

    file_stats: Growing = Growing(np.zeros(0))
    first_rows: Growing = Growing(np.zeros(1))
    file_of: Growing = Growing(np.zeros(0))
    chunk_stats: Growing = Growing(np.zeros(0))
    keys: Growing = Growing(np.zeros(0))
    traits: Growing = Growing(np.zeros(0))

    def extended(self, files: Sequence[File]) -> "_Columns":
        first_file, first_row = len(self.first_rows.values) - 1, len(self.file_of.values)
        file_stats = _joined((file.stats for file in files), np.int64).reshape(-1, 9).T
        sizes = file_stats[0]
        more: tuple[Ints, ...] = (
            file_stats,
            first_row + np.cumsum(sizes),
            np.repeat(np.arange(first_file, first_file + len(files), dtype=np.int32), sizes),
            _joined((file.parsed.stats for file in files), np.int32).reshape(-1, 5).T,
            _joined((file.parsed.keys for file in files), np.int64),
            _joined((file.parsed.traits for file in files), np.uint8).reshape(-1, 2).T,
        )
        return _Columns(*map(Growing.extended, self, more))


class Index:
    """Immutable. Each chunk is a row; arrays that describe chunks are indexed by row.

    A change appends files and marks the ones they replace as dead, so most postings are shared with the index
    before it. Scores count live rows only, and so equal those of an index built afresh.
    """

    def __init__(
        self, files: Sequence[File] = (), live: dict[str, int] | None = None, segments: Sequence[_Segment] = ()
    ) -> None:
        self.files = list(files)
        self.live = {file.path: number for number, file in enumerate(files)} if live is None else live
        self._take(_Columns().extended(files))
        self.live_files = np.zeros(len(files), bool)
        self.live_files[list(self.live.values())] = True
        self.alive = self.live_files[self.file_of]
        self._segments = segments or [self._segment(0)]
        self._origin = object()  # Shared by the indexes in which rows have the same numbers.

    def _take(self, columns: _Columns) -> None:
        self._columns = columns
        self.first_rows: Ints = columns.first_rows.values
        self.file_of: Ints = columns.file_of.values
        self.keys: NDArray[np.int64] = columns.keys.values  # A hash of each chunk's content.
        self.traits = Traits(*columns.traits.values)
        stats: list[Ints] = list(columns.file_stats.values)
        self.file_sizes, self._roles_by_path, self._may_be_vendored, self.file_words, self.stem_sizes = stats[:5]
        self._path_hashes, self.description_keys, self.folders, self.top_folders = stats[5:]
        stats = list(columns.chunk_stats.values)
        self.kinds, self.tokens, self.words, self._term_counts, self.name_sizes = stats

    def changed(self, removed: Collection[str], added: Sequence[File]) -> "Index":
        """The index without the `removed` paths and with the `added` files, which replace any at their paths."""
        live = self.live.copy()
        dead = [live.pop(path) for path in (*removed, *(file.path for file in added)) if path in live]
        live.update((file.path, number) for number, file in enumerate(added, len(self.files)))
        files = self.files + list(added)
        if len(self.alive) > 1.25 * self.size + 200 or len(live) < len(files) / 2:
            return Index([files[number] for number in sorted(live.values())])
        index = object.__new__(Index)
        index.files, index.live, index._origin = files, live, self._origin
        index._take(self._columns.extended(added))
        index.live_files = np.r_[self.live_files, np.ones(len(added), bool)]
        index.alive = np.r_[self.alive, np.ones(len(index.file_of) - len(self.file_of), bool)]
        index.live_files[dead] = index.alive[self.rows_in(np.array(dead, int))] = False
        kept, first = list(self._segments), len(self.files)
        rows = index.first_rows
        while kept and (rows[-1] - rows[first]) * _MERGE_RATIO >= rows[first] - rows[kept[-1].first_file]:
            first = kept.pop().first_file
        index._segments = [*kept, index._segment(first)]
        index._inherit(self, dead)
        return index

    def _inherit(self, before: "Index", dead: Sequence[int]) -> None:
        """What `before` has worked out for all of its files is mended, and not worked out again."""
        known, own, first = vars(before), vars(self), len(before.files)
        names = {self.files[number].name for number in (*dead, *range(first, len(self.files)))}
        if "role_of" in known and names.isdisjoint(LICENCE_FILES):
            own["roles"] = np.r_[before.roles, self._roles_from(first)]
            own["role_of"] = np.r_[before.role_of, self._row_roles_from(first)]
        if "by_file_name" in known:
            own["by_file_name"] = numbers = known["by_file_name"].copy()
            added = self._by_file_name(range(first, len(self.files)))
            for name in names:
                numbers[name] = [n for n in numbers.get(name, ()) if self.live_files[n]] + added.get(name, [])
                if not numbers[name]:
                    del numbers[name]

    def extends(self, earlier: "Index") -> bool:
        """Whether the rows of an index that this one came from have kept their numbers."""
        return self._origin is earlier._origin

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
        terms, counts, numbers = [], [], self.file_of[rows].tolist()
        ends = {number: [0, *accumulate(self._term_counts[self._span(number)].tolist())] for number in set(numbers)}
        for at, number in zip((rows - self.first_rows[numbers]).tolist(), numbers, strict=True):
            parsed, (start, end) = self.files[number].parsed, ends[number][at : at + 2]
            terms.append(parsed.terms[4 * start : 4 * end])
            counts.append(parsed.counts[start:end])
        which = np.repeat(np.arange(len(rows)), self._term_counts[rows])
        return which, _joined(terms, np.uint32), _joined(counts, np.uint8)

    def _span(self, number: int) -> slice:
        return slice(self.first_rows[number], self.first_rows[number + 1])

    @cached_property
    def size(self) -> int:
        """How many rows are alive."""
        return int(np.count_nonzero(self.alive))

    @cached_property
    def total_words(self) -> int:
        return int(self.file_words.sum(where=self.live_files))

    @cached_property
    def roles(self) -> Ints:
        """Each file's role."""
        return self._roles_from(0)

    @cached_property
    def role_of(self) -> Ints:
        """Each row's role. That is its file's, except that Rust keeps unit tests beside the code."""
        return self._row_roles_from(0)

    def _roles_from(self, first_file: int) -> Ints:
        roles = self._roles_by_path[first_file:].copy()
        for at in np.flatnonzero(self._may_be_vendored[first_file:]).tolist():
            folder = dependency_folder(self.files[first_file + at].path)
            if any(folder + name in self.live for name in LICENCE_FILES):
                roles[at] = Role.FOREIGN
        return roles

    def _row_roles_from(self, first_file: int) -> Ints:
        first_row = self.first_rows[first_file]
        file_of = self.file_of[first_row:]
        roles = self.roles[file_of].astype(np.uint8)
        if in_rust := [n for n, file in enumerate(self.files[first_file:], first_file) if file.language == "rust"]:
            rows = self.find([term("test") | Field.SCOPE, term("test") | Field.NAME]).rows
            rows = rows[np.isin(self.file_of[rows], in_rust)] - first_row
            roles[rows[roles[rows] == Role.SOURCE]] = Role.TEST
        return np.asarray(roles)

    @cached_property
    def by_file_name(self) -> Mapping[str, Sequence[int]]:
        return self._by_file_name(self.live.values())

    def _by_file_name(self, numbers: Iterable[int]) -> dict[str, list[int]]:
        grouped = defaultdict(list)
        for number in numbers:
            grouped[self.files[number].name].append(number)
        return dict(grouped)

    def best(self, scores: Floats, count: int, rows: Ints | None = None) -> Ints:
        """The rows with the highest positive scores. These are of `rows`, or else of all."""
        at = np.flatnonzero(scores > 0)
        if len(at) > count:
            at = at[scores[at] >= np.partition(scores[at], -count)[-count]]
        rows = at if rows is None else rows[at]
        return rows[np.lexsort((*self.tie_breakers(rows), -scores[at]))[:count]]

    def tie_breakers(self, rows: Ints) -> tuple[Ints, Ints]:
        """Keys for `np.lexsort`, so that ties fall the same way whatever the index's history."""
        return rows, self._path_hashes[self.file_of[rows]]

    def rows_of(self, path: str) -> Ints:
        number = self.live[path]
        return np.arange(self.first_rows[number], self.first_rows[number + 1])

    def rows_in(self, numbers: Ints) -> Ints:
        """The rows of several files, one after another."""
        return ranges(self.first_rows[numbers], self.file_sizes[numbers])

    def file(self, row: int) -> File:
        return self.files[self.file_of.item(row)]

    def chunk(self, row: int) -> Chunk:
        number = self.file_of.item(row)
        return self.files[number].parsed.chunks[row - self.first_rows.item(number)]

    def row_at(self, path: str, line: int) -> int:
        """The chunk that holds a line, or the one above a blank line between two."""
        number = self.live[path]
        above = bisect_right(self.files[number].parsed.chunks, line, key=attrgetter("start"))
        return self.first_rows.item(number) + max(above - 1, 0)

    def role_at(self, path: str, line: int) -> Role:
        """It may differ from the file's, as that of a test inside a Rust module does."""
        return Role(self.role_of.item(self.row_at(path, line)))

    def excerpt(self, row: int) -> Excerpt:
        give_way()  # Nearly all long work reads many of these.
        file = self.file(row)
        return Excerpt(file.path, self.chunk(row), lines_of(file.parsed.text))


def _joined(parts: Iterable[bytes], kind: type[Scalar]) -> NDArray[Scalar]:
    return np.frombuffer(b"".join(parts), kind)


def _live_matches(lists: list[Postings], terms: Ints | Sequence[int], live: NDArray[np.bool]) -> Matches:
    wanted = np.asarray(terms, np.uint32)
    parts = [postings.find(wanted) for postings in lists]
    held = [part for part in parts if len(part.rows)] or parts[:1]
    found = Matches(*map(np.concatenate, zip(*held, strict=True))) if held[1:] else held[0]
    keep = live[found.rows]
    return found if keep.all() else Matches(*(column[keep] for column in found))
