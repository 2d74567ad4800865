"""Takes some consecutive lines of a file back through one diff."""

import os
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import pygit2

from libucksd.history.diffs import Diff, Hunk
from libucksd.history.patches import Block, Line

_AS_BLAME = pygit2.enums.DiffOption.IGNORE_WHITESPACE | pygit2.enums.DiffOption.INDENT_HEURISTIC


class Stretch(NamedTuple):
    start: int
    texts: Sequence[str]
    heirs: Sequence[tuple[int, ...]]  # For each line, the lines of HEAD that it lives on as.

    @property
    def stop(self) -> int:
        return self.start + len(self.texts)

    def lines(self, start: int, stop: int) -> list[Line]:
        numbers = range(max(start, self.start), min(stop, self.stop))
        return [Line(number, self.texts[number - self.start]) for number in numbers]


class Undone(NamedTuple):
    """A stretch as it was before a diff. It grows to all that an overlapping hunk replaced."""

    start: int
    blocks: list[Block]  # Empty if the diff only shifted it.


def undo(stretch: Stretch, diff: Diff) -> Undone:
    first, end = stretch.start, stretch.stop
    shift, skipped, touching = 0, 0, list[Hunk]()
    for start, stop, old_count in diff.hunks():
        if stop <= first:
            shift, skipped = shift + old_count - (stop - start), skipped + old_count
        elif start < end:
            touching.append(Hunk(start, stop, old_count))
        else:
            break
    if not touching:
        return Undone(first + shift, [])
    removed = iter(diff.removed_lines(skipped, sum(hunk.old_count for hunk in touching)))
    old_start = min(first, touching[0].start) + shift
    return Undone(old_start, list(_blocks(stretch, touching, old_start, removed)))


def _blocks(stretch: Stretch, hunks: Sequence[Hunk], old_number: int, removed: Iterator[str]) -> Iterator[Block]:
    position = stretch.start
    for hunk in (*hunks, Hunk(stretch.stop, stretch.stop, 0)):
        if same := stretch.lines(position, hunk.start):
            yield Block(False, [Line(number, line.text) for number, line in enumerate(same, old_number)], same)
        old_number += len(same)
        old = [Line(number, next(removed)) for number in range(old_number, old_number + hunk.old_count)]
        if old or hunk.start < hunk.stop:
            yield Block(True, old, stretch.lines(hunk.start, hunk.stop))
        old_number, position = old_number + len(old), hunk.stop


def earlier(stretch: Stretch, undone: Undone) -> Stretch:
    """Its lines have the heirs of those that they became, if no more than their spaces changed."""
    if not undone.blocks:
        return Stretch(undone.start, stretch.texts, stretch.heirs)
    texts = [line.text for block in undone.blocks for line in block.old]
    heirs: list[tuple[int, ...]] = [()] * len(texts)
    for old, new in _same_lines(stretch, undone, texts) if any(stretch.heirs) else ():
        heirs[old] = stretch.heirs[new]
    return Stretch(undone.start, texts, heirs)


def _same_lines(stretch: Stretch, undone: Undone, texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Their places among the old texts and the new."""
    changed = [block for block in undone.blocks if block.is_changed]
    removed = {"".join(line.text.split()) for block in changed for line in block.old}
    if removed.isdisjoint("".join(line.text.split()) for block in changed for line in block.new):
        for block in (own for own in undone.blocks if not own.is_changed):
            for before, after in zip(block.old, block.new, strict=True):
                yield before.number - undone.start, after.number - stretch.start
        return
    old_text, new_text = (os.fsencode("\n".join(own) + "\n") for own in (texts, stretch.texts))
    old, new = 0, 0
    flag = _AS_BLAME | pygit2.enums.DiffOption.FORCE_TEXT
    for hunk in pygit2.Patch.create_from(old_text, new_text, flag=flag, context_lines=0).hunks:
        count = hunk.new_start - bool(hunk.new_lines) - new
        yield from zip(range(old, old + count), range(new, new + count), strict=True)
        old, new = old + count + hunk.old_lines, new + count + hunk.new_lines
    yield from zip(range(old, len(texts)), range(new, len(stretch.texts)), strict=True)


def joined(stretches: Sequence[Stretch]) -> list[Stretch]:
    """Where branches meet, each brings its own stretch of the same file."""
    result = list[Stretch]()
    for own in sorted(stretches, key=attrgetter("start")):
        if not result or result[-1].stop < own.start:
            result.append(own)
            continue
        last = result.pop()
        shared = last.stop - own.start
        heirs = [*last.heirs, *[()] * (own.stop - last.stop)]
        for at, numbers in enumerate(own.heirs, own.start - last.start):
            heirs[at] += numbers
        result.append(Stretch(last.start, [*last.texts, *own.texts[shared:]], heirs))
    return result
