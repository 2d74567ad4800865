"""Keeps every note placed on its code. An edit costs only the notes that it can affect."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from libucks_client.protocol import Anchor, Note, NoteState, NoteStatus, Place
from libucksd.index.index import Index
from libucksd.notes.anchors import locate
from libucksd.notes.change import Change
from libucksd.notes.subjects import Subject, Subjects, name_of
from libucksd.source.terms import count_terms


class Placed(NamedTuple):
    note: Note
    subject: Subject | None

    @property
    def state(self) -> NoteState:
        if not self.subject:
            return "orphaned"
        return "current" if self.subject.digest == self.note.anchor.digest else "stale"

    @property
    def place(self) -> Place:
        return self.subject.place if self.subject else self.note.anchor.places[-1]

    def status(self) -> NoteStatus:
        note, place, line = self.note, self.place, self.subject.line if self.subject else 0
        return NoteStatus(note.id, note.text, self.state, place.path, place.symbol, line, note.written)


class NoteIndex:
    """Notes are seldom written, so it outlives many placements."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self.notes = notes

    @cached_property
    def by_term(self) -> Mapping[int, list[str]]:
        """Ids, by the terms of their text."""
        found = defaultdict(list)
        for note in self.notes:
            for term in count_terms(note.text):
                found[term].append(note.id)
        return found


@dataclass(frozen=True, eq=False)
class Placements:
    """A repo's notes on one index."""

    by_id: Mapping[str, Placed]
    listed: NoteIndex
    problem: str = ""  # Why there are none.

    @cached_property
    def by_known_path(self) -> Mapping[str, list[Placed]]:
        """By each path where their code has been seen."""
        found = defaultdict(list)
        for placed in self.by_id.values():
            for place in placed.note.anchor.places:
                found[place.path].append(placed)
        return found

    @cached_property
    def orphans(self) -> Mapping[str, list[str]]:
        """Ids, by the name of their code."""
        found = defaultdict(list)
        for placed in self.by_id.values():
            if not placed.subject:
                found[placed.place.symbol or name_of(placed.place)].append(placed.note.id)
        return found

    @cached_property
    def by_path(self) -> Mapping[str, list[Placed]]:
        """By the path of the file or folder, without the orphans."""
        found = defaultdict(list)
        for placed in self.by_id.values():
            if subject := placed.subject:
                found[subject.place.path if subject.place.path.endswith("/") else subject.path].append(placed)
        return found

    @cached_property
    def by_name(self) -> Mapping[str, list[Placed]]:
        """Those on definitions, by the definition's own name."""
        found = defaultdict(list)
        for placed in self.by_id.values():
            if placed.place.symbol:
                found[name_of(placed.place)].append(placed)
        return found


NO_NOTES = Placements({}, NoteIndex(()))


class Tracker:
    """One thread at a time may use it."""

    def __init__(self) -> None:
        self._subjects: Subjects | None = None
        self._placements = NO_NOTES

    def place(
        self, notes: Sequence[Note], index: Index, stored: Callable[[], Index]
    ) -> tuple[Placements, dict[str, Anchor]]:
        """Also the anchors that have changed. `stored` gives the index before the first."""
        is_loading = self._subjects is None
        before = self._subjects or Subjects(stored())
        now = self._subjects = before if before.index is index else Subjects(index)
        change = Change(before, now if notes else before)
        known, listed = self._placements.by_id, self._placements.listed
        due = {name: known[name].note for name in self._affected(change)}
        if notes is not listed.notes:
            listed = NoteIndex(notes)
            due = {n.id: n for n in notes if n.id in due or n.id not in known or known[n.id].note != n}
        elif not due:
            return self._placements, {}
        # What the stored index has was searched when it was new.
        searched = due if is_loading and before.index.live else known
        found = {name: self._locate(note, change, is_first_look=name not in searched) for name, note in due.items()}
        self._placements = Placements({note.id: found.get(note.id) or known[note.id] for note in notes}, listed)
        learned = {name: placed.note.anchor for name, placed in found.items() if placed.note is not due[name]}
        return self._placements, learned

    def _locate(self, note: Note, change: Change, *, is_first_look: bool) -> Placed:
        subject, anchor = locate(note.anchor, change, is_first_look=is_first_look)
        return Placed(note if anchor is note.anchor else replace(note, anchor=anchor), subject)

    def _affected(self, change: Change) -> set[str]:
        """An orphan's code can only come back as a new place with its name."""
        placements = self._placements
        nearby = (placed for path in change.paths for placed in placements.by_known_path.get(path, ()))
        affected = {p.note.id for p in nearby if p.subject or any(map(change.now.at, p.note.anchor.places))}
        for name in change.new_names if change.paths and placements.orphans else ():
            affected.update(placements.orphans.get(name, ()))
        return affected
