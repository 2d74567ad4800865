"""Finds where a commit took code from. A copy is no move: the old lines must have been removed."""

import re
from collections.abc import Sequence
from itertools import pairwise

from libucksd.history.checkout import LOG, Checkout
from libucksd.history.likeness import are_alike, counterpart, key_of, share_kept
from libucksd.history.patches import ID_FORMAT, Line, patches_in
from libucksd.history.step import Step, has_name
from libucksd.source.syntax.comments import is_comment

_MOVED = 0.5  # The share of the text that must have been removed elsewhere...
_LEAST_CHARS = 20  # ...of so much that it is no coincidence.
_REWORDED = 0.8  # The share of its words that a line keeps if it is edited on the way.
_AROUND = 5


def as_move(checkout: Checkout, step: Step, name: str) -> Step | None:
    """For the step that seems to introduce the code. A few letters were moved if the lines around them were."""
    return checkout.kept(("move", step.key, name), lambda: _as_move(checkout, step, name))


def _as_move(checkout: Checkout, step: Step, name: str) -> Step | None:
    if _size(step.after) >= _LEAST_CHARS:
        return _moved(checkout, step, name) or _moved_and_explained(checkout, step, name)
    numbers = range(step.after[0].number - _AROUND, step.after[-1].number + _AROUND + 1)
    wider = _moved(checkout, step._replace(after=_read(checkout, step.commit, step.path, numbers)), "")
    before = counterpart(wider.before, step.after) if wider else []
    if not wider or _share(step.after, before) < 1:
        return None
    return wider._replace(before=before, after=_trimmed(step.after))


def _moved_and_explained(checkout: Checkout, step: Step, name: str) -> Step | None:
    """A comment that was written on the way may be longer than the code."""
    code = [line for line in step.after if not is_comment(line.text)]
    moved = _moved(checkout, step._replace(after=code), name) if len(code) < len(step.after) else None
    return moved and moved._replace(after=_trimmed(step.after))


def _moved(checkout: Checkout, step: Step, name: str) -> Step | None:
    words = re.findall(r"[A-Za-z0-9_]+", " ".join(line.text for line in step.after))
    if not words or _size(step.after) < _LEAST_CHARS:
        return None
    # Only the files in which the commit touched one of these words are diffed.
    rare = sorted(set(words), key=lambda word: (word != name, -len(word), word))[:3]
    output = checkout.cached(
        *LOG, ID_FORMAT, "--no-walk", "--no-renames", "-U0", f"-G{'|'.join(rare)}", step.commit, "--"
    )
    removals = {own.old_path: [line for block in own.blocks for line in block.old] for own in patches_in(output)}

    def likelihood(path: str) -> tuple[float, bool]:
        return _share(step.after, removals[path]) + has_name(removals[path], name) * _MOVED, path == step.path

    path = max(removals, key=likelihood, default="")
    found = counterpart(removals[path], step.after) if path else []
    if not found:
        return None
    found = _best_piece(found, step.after)
    before = _read(checkout, f"{step.commit}^", path, range(found[0].number, found[-1].number + 1))
    if len(step.after) == 1:
        is_edited = path == step.path and are_alike(before, step.after, _REWORDED)
    else:
        # The declaration may stand under a long comment, and may have changed too much to be in the counterpart.
        around = range(found[0].number - _AROUND, found[-1].number + 1)
        is_named = has_name([line for line in removals[path] if line.number in around], name)
        is_edited = len(before) > 1 and is_named and are_alike(before, step.after)
    if not is_edited and _share(step.after, before) < _MOVED:
        return None
    return step._replace(old_path=path, before=before, after=_trimmed(step.after), is_moved=True)


def _best_piece(removed: Sequence[Line], after: Sequence[Line]) -> Sequence[Line]:
    """A common line may also have been removed far away, and all that lies between is other code."""
    pieces = [[removed[0]]]
    for above, line in pairwise(removed):
        if line.number - above.number > len(after) + _AROUND:
            pieces.append([])
        pieces[-1].append(line)
    return max(pieces, key=lambda piece: _share(after, piece))


def _read(checkout: Checkout, commit: str, path: str, numbers: range) -> list[Line]:
    lines = checkout.blob(commit, path).text.replace("\r\n", "\n").split("\n")
    return [Line(number, lines[number - 1]) for number in numbers if 0 < number <= len(lines)]


def _size(lines: Sequence[Line]) -> int:
    return sum(len(key_of(line.text)) for line in lines)


def _share(lines: Sequence[Line], old: Sequence[Line]) -> float:
    return share_kept(lines, {key_of(line.text) for line in old})


def _trimmed(lines: Sequence[Line]) -> Sequence[Line]:
    """Without the closing brackets and blank lines at its ends, which a counterpart lacks."""
    filled = [at for at, line in enumerate(lines) if key_of(line.text)]
    return lines[filled[0] : filled[-1] + 1]
