"""One repo's notes: adding, replacing, removing, importing and adopting them."""

import contextlib
import hashlib
import os
import re
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from libucks_client.calls import Replaced
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.notes import full_id
from libucks_client.protocol import MAX_NOTE_CHARS, Anchor, Note, NoteStatus, Place, UnclaimedNotes
from libucksd.index.index import Index
from libucksd.index.symbols import find_symbols, symbol_at
from libucksd.notes.anchors import anchor_to
from libucksd.notes.notebook import Notebook
from libucksd.notes.notebooks import Notebooks
from libucksd.notes.subjects import WHOLE_REPO, Subject, Subjects
from libucksd.notes.tracker import NO_NOTES, Placed, Placements, Tracker
from libucksd.source.chunk import Kind
from libucksd.source.files.roots import Caller, has_commit, main_worktree, relative_path


class Notes:
    """Its methods block, and may run in several threads. `take_stored` gives the index as it was stored."""

    def __init__(self, notebooks: Notebooks, root: Path, take_stored: Callable[[], Index]) -> None:
        self._notebooks, self._root, self._take_stored = notebooks, root, take_stored
        self._tracker = Tracker()
        self._placing = threading.Lock()
        self._editing = notebooks.editing

    def all(self) -> Sequence[Note]:
        with self._notebooks.lock:
            book = self._notebooks.book_of(self._root)
            return book.read().notes if book else ()

    def follow(self, index: Index) -> Placements:
        """For the repo's writer, which follows each change as it comes and must not fail for the notes' sake."""
        try:
            return self.placed(index)
        except LibucksError as error:
            return Placements({}, NO_NOTES.listed, str(error))

    def placed(self, index: Index) -> Placements:
        with self._placing:
            notes = self.all()
            placements, learned = self._tracker.place(notes, index, self._take_stored)
            if learned:  # So that code is found at its new place even after it has changed beyond recognition.
                with contextlib.suppress(LibucksError):
                    self._change(lambda now: _with_anchors(now, learned))
        return placements

    def add(self, index: Index, text: str, on: str, caller: Caller) -> NoteStatus:
        """The same text on the same code again confirms it: it is then no longer stale."""
        text, subjects = _checked(text), Subjects(index)
        subject = self._subject(subjects, on.strip(), caller)
        anchor = anchor_to(subjects, subject)
        with self._editing:
            placed = self.placed(index).by_id
            same = [p.note.id for p in placed.values() if p.note.text == text and p.place == subject.place]
            name = same[0] if same else _short_hash(repr((text, subject.place, subject.digest)))
            while not same and name in placed:  # A note that once said this has kept the id.
                name = _short_hash(name)
            return self._save(Note(name, text, _now(), anchor), subject)

    def replace(self, index: Index, written_id: str, text: str | None, on: str | None, caller: Caller) -> Replaced:
        """The note is then about its code as that is now, and so is not stale."""
        if text is None and on is None:
            raise LibucksError("give the note's new text, its new place, or both")
        subjects = Subjects(index)
        with self._editing:
            old = self._find(index, written_id)
            text = old.note.text if text is None else _checked(text)
            subject = old.subject if on is None else self._subject(subjects, on.strip(), caller)
            anchor = anchor_to(subjects, subject) if subject else old.note.anchor
            return Replaced(old.status(), self._save(Note(old.note.id, text, _now(), anchor), subject))

    def remove(self, index: Index, written_id: str) -> NoteStatus:
        with self._editing:
            old = self._find(index, written_id)
            self._change(lambda notes: [note for note in notes if note.id != old.note.id])
        return old.status()

    def merge(self, index: Index, incoming: list[Note]) -> int:
        """How many were new. One that has another's id but not its text is kept under a new id."""
        self.placed(index)  # So that the newcomers are known as such, and are looked for everywhere.
        with self._notebooks.lock:
            notes = {note.id: note for note in self.all()}
            before = len(notes)
            for note in incoming:
                if notes.setdefault(note.id, note).text != note.text:
                    name = _short_hash(f"{note.id}{note.text}")
                    notes.setdefault(name, replace(note, id=name))
            self._change(lambda _: list(notes.values()))
        self.placed(index)
        return len(notes) - before

    def adopt(self, index: Index, name: str) -> int:
        """Copy the notes of an unclaimed notebook, given by its name or its repo's former path."""
        self.all()  # Its own notebook is not unclaimed once it has been found.
        folder = as_unicode(os.path.normpath(name))
        books = [book for book in self._notebooks.unclaimed() if book.name == name or book.read().repo == folder]
        if not books:
            raise LibucksError(f"no unclaimed notes are called {name[:200]}; `libucks doctor` names those that are")
        new = self.merge(index, [note for book in books for note in book.read().notes])
        with self._notebooks.lock:
            for book in books:
                book.write(replace(book.read(), handed_on=True))
        return new

    def _find(self, index: Index, written_id: str) -> Placed:
        placed = self.placed(index).by_id
        return placed[full_id(written_id, placed)]

    def _save(self, note: Note, subject: Subject | None) -> NoteStatus:
        self._change(lambda notes: list(({old.id: old for old in notes} | {note.id: note}).values()))
        return Placed(note, subject).status()

    def _change(self, edit: Callable[[list[Note]], list[Note]]) -> None:
        with self._notebooks.lock:
            book = self._notebooks.book_of(self._root, to_write=True)
            assert book is not None
            book.write(replace(book.read(), notes=edit(book.read().notes)))

    def _subject(self, subjects: Subjects, on: str, caller: Caller) -> Subject:
        """`on` is a path, a symbol, `path:symbol`, `path:line`, or "." for the whole repo."""
        if on == ".":
            return WHOLE_REPO
        if not on:
            raise LibucksError('no indexed symbol or path was given; "." is the whole repo')
        index, path = subjects.index, relative_path(self._root, on, caller)
        if whole := subjects.at(Place(as_unicode(path))) or subjects.at(Place(f"{path}/")):
            return whole[0]
        symbols = find_symbols(index, on)
        written, *inner = re.split("::?", on, maxsplit=1)
        if inner and (path := relative_path(self._root, written, caller)) in index.live:
            symbols = [symbol for symbol in find_symbols(index, inner[0]) if index.file(symbol.row).path == path]
            rows = index.rows_of(path)
            if re.fullmatch("[0-9]{1,9}", inner[0]) and len(rows) and int(inner[0]) <= index.chunk(int(rows[-1])).end:
                symbol = symbol_at(index, index.row_at(path, int(inner[0])))
                if symbol.kind < Kind.VARIABLE:
                    return subjects.at(Place(as_unicode(path)))[0]
                symbols = [symbol]
        if not symbols:
            raise LibucksError(f"no indexed symbol or path is called {on[:200]}; try `Class.method` or `path/to/file`")
        standing = [(index.role_of[s.row], s.kind is Kind.VARIABLE, s.qualified_name != on) for s in symbols]
        best = min(standing)
        found = [subjects.of_symbol(symbol) for symbol, own in zip(symbols, standing, strict=True) if own == best]
        if len(places := list(dict.fromkeys(f"{s.place.path}:{s.place.symbol}" for s in found))) > 1:
            raise LibucksError(
                f"{on} could mean {len(places)} definitions; name one, such as {' or '.join(places[:3])}"
            )
        return max(found, key=lambda subject: len(subject.words))  # Of overloads, the one with a body.


def unclaimed_notes(notebooks: Notebooks, root: Path | None) -> list[UnclaimedNotes]:
    """Those that the repo at `root` lacks, and whether each may be its own."""
    with notebooks.lock:
        own = notebooks.book_of(root) if root else None
        held = {(note.id, note.text) for note in own.read().notes} if own else set()
        found = []
        for book in notebooks.unclaimed():
            if lacking := sum((note.id, note.text) not in held for note in book.read().notes):
                fits = root is not None and _may_belong_to(book, root)
                found.append(UnclaimedNotes(as_unicode(book.name), book.read().repo, lacking, fits))
    return found


def _may_belong_to(book: Notebook, root: Path) -> bool:
    file = book.read()
    if book.folder == main_worktree(root):
        return True
    if file.origin:
        return has_commit(root, file.origin)
    paths = {note.anchor.places[-1].path for note in file.notes[:200]} - {WHOLE_REPO.place.path}
    return bool(paths) and 2 * sum(os.path.lexists(root / path) for path in paths) >= len(paths)


def _with_anchors(notes: list[Note], anchors: dict[str, Anchor]) -> list[Note]:
    """A note that has been confirmed meanwhile keeps its new anchor."""
    return [
        replace(note, anchor=anchors[note.id])
        if note.id in anchors and anchors[note.id].digest == note.anchor.digest
        else note
        for note in notes
    ]


def _checked(text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_NOTE_CHARS:
        raise LibucksError(f"a note must have from 1 to {MAX_NOTE_CHARS:,} characters")
    return text.strip()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
