"""The user's notes in a reply, each beside its code."""

from collections import defaultdict
from collections.abc import Sequence

from libucks_client.errors import printable
from libucksd.notes.finder import NoteFinder, NoteMatch
from libucksd.notes.tracker import Placed
from libucksd.reply.page import Page

_MIN_CHARS = 60


class Margin:
    def __init__(self, finder: NoteFinder, matching: Sequence[NoteMatch], page: Page, limit: int) -> None:
        """Notes that match the question come first, then those on the best passages."""
        self.size = 0
        self._page = page
        # Notes are told apart as objects, since two repos that are asked together may have the same one.
        self._matching = {id(note.placed) for note in matching}
        self._chosen: list[tuple[Placed, str]] = []
        self._rows: dict[int, list[int]] = defaultdict(list)  # The quoted ones that each note is on.
        order = {row: at for at, row in enumerate(page.rows())}
        notes = {id(note.placed): note.placed for note in matching}
        for placed, row in sorted(finder.beside(order), key=lambda pair: order[pair[1]]):
            notes[id(placed)] = placed
            self._rows[id(placed)].append(row)
        for at, note in enumerate(notes.values()):
            room = limit - self.size
            if room < _MIN_CHARS:
                break
            line = _line(note, max(room // min(len(notes) - at, 3), min(room, 4 * _MIN_CHARS)))
            self._chosen.append((note, line))
            self.size += len(line)

    def placed(self) -> tuple[str, dict[int, str]]:
        """The notes that match but whose code is not quoted, and the others by the row that they go above."""
        quoted, loose, beside = self._page.rows() if self._chosen else {}, "", defaultdict[int, str](str)
        for note, line in self._chosen:
            if (row := min((row for row in self._rows[id(note)] if row in quoted), default=None)) is not None:
                beside[row] += line
            elif id(note) in self._matching:
                loose += line
        return loose, beside


def _line(note: Placed, limit: int) -> str:
    """One line, so that no note can pass for a citation or a heading."""
    state = "" if note.state == "current" else f" ({note.state})"
    text = printable(
        " ".join(f"NOTE {note.note.id}{state} on {note.place.symbol or note.place.path}: {note.note.text}".split())
    )
    return (text if len(text) < limit else text[: limit - 2] + "…") + "\n"
