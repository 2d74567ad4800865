"""What has been worked out for an index. The next index inherits all of it that its edits cannot have changed."""

import threading
from collections.abc import Hashable, Sequence, Set
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from libucksd.base.cache import SizedCache
from libucksd.index.index import File, Index

_MOST_RESULTS, _MOST_REPOS, _MOST_EDITS = 300, 16, 100
_MANIFESTS = (".json", "go.mod", "Cargo.toml")  # They say what an import means. A tsconfig may extend any JSON file.


class Reads(NamedTuple):
    """All that a result depends on, beside the repo's paths and manifests."""

    paths: Sequence[str]
    searches: Sequence[Set[int]]  # The terms of each. A file that has them all is one that it would find.

    def is_touched(self, paths: Set[str], terms: Set[int]) -> bool:
        return not paths.isdisjoint(self.paths) or any(search <= terms for search in self.searches)


class Kept:
    def __init__(self, index: Index) -> None:
        self.layout: dict[Hashable, object] = {}  # What depends only on paths and manifests.
        self._results: dict[Hashable, tuple[object, Reads]] = {}
        self._lock = threading.Lock()
        # Enough to recognize a later index by, without keeping this one in memory.
        self._live_files, self._last_file = index.live_files, index.files[-1:]

    def result(self, key: Hashable) -> object | None:
        found = self._results.get(key)
        return found[0] if found else None

    def keep(self, key: Hashable, result: object, reads: Reads) -> None:
        with self._lock:
            self._results[key] = (result, reads)
            if len(self._results) > _MOST_RESULTS:
                del self._results[next(iter(self._results))]

    def handed_to(self, index: Index) -> "Kept":
        heir, edited = Kept(index), self._edited_in(index)
        if edited is None or any(file.path.endswith(_MANIFESTS) for file in edited):
            return heir
        heir.layout = self.layout
        with self._lock:
            results = list(self._results.items())
        paths, terms = {file.path for file in edited}, set[int]()
        for file in edited if results else ():
            terms.update(memoryview(file.parsed.terms).cast("I"))
        heir._results = {key: own for key, own in results if not own[1].is_touched(paths, terms)}
        return heir

    def _edited_in(self, index: Index) -> list[File] | None:
        """Each file as it was and as it is. None if files came or went, or if the index is not a later one."""
        count = len(self._live_files)
        if index.files[count - 1 : count] != self._last_file:
            return None
        before = [index.files[number] for number in np.flatnonzero(self._live_files != index.live_files[:count])]
        after = [index.files[count + number] for number in np.flatnonzero(index.live_files[count:])]
        if len(before) > _MOST_EDITS or _kinds(before) != _kinds(after):
            return None
        return before + after


def _kinds(files: Sequence[File]) -> list[tuple[str, str]]:
    return sorted((file.path, file.language) for file in files)


_OF_INDEXES = WeakKeyDictionary[Index, Kept]()
_LATEST = SizedCache[File, Kept](_MOST_REPOS)  # By an index's first file, which later ones keep in its place.


def kept_for(index: Index) -> Kept:
    if known := _OF_INDEXES.get(index):
        return known
    if not index.files or index.files[0].repo:  # An index of several repos lasts for one question.
        return _OF_INDEXES.setdefault(index, Kept(index))
    earlier = _LATEST.get(index.files[0])
    kept = _OF_INDEXES.setdefault(index, earlier.handed_to(index) if earlier else Kept(index))
    _LATEST.put(index.files[0], kept, 1)
    return kept


def forget_earlier_indexes() -> None:
    _LATEST.clear()
