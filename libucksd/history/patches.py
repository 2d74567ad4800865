"""Takes apart the patches that `git log` prints."""

from collections.abc import Iterator
from typing import NamedTuple

from libucks_client.git import unquoted
from libucksd.base.patterns import lazy_regex
from libucksd.history.checkout import Output

# No line of a patch begins with a NUL, so no file's content can pass for this.
ID_FORMAT = "--format=%x00%H"
_HUNK = lazy_regex(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_PATHS = lazy_regex(r'(?ms)^--- ("?a/.*?|/dev/null)\t?\n\+\+\+ ("?b/.*?|/dev/null)\t?\n(?=@@ )')


class Line(NamedTuple):
    number: int
    text: str


class Block(NamedTuple):
    """Lines that stayed, or lines and those that replaced them."""

    is_changed: bool
    old: list[Line]
    new: list[Line]


class Patch(NamedTuple):
    """What one commit did to one file. A path is empty where there was no file."""

    commit: str
    old_path: str
    path: str
    blocks: list[Block]


def patches_in(output: Output) -> Iterator[Patch]:
    """A merge has none."""
    records = f"\n{output.text}".split("\n\0")[1:]
    for record in records[:-1] if output.problem and not output.data.endswith(b"\n") else records:
        commit, *files = record.split("\ndiff --git ")
        for file in files:
            if paths := _PATHS.search(file):
                yield Patch(commit.strip(), _path(paths[1]), _path(paths[2]), _blocks(file[paths.end() :]))


def line_text(stored: str) -> str:
    return stored.removesuffix("\r").removeprefix("\ufeff")


def _path(written: str) -> str:
    return "" if written == "/dev/null" else unquoted(written)[2:]


def _blocks(hunks: str) -> list[Block]:
    blocks: list[Block] = []
    old, new, is_changed = 0, 0, None
    for line in hunks.split("\n"):
        mark, text = line[:1], line_text(line[1:])
        if mark == "@" and (hunk := _HUNK.match(line)):
            old, new, is_changed = int(hunk[1]), int(hunk[2]), None
        if mark not in (" ", "-", "+"):
            continue
        if is_changed != (mark != " "):
            is_changed = mark != " "
            blocks.append(Block(is_changed, [], []))
        if mark != "+":
            blocks[-1].old.append(Line(old, text))
            old += 1
        if mark != "-":
            blocks[-1].new.append(Line(new, text))
            new += 1
    return blocks
