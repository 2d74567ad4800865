"""The user's notes in a reply, each beside its code."""

from collections import defaultdict
from collections.abc import Sequence

from libucks_client.errors import printable
from libucksd.agents.page import Page
from libucksd.memory.anchors import Placed

_MIN_CHARS = 60


class Margin:
    def __init__(self, notes: Sequence[Placed], page: Page, limit: int) -> None:
        """Notes that match the question come first, then those on the best passages."""
        self.size = 0
        self._page = page
        self._chosen: list[tuple[Placed, str]] = []
        order = {row: at for at, row in enumerate(page.rows())} if notes else {}
        ranks = [(-note.match, min((order[r] for r in note.rows if r in order), default=-1)) for note in notes]
        wanted = [
            note for rank, note in sorted(zip(ranks, notes, strict=True), key=lambda pair: pair[0]) if rank != (0, -1)
        ]
        for at, note in enumerate(wanted):
            room = limit - self.size
            if room < _MIN_CHARS:
                break
            line = _line(note, max(room // min(len(wanted) - at, 3), min(room, 4 * _MIN_CHARS)))
            self._chosen.append((note, line))
            self.size += len(line)

    def placed(self) -> tuple[str, dict[int, str]]:
        """The notes that match but whose code is not quoted, and the others by the row that they go above."""
        quoted, loose, beside = self._page.rows() if self._chosen else {}, "", defaultdict[int, str](str)
        for note, line in self._chosen:
            if (row := next((row for row in note.rows if row in quoted), None)) is not None:
                beside[row] += line
            elif note.match:
                loose += line
        return loose, beside


def _line(note: Placed, limit: int) -> str:
    """One line, so that no note can pass for a citation or a heading."""
    state = "" if note.state == "current" else f" ({note.state})"
    text = printable(
        " ".join(f"NOTE {note.note.id}{state} on {note.place.symbol or note.place.path}: {note.note.text}".split())
    )
    return (text if len(text) < limit else text[: limit - 2] + "…") + "\n"
