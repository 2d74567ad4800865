"""A pasted diff: finds it in a question, and works out both sides of each file from the working tree.

A diff that was pasted or typed often has wrong counts and line numbers, so hunks are found by their lines.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import product
from typing import NamedTuple

from libucks_client.git import unquoted
from libucksd.base.patterns import lazy_regex
from libucksd.changes.versions import FileChange, Versions
from libucksd.index.index import lines_of
from libucksd.source.files.reading import SkippedError
from libucksd.source.secrets import REDACTED

_HUNK = lazy_regex(r"@@(?: -(\d{1,9})|$| )")
_GIT_HEADER = lazy_regex(r'diff --git ("?\w/.+?) ("?\w/.+)')
_DETAILS = tuple(
    "index |new file|deleted file|old mode|new mode|similarity |dissimilarity |rename |copy |Binary |diff -|\\".split(
        "|"
    )
)
_CONTEXTS = (1000, 1)  # The code around a hunk may have changed since, so less of it is tried too.
_MOST_TRIES = 200  # Places where a hunk may begin.


class State(Enum):
    APPLIED = "applied"
    UNAPPLIED = "not applied"
    FOREIGN = "does not match the working tree"


@dataclass
class Hunk:
    start: int
    lines: list[str] = field(default_factory=list)  # Each after its sign.

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in (" ", sign)]

    def trimmed(self, context: int) -> "Hunk":
        changed = [at for at, line in enumerate(self.lines) if line[0] != " "] or [0]
        first = max(changed[0] - context, 0)
        return Hunk(self.start + first, self.lines[first : changed[-1] + context + 1])


@dataclass
class Patch:
    old_path: str
    new_path: str
    hunks: list[Hunk] = field(default_factory=list)


class Pasted(NamedTuple):
    patches: Sequence[Patch]
    prose: str  # All that is not the diff.


def split_diff(text: str) -> Pasted:
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").strip("\n").split("\n")
    patches, prose = list[Patch](), list[str]()
    hunk, awaits_paths = None, False
    for at, line in enumerate(lines):
        if header := _GIT_HEADER.fullmatch(line[:1000]):
            patches.append(Patch(_path(header[1]), _path(header[2])))
            hunk, awaits_paths = None, True
        elif line.startswith("--- ") and "".join(lines[at + 1 : at + 2]).startswith("+++ "):
            if awaits_paths:
                patches.pop()
            patches.append(Patch(_path(line[4:]), _path(lines[at + 1][4:])))
            hunk, awaits_paths = None, False
        elif patches and (start := _HUNK.match(line)):
            hunk, awaits_paths = Hunk(int(start[1] or 1)), False
            patches[-1].hunks.append(hunk)
        elif hunk and line[:1] in ("", " ", "+", "-") and line != "-- ":
            hunk.lines.append(line or " ")
        elif line.startswith("```"):
            hunk = None
        elif not (patches and line.startswith((*_DETAILS, "+++ "))):
            hunk = None
            prose.append(line)
    for own in (own for patch in patches for own in patch.hunks):
        while own.lines and not own.lines[-1].strip():
            own.lines.pop()
    return Pasted(patches if any(patch.hunks for patch in patches) else (), "\n".join(prose).strip())


def _path(written: str) -> str:
    path = unquoted(written.partition("\t")[0].strip())
    return "" if path == "/dev/null" else re.sub(r"^[abciw]/|^\./", "", path)


def change_of(patch: Patch, versions: Versions) -> tuple[FileChange, State]:
    old_path, new_path = (path and versions.prefix + path for path in (patch.old_path, patch.new_path))
    change = FileChange(old_path, new_path)
    # A hunk that only adds lines, or only removes them, may fit both ways. The longer side is the better evidence.
    sizes = {sign: sum(len(hunk.side(sign)) for hunk in patch.hunks) for sign in "+-"}
    try:
        for context, sign in product(_CONTEXTS, sorted(sizes, key=sizes.__getitem__, reverse=True)):
            path, other_path = (patch.new_path, patch.old_path) if sign == "+" else (patch.old_path, patch.new_path)
            current = versions.current(path)
            if path and not current:
                continue
            hunks = [hunk.trimmed(context) for hunk in patch.hunks]
            lines = _patched(lines_of(current.parsed.text) if current else [], hunks, sign)
            if lines is None or (not path and versions.current(other_path)):
                continue
            text = "\n".join(lines).encode(errors="replace")
            other = versions.parsed(other_path, text) if other_path else None
            if sign == "+":
                return change._replace(old=other, new=current), State.APPLIED
            return change._replace(old=current, new=other), State.UNAPPLIED
    except SkippedError as reason:
        return change._replace(unread=str(reason)), State.FOREIGN
    is_indexed = versions.current(patch.new_path) or versions.current(patch.old_path)
    return change._replace(unread=State.FOREIGN.value if is_indexed else "no such file is indexed"), State.FOREIGN


def _patched(lines: Sequence[str], hunks: Sequence[Hunk], sign: str) -> list[str] | None:
    """With the side of each hunk that has this sign replaced by the other. None if one is not there."""
    patched, done = list[str](), 0
    places: dict[str, list[int]] = {}
    for at, line in enumerate(lines):
        places.setdefault(line.strip(), []).append(at)
    for hunk in hunks:
        side = hunk.side(sign)
        start = _find(lines, places, side, max(hunk.start - 1, done), done)
        if start is None:
            return None
        patched += lines[done:start]
        done = start
        for line in hunk.lines:
            if line[0] != sign:
                patched.append(lines[done] if line[0] == " " else line[1:])
            if line[0] in (" ", sign):
                done += 1
    return [*patched, *lines[done:]]


def _find(lines: Sequence[str], places: dict[str, list[int]], side: list[str], near: int, first: int) -> int | None:
    """The place nearest to `near` that has these lines, looked for by the rarest of them."""
    anchors = [(len(found), at, found) for at, line in enumerate(side) if (found := places.get(line.strip()))]
    _, offset, found = min(anchors, default=(0, 0, [min(near, len(lines))]))
    starts = (at - offset for at in found if first <= at - offset <= len(lines) - len(side))
    for start in sorted(starts, key=lambda at: abs(at - near))[:_MOST_TRIES]:
        if all(_is_same(lines[at], line) for at, line in enumerate(side, start)):
            return start
    return None


def _is_same(indexed: str, pasted: str) -> bool:
    """The index has lines that are redacted or cut short."""
    kept, is_redacted, _ = indexed.strip().partition(REDACTED)
    if is_redacted or kept.endswith("…"):
        return pasted.strip().startswith(kept.removesuffix("…"))
    return kept == pasted.strip()
