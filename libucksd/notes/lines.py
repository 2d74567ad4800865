"""The user's notes as lines of a reply, each beside its code."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from libucks_client.errors import printable
from libucksd.notes.finder import NoteFinder, NoteMatch
from libucksd.notes.tracker import Placed

_MIN_CHARS = 60


class NoteLine(NamedTuple):
    text: str
    rows: Sequence[int]  # The quoted chunks that it is on.
    matches_question: bool


def note_lines(finder: NoteFinder, matches: Sequence[NoteMatch], rows: Iterable[int], limit: int) -> list[NoteLine]:
    """In up to `limit` characters: the notes that match the question, then those on `rows`, which are best first."""
    order = {row: at for at, row in enumerate(rows)}
    # Notes are told apart as objects, since two repos that are asked together may have the same one.
    notes = {id(match.placed): match.placed for match in matches}
    matching, rows_of = set(notes), defaultdict(list)
    for placed, row in sorted(finder.beside(order), key=lambda pair: order[pair[1]]):
        notes[id(placed)] = placed
        rows_of[id(placed)].append(row)
    lines, room = [], limit
    for at, (key, note) in enumerate(notes.items()):
        if room < _MIN_CHARS:
            break
        text = _line(note, max(room // min(len(notes) - at, 3), min(room, 4 * _MIN_CHARS)))
        lines.append(NoteLine(text, rows_of[key], key in matching))
        room -= len(text)
    return lines


def arrange(lines: Iterable[NoteLine], quoted: Collection[int]) -> tuple[str, dict[int, str]]:
    """The notes that match but whose code is not quoted, and the others by the row that they go above."""
    loose, beside = "", defaultdict[int, str](str)
    for line in lines:
        if rows := [row for row in line.rows if row in quoted]:
            beside[min(rows)] += line.text
        elif line.matches_question:
            loose += line.text
    return loose, beside


def _line(note: Placed, limit: int) -> str:
    """One line, so that no note can pass for a citation or a heading."""
    state = "" if note.state == "current" else f" ({note.state})"
    text = printable(
        " ".join(f"NOTE {note.note.id}{state} on {note.place.symbol or note.place.path}: {note.note.text}".split())
    )
    return (text if len(text) < limit else text[: limit - 2] + "…") + "\n"
