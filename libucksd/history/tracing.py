"""Follows some lines back through the commits that changed them, across renames and moves.

Where a change overlaps the end of the lines, a walk widens to all that the change replaced, and from then on has the
neighbours' commits too. So each patch is narrowed to the code that is being followed. A walk also stops where code
was moved, so a new one starts where it came from.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.history.checkout import Checkout
from libucksd.history.formatting import declared_reformats, is_reformatted
from libucksd.history.likeness import are_alike, counterpart, key_of, known_stretch, share_alike, share_kept
from libucksd.history.line_walk import LineWalk
from libucksd.history.moves import as_move
from libucksd.history.patches import Line, Patch
from libucksd.history.step import Step, has_name

_MAX_MOVES = 8
_KEPT = 0.5  # The share of its text that a renamed definition keeps.
_FEW_LINES, _MOST_WORDS, _LEAST_ALIKE = 2, 0.8, 0.25
_SLACK = 2  # A change may shrink by so many lines and still be all about the same code.


class Trace(NamedTuple):
    steps: list[Step]  # The newest first.
    problem: str = ""  # Why it ends before the code's beginning.


def trace(checkout: Checkout, walk: LineWalk, name: str) -> Trace:
    """`name` is a word or text by which the code is known, or empty."""
    steps: list[Step] = []
    declared = declared_reformats(checkout)
    for _ in range(_MAX_MOVES):
        walked = list(_walk(walk.patches, walk.lines, name))
        moved = as_move(checkout, walked[-1], name) if walked and not walked[-1].before else None
        if moved:
            walked[-1] = moved
        for step in walked:
            is_cosmetic = step.commit in declared or is_reformatted(step.path, step.before, step.after)
            steps.append(step._replace(is_cosmetic=is_cosmetic and bool(step.before)))
        if not moved:
            return Trace(steps, walk.problem or checkout.lateness())
        walk = LineWalk(checkout, f"{moved.commit}^", moved.old_path, moved.before)
    return Trace(steps, f"the code was followed through only {_MAX_MOVES} moves")


def _walk(patches: Iterator[Patch], lines: Sequence[Line], name: str) -> Iterator[Step]:
    known = {key_of(line.text) for line in lines}
    for patch in patches:
        shown = [line for block in patch.blocks for line in block.new]
        after = known_stretch(shown, known) if any(known) else shown
        before = _before(patch, after, name) if after else []
        if [line.text for line in before] == [line.text for line in after]:
            continue
        is_new = not _is_earlier_form(before, after, name)
        yield Step(patch.commit, patch.old_path, patch.path, [] if is_new else before, after)
        if is_new:
            return
        known.update(key_of(line.text) for line in (*before, *after))


def _before(patch: Patch, after: Sequence[Line], name: str) -> list[Line]:
    first, last = after[0].number, after[-1].number
    before: list[Line] = []
    position = 0  # Of the last new line that has been passed.
    for block in patch.blocks:
        new = [line for line in block.new if first <= line.number <= last]
        end = block.new[-1].number if block.new else position
        if not block.is_changed:
            before += [old for old, own in zip(block.old, block.new, strict=True) if first <= own.number <= last]
        elif first <= position and end < last:
            before += block.old
        elif new:
            before += _at_an_end(block.old, new, name)
        position = end
    numbers = range(before[0].number, before[-1].number + 1) if before else ()
    return [line for block in patch.blocks for line in block.old if line.number in numbers]


def _at_an_end(old: Sequence[Line], new: Sequence[Line], name: str) -> Sequence[Line]:
    """The part of a change that is about the code, where the change may go on into its neighbours."""
    old_text, new_text = ("".join(key_of(line.text) for line in lines) for lines in (old, new))
    if len(old) <= len(new) or old_text == new_text:
        return old
    named = [line for line in old if has_name([line], name)] if has_name(new, name) else []
    numbers = [line.number for line in counterpart(old, new)]
    if named:
        nearest = min(named, key=lambda line: abs(line.number - numbers[0]) if numbers else 0).number
        is_near = numbers and abs(nearest - numbers[0]) <= len(new) + _SLACK
        numbers = [nearest, *numbers] if is_near else numbers or [nearest]
    if numbers:
        return [line for line in old if min(numbers) <= line.number <= max(numbers)]
    return old if len(old) <= len(new) + _SLACK else []


def _is_earlier_form(before: Sequence[Line], after: Sequence[Line], name: str) -> bool:
    """A diff also pairs new code with whatever stood in its place."""
    if has_name(before, name):
        return True
    if has_name(after, name) and len(after) > 1:  # Unless it was renamed, this is where it begins.
        return share_kept(after, {key_of(line.text) for line in before}) >= _KEPT or _is_renamed(before, after)
    if len(after) <= _FEW_LINES or are_alike(before, after, _MOST_WORDS):
        return are_alike(before, after)
    # Any two blocks of one function share words, so some of their lines must be alike too.
    has_grown = share_kept(before, {key_of(line.text) for line in after}) >= _KEPT
    return are_alike(before, after) and (has_grown or share_alike(before, after) >= _LEAST_ALIKE)


def _is_renamed(before: Sequence[Line], after: Sequence[Line]) -> bool:
    old, new = ([key for line in lines if (key := key_of(line.text))] for lines in (before, after))
    return len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) <= len(new) / 2
