"""Finds the few notes that a reply needs, without looking at the others."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from libucksd.index.index import Index
from libucksd.notes.subjects import folders_of
from libucksd.notes.tracker import Placed, Placements

_MAX_MATCHES = 50


class NoteMatch(NamedTuple):
    placed: Placed
    row: int | None  # Its code's first.
    match: float  # With the question, from 0 to 1.


@dataclass(frozen=True)
class NoteFinder:
    index: Index
    repos: Sequence[tuple[str, Placements]] = ()  # Each with the prefix of its paths in the index.

    @property
    def has_any(self) -> bool:
        return any(placements.by_id for _, placements in self.repos)

    def matching(self, words: list[int]) -> list[NoteMatch]:
        """The notes whose text has enough of a question's words, best first."""
        found = []
        for prefix, placements in self.repos:
            shares, counts = Counter[str](), Counter[str]()
            rarities = self.index.rarity(words).tolist() if placements.by_id else []
            total = sum(rarities)
            for word, rarity in zip(words, rarities, strict=False):
                names = placements.listed.by_term.get(word, ())
                counts.update(names)
                for name in names:
                    shares[name] += rarity / total
            enough = (name for name, share in shares.items() if share > (0.3 if counts[name] > 1 else 0.5))
            for name in heapq.nlargest(_MAX_MATCHES, enough, shares.__getitem__):
                found.append(
                    NoteMatch(placements.by_id[name], self._first_row(prefix, placements.by_id[name]), shares[name])
                )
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

    def _first_row(self, prefix: str, placed: Placed) -> int | None:
        if not placed.subject or not placed.subject.chunks:
            return None
        return int(self.index.first_rows[self.index.live[prefix + placed.subject.path]]) + placed.subject.chunks[0]


def _on_file(placements: Placements, path: str, quoted: dict[int, int]) -> Iterator[tuple[Placed, int]]:
    for placed in placements.by_path.get(path, ()):
        if placed.subject:
            yield from ((placed, quoted[chunk]) for chunk in placed.subject.chunks if chunk in quoted)
    for folder in folders_of(path):
        for placed in placements.by_path.get(folder, ()):
            yield from ((placed, row) for row in quoted.values())
