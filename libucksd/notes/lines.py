"""The user's notes as lines of a reply, each beside its code."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from libucks_client.errors import printable
from libucks_client.words import counted
from libucksd.notes.subjects import WHOLE_REPO
from libucksd.notes.tracker import Placed

MIN_CHARS = 60
_ROOM_TO_COUNT = 50


class Wanted(NamedTuple):
    """A note that bears on a question."""

    placed: Placed
    rows: Sequence[int]  # The quoted chunks that it is on.
    stands_alone: bool  # It is shown even if its code is not.


class NoteLine(NamedTuple):
    text: str
    rows: Sequence[int]
    stands_alone: bool


def note_lines(notes: Sequence[Wanted], limit: int) -> list[NoteLine]:
    """The first of the notes, in up to `limit` characters, and a count of any others."""
    lines: list[NoteLine] = []
    room = limit - _ROOM_TO_COUNT if len(notes) > 1 and limit >= MIN_CHARS + _ROOM_TO_COUNT else limit
    spare = limit - room
    for at, (placed, rows, stands_alone) in enumerate(notes):
        if room < MIN_CHARS:
            break
        share = max(room // min(len(notes) - at, 3), min(room, 4 * MIN_CHARS))
        text = note_line(placed, placed.place.symbol or path_words(placed), share - 1) + "\n"
        lines.append(NoteLine(text, rows, stands_alone))
        room -= len(text)
    if spare and (left := len(notes) - len(lines)):
        lines.append(NoteLine(f'{counted(left, "more note")} left out: ask "list the notes"\n', (), True))
    return lines


def arrange(lines: Iterable[NoteLine], quoted: Collection[int]) -> tuple[str, dict[int, str]]:
    """The notes whose code is not quoted, and the others by the row that they go above."""
    loose, beside = "", defaultdict[int, str](str)
    for line in lines:
        if rows := [row for row in line.rows if row in quoted]:
            beside[min(rows)] += line.text
        elif line.stands_alone:
            loose += line.text
    return loose, beside


def path_words(note: Placed) -> str:
    return "the repo" if note.place == WHOLE_REPO.place else note.place.path


def note_line(note: Placed, place: str, limit: int) -> str:
    """One line, so that no note can pass for a citation or a heading."""
    state = "" if note.state == "current" else f" ({note.state})"
    text = printable(" ".join(f"NOTE {note.note.id}{state} on {place}: {note.note.text}".split()))
    return text if len(text) <= limit else text[: limit - 1] + "…"
