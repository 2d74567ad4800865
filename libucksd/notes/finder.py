"""Finds the few notes that a reply needs, without looking at the others."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from libucksd.index.index import Index
from libucksd.notes.subjects import WHOLE_REPO, folders_of
from libucksd.notes.tracker import Placed, Placements

_MAX_MATCHES = 50
# The share of a question, by its words' rarity, that a note must have in one word or in several.
_ENOUGH_IN_ONE, _ENOUGH = 0.5, 0.3
_NEARLY_ALL = 0.8
_FEW_RIVALS = 2


class NoteMatch(NamedTuple):
    placed: Placed
    row: int | None  # The chunk of its code that has most of the question.
    match: float  # How surely that code is the answer, from 0 to 1.


class Located(NamedTuple):
    """A note in an index of one repo or several."""

    placed: Placed
    prefix: str  # Of its repo's paths.
    rows: range  # A folder has none, and nor has code that is gone.


@dataclass(frozen=True)
class NoteFinder:
    index: Index
    repos: Sequence[tuple[str, Placements]] = ()  # Each with the prefix of its paths in the index.

    @property
    def has_any(self) -> bool:
        return any(placements.by_id for _, placements in self.repos)

    def all(self) -> Iterator[Located]:
        return (self._located(prefix, placed) for prefix, own in self.repos for placed in own.by_id.values())

    def on_whole_repo(self) -> Iterator[Located]:
        return self.on_path(WHOLE_REPO.place.path)

    def on_path(self, path: str) -> Iterator[Located]:
        """Those on a file or a folder itself, and not on what is in it."""
        for prefix, own in self.repos:
            yield from (self._located(prefix, p) for p in own.by_path.get(path, ()) if not p.place.symbol)

    def on_name(self, name: str) -> Iterator[Located]:
        return (self._located(prefix, placed) for prefix, own in self.repos for placed in own.by_name.get(name, ()))

    def with_term(self, term: int) -> Iterator[Located]:
        for prefix, own in self.repos:
            yield from (self._located(prefix, own.by_id[name]) for name in own.listed.by_term.get(term, ()))

    def matching(self, words: list[int]) -> list[NoteMatch]:
        """The notes that say what a question asks and the code does not, best first.

        Common words meet in a note by chance. So a note is weighed against its rivals: the other files that have as
        much of the question in one chunk as the note and its code have together.
        """
        rarities = self.index.rarity(words) if self.has_any and words else None
        if rarities is None or not rarities.any():
            return []
        weights = rarities.astype(float) / rarities.sum(dtype=float)
        candidates = list(self._sharing(words, weights.tolist()))
        if not candidates:
            return []
        which, rows, _ = self.index.find(words)
        covered = np.bincount(rows, weights[which], len(self.index.alive))
        found = []
        for note, shared in candidates:
            share, row, together = float(weights[shared].sum()), None, shared
            if note.rows:
                row = note.rows.start + int(covered[note.rows.start : note.rows.stop].argmax())
                together = list({*shared, *which[rows == row].tolist()})
            files = set(self.index.file_of[covered > weights[together].sum() - 1e-6].tolist())
            rivals = len(files - {int(self.index.file_of[row])} if row is not None else files)
            if rivals <= _FEW_RIVALS:
                found.append(NoteMatch(note.placed, row, share / (1 + rivals)))
            elif share >= _NEARLY_ALL and len(shared) > 1:  # It is worth showing, but does not single out its code.
                found.append(NoteMatch(note.placed, row, 0))
        return sorted(found, key=lambda note: -note.match)

    def beside(self, rows: Iterable[int]) -> Iterator[tuple[Placed, int]]:
        """Each note on these chunks, with each of them that it is on."""
        chunks: dict[str, dict[int, int]] = {}
        for row in rows:
            path = self.index.file(row).path
            chunks.setdefault(path, {})[row - int(self.index.first_rows[self.index.live[path]])] = row
        for prefix, placements in self.repos:
            for path, quoted in chunks.items():
                if path.startswith(prefix):
                    yield from _on_file(placements, path.removeprefix(prefix), quoted)

    def _sharing(self, words: list[int], weights: list[float]) -> Iterator[tuple[Located, list[int]]]:
        """The notes whose text has enough of the words, each with those words' positions."""
        for prefix, placements in self.repos:
            shares, shared = defaultdict[str, float](float), dict[str, list[int]]()
            for at, word in enumerate(words):
                for name in placements.listed.by_term.get(word, ()):
                    shares[name] += weights[at]
                    shared.setdefault(name, []).append(at)
            enough = (name for name in shares if shares[name] > (_ENOUGH if shared[name][1:] else _ENOUGH_IN_ONE))
            for name in heapq.nlargest(_MAX_MATCHES, enough, shares.__getitem__):
                yield self._located(prefix, placements.by_id[name]), shared[name]

    def _located(self, prefix: str, placed: Placed) -> Located:
        if not placed.subject or placed.place.path.endswith("/"):
            return Located(placed, prefix, range(0))
        first, chunks = int(self.index.first_rows[self.index.live[prefix + placed.subject.path]]), placed.subject.chunks
        return Located(placed, prefix, range(first + chunks.start, first + chunks.stop))


def _on_file(placements: Placements, path: str, quoted: dict[int, int]) -> Iterator[tuple[Placed, int]]:
    for placed in placements.by_path.get(path, ()):
        if placed.subject:
            yield from ((placed, quoted[chunk]) for chunk in placed.subject.chunks if chunk in quoted)
    for folder in folders_of(path):
        for placed in placements.by_path.get(folder, ()):
            yield from ((placed, row) for row in quoted.values())
