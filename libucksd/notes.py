"""A repo's notes: adding and removing them, and keeping track of their code."""

import contextlib
import hashlib
import re
import threading
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import MAX_NOTE_CHARS, Note, NoteStatus, Place
from libucksd.memory.anchors import Placed, Subject, anchor_to, locate, subject_of, subjects_at
from libucksd.memory.index import Index
from libucksd.memory.notebook import Notebook
from libucksd.memory.symbols import find_symbols, symbol_at
from libucksd.source.chunk import Kind
from libucksd.source.roots import relative_path

_PLACES = 8
_writing = threading.RLock()


class Notes:
    """Its methods block, and may run in several threads."""

    def __init__(self, folder: Path, root: Path) -> None:
        self._folder, self._root = folder, root
        self._placed: dict[str, tuple[object, int, Placed]] = {}
        self._book: Notebook | None = None

    @property
    def book(self) -> Notebook:
        with _writing:
            self._book = self._book or Notebook(self._folder, self._root)
            return self._book

    def placed(self, index: Index) -> list[Placed]:
        """Each note with its code as it is in `index`."""
        known, now = self._placed, {}
        for note in self.book.notes:
            basis, first, placed = known.get(note.id, (None, 0, None))
            # An edit elsewhere at most shifts a note's rows.
            if placed and placed.note == note and basis == (same := _basis(index, placed))[0]:
                placed = placed._replace(rows=[row - first + same[1] for row in placed.rows])
            else:
                placed = locate(index, note)
            now[note.id] = (*_basis(index, placed), placed)
        self._placed = now
        found = [placed for _, _, placed in now.values()]
        if moved := {p.note.id: p.place for p in found if p.place not in p.note.anchor.places}:
            # So that it is found there even after its code has changed beyond recognition.
            with _writing, contextlib.suppress(LibucksError):
                self.book.change(lambda notes: [_seen_at(note, moved.get(note.id)) for note in notes])
        return found

    def add(self, index: Index, text: str, on: str, cwd: Path) -> NoteStatus:
        """The same text on the same code again confirms it: it is then no longer stale."""
        text = text.strip()
        if not 0 < len(text) <= MAX_NOTE_CHARS:
            raise LibucksError(f"a note must have from 1 to {MAX_NOTE_CHARS:,} characters")
        subject = self._subject(index, on.strip(), cwd)
        same = [p.note.id for p in self.placed(index) if (p.note.text, p.place) == (text, subject.place)]
        name = same[0] if same else hashlib.sha256(repr((text, subject.place, subject.digest)).encode()).hexdigest()[:8]
        note = Note(name, text, datetime.now(UTC).isoformat(timespec="seconds"), anchor_to(index, subject))
        with _writing:
            self.book.change(lambda notes: list(({old.id: old for old in notes} | {name: note}).values()))
        return status_of(Placed(note, "current", subject.place, line=subject.line))

    def remove(self, name: str) -> None:
        with _writing:
            if all(note.id != name for note in self.book.notes):
                raise LibucksError(f"there is no note {name[:40]}; `libucks note list` shows their ids")
            self.book.change(lambda notes: [note for note in notes if note.id != name])

    def merge(self, incoming: list[Note]) -> int:
        """How many were new. One that has another's id but not its text is kept under a new id."""
        with _writing:
            notes = {note.id: note for note in self.book.notes}
            before = len(notes)
            for note in incoming:
                if notes.setdefault(note.id, note).text != note.text:
                    name = hashlib.sha256(f"{note.id}{note.text}".encode()).hexdigest()[:8]
                    notes.setdefault(name, replace(note, id=name))
            self.book.change(lambda _: list(notes.values()))
        return len(notes) - before

    def _subject(self, index: Index, on: str, cwd: Path) -> Subject:
        """`on` is a path, a symbol, `path:symbol` or `path:line`."""
        path = relative_path(self._root, on, cwd)
        if whole := subjects_at(index, Place(as_unicode(path))) or subjects_at(index, Place(f"{path}/")):
            return whole[0]
        symbols = find_symbols(index, on)
        written, *inner = re.split("::?", on, maxsplit=1)
        if inner and (path := relative_path(self._root, written, cwd)) in index.live:
            symbols = [symbol for symbol in find_symbols(index, inner[0]) if index.file(symbol.row).path == path]
            rows = index.rows_of(path)
            if re.fullmatch("[0-9]{1,9}", inner[0]) and len(rows) and int(inner[0]) <= index.chunk(int(rows[-1])).end:
                symbol = symbol_at(index, index.row_at(path, int(inner[0])))
                if symbol.kind < Kind.VARIABLE:
                    return subjects_at(index, Place(as_unicode(path)))[0]
                symbols = [symbol]
        if not symbols:
            raise LibucksError(f"no indexed symbol or path is called {on[:200]}; try `Class.method` or `path/to/file`")
        standing = [(index.role_of[s.row], s.kind is Kind.VARIABLE, s.qualified_name != on) for s in symbols]
        subjects = [subject_of(index, s) for s, own in zip(symbols, standing, strict=True) if own == min(standing)]
        if len(places := list(dict.fromkeys(f"{s.place.path}:{s.place.symbol}" for s in subjects))) > 1:
            raise LibucksError(
                f"{on} could mean {len(places)} definitions; name one, such as {' or '.join(places[:3])}"
            )
        return max(subjects, key=lambda subject: len(subject.words))  # Of overloads, the one with a body.


def status_of(placed: Placed) -> NoteStatus:
    note, place = placed.note, placed.place
    return NoteStatus(note.id, note.text, placed.state, place.path, place.symbol, placed.line, note.written)


def _basis(index: Index, placed: Placed) -> tuple[object, int]:
    """What a note's place depends on, and its file's first row."""
    number = index.live.get(placed.place.path)
    if number is None or placed.state == "orphaned":
        return index, 0
    return index.files[number].key, int(index.first_rows[number])


def _seen_at(note: Note, place: Place | None) -> Note:
    places = [*note.anchor.places, place][-_PLACES:] if place else note.anchor.places
    return replace(note, anchor=replace(note.anchor, places=places))
