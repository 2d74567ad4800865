"""Relates a file as it is on disk to the file in HEAD."""

import os
import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pygit2

from libucksd.history.checkout import Checkout, NoHistoryError
from libucksd.history.patches import Line
from libucksd.source.files.reading import SkippedError, read_inside

_MAX_BYTES = 16 << 20
_MOST_COMPARED = 10
_RENAMED = 0.5  # The share of lines that are the same, as for git.
_NOT_ITS_LINES = (b"version https://git-lfs", b"\xff\xfe", b"\xfe\xff")


class Committed(NamedTuple):
    path: str  # Another than today's, if a rename is not committed yet.
    lines: Sequence[str]  # Empty if git does not store the file as lines, such as one in UTF-16 or behind a filter.
    same: Mapping[int, int]  # For each of today's lines that is committed, its number in HEAD.
    replaced: Mapping[int, range]  # For each of the others, the lines of HEAD in whose place it stands.

    def lines_for(self, numbers: range) -> list[Line]:
        """The stretch of HEAD that became these lines."""
        old = [self.same[number] for number in numbers if number in self.same]
        for replaced in {self.replaced.get(number) for number in (numbers[0], numbers[-1])}:
            old += replaced or ()
        return [Line(number, self.lines[number - 1]) for number in range(min(old), max(old) + 1)] if old else []


def committed_form(checkout: Checkout, path: str) -> Committed | None:
    """None if HEAD does not have the file."""
    try:
        today = _lines(read_inside(checkout.top, path, _MAX_BYTES)[0])
    except (OSError, SkippedError):
        today = []
    blob = checkout.blob(checkout.head, path)
    if not blob.problem:
        return _compared(path, _lines(blob.data), today)
    listing = checkout.cached("ls-tree", "-r", "-z", "--name-only", checkout.head)
    paths = listing.text.split("\0")[:-1]
    if listing.problem or path in paths:
        raise NoHistoryError(f"No history: {listing.problem or blob.problem}")
    suffix, name = posixpath.splitext(path)[1], posixpath.basename(path)
    gone = [own for own in paths if own.endswith(suffix) and not os.path.lexists(f"{checkout.top}/{own}")]
    gone.sort(key=lambda own: posixpath.basename(own) != name)
    forms = [_compared(own, _lines(checkout.blob(checkout.head, own).data), today) for own in gone[:_MOST_COMPARED]]
    alike = [own for own in forms if len(own.same) > _RENAMED * max(len(today), len(own.lines))]
    return max(alike, key=lambda own: len(own.same), default=None)


def _lines(data: bytes) -> list[str]:
    if data.startswith(_NOT_ITS_LINES) or b"\0" in data[:8000] or (b"\r" in data and b"\n" not in data):
        return []
    text = os.fsdecode(data).removeprefix("\ufeff").replace("\r\n", "\n")
    return text.removesuffix("\n").split("\n")


def _compared(path: str, old: list[str], new: list[str]) -> Committed:
    """Not by `git diff`, which runs the repo's filters on the file."""
    same, replaced = dict[int, int](), dict[int, range]()
    texts = [os.fsencode("\n".join(lines) + "\n") for lines in (old, new)]
    hunks = pygit2.Patch.create_from(texts[0], texts[1], context_lines=0).hunks if old != new else []
    number, shift = 1, 0
    for hunk in hunks:
        start = hunk.new_start if hunk.new_lines else hunk.new_start + 1
        same |= {own: own + shift for own in range(number, start)}
        number, shift = start + hunk.new_lines, shift + hunk.old_lines - hunk.new_lines
        replaced |= dict.fromkeys(range(start, number), range(hunk.old_start, hunk.old_start + hunk.old_lines))
    same |= {own: own + shift for own in range(number, len(new) + 1)}
    return Committed(path, old if new else [], same, replaced)
