"""Cuts a file into chunks, so that every non-blank line is in exactly one."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from libucksd.source.chunk import Chunk, Kind
from libucksd.source.names import qualified
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.definitions import Definition, find_definitions
from libucksd.source.syntax.headings import find_sections
from libucksd.source.syntax.languages import DOCS, Language

WINDOW_CHARS = 2400
# A variable of fewer lines stays in the chunk around it.
_MIN_VARIABLE_LINES = 4
_DIRECTIVE = re.compile(r"\s*#(?:include|if|el|endif|define|pragma)")
_ATTRIBUTE = re.compile(r"\s*(?:@|\[\w|template\b)")
_HAS_CONTENT = re.compile(r"(?!\s*(?:end|#endif)\b).*?\w")


def chunk_file(lines: list[str], language: Language) -> list[Chunk]:
    if language.grammar:
        definitions, kind = find_definitions("\n".join(lines), language), Kind.MODULE
    elif language in DOCS:
        definitions, kind = find_sections(lines, language), Kind.SECTION
    else:
        definitions, kind = [], Kind.TEXT
    cutter = _Cutter(lines)
    cutter.cut(Definition(kind, "", 0, 1, len(lines), children=definitions), "", 0)
    return cutter.chunks


class _Cutter:
    def __init__(self, lines: list[str]) -> None:
        self._lines = ["", *lines]  # So that a line's number is its index.
        self._chars = list(accumulate(len(line) + 1 for line in self._lines))
        self._next = 1  # The first line that no chunk has yet.
        self.chunks: list[Chunk] = []

    def cut(self, outer: Definition, scope: str, scope_line: int) -> None:
        """Chunk `outer`: its larger children on their own, and the lines between them under its name."""
        scope = qualified(scope, outer.owner) if outer.owner else scope
        inner_scope = qualified(scope, outer.name) if outer.name else scope
        end = min(outer.end, len(self._lines) - 1)
        members: list[tuple[str, int]] = []
        for child in outer.children:
            if child.start < self._next or child.start <= outer.line or not _stands_alone(child, outer):
                if outer.kind is not Kind.VARIABLE or child.kind is not Kind.VARIABLE:
                    members.append((child.name, child.line))
                continue
            start = child.start if child.kind is Kind.SECTION else self._preamble(child.start, outer.line)
            self._emit(start - 1, outer, scope, scope_line, members)
            members = [member for member in members if member[1] >= start]
            self.cut(child, inner_scope, outer.line)
        self._emit(end, outer, scope, scope_line, members)

    def _preamble(self, start: int, floor: int) -> int:
        """Comments, decorators and attributes belong to the definition below them."""
        floor = max(floor + 1, self._next)
        while start > floor:
            above = self._lines[start - 1]
            if (is_comment(above) and not _DIRECTIVE.match(above)) or _ATTRIBUTE.match(above):
                start -= 1
            elif opening := self._decorator_ending_at(start - 1, floor):
                start = opening
            else:
                break
        return start

    def _decorator_ending_at(self, last: int, floor: int) -> int:
        """The first line of a decorator or doc attribute that spans lines and closes at `last`, or 0."""
        line = self._lines[last]
        if line.strip() not in (")", "])", "})", '"""'):
            return 0
        indent = line[: len(line) - len(line.lstrip())]
        for number in range(last - 1, max(floor, last - 200) - 1, -1):
            if self._lines[number].startswith(indent + "@"):
                return number
            # Only a doc attribute's text stands at the indentation of its opening.
            if line.strip() != '"""' and not self._lines[number].startswith((indent + " ", indent + "\t")):
                break
            if self._lines[number].strip().startswith('"""'):
                break
        return 0

    def _emit(self, end: int, owner: Definition, scope: str, scope_line: int, members: list[tuple[str, int]]) -> None:
        start, self._next = self._next, max(self._next, end + 1)
        members = sorted(members, key=lambda member: member[1])
        member_lines = [line for _, line in members]
        for first, last in self._windows(start, end):
            if self.chunks and last - first < 8 and not any(map(_HAS_CONTENT.match, self._lines[first : last + 1])):
                previous = self.chunks[-1]
                # Closing brackets are no chunk of their own, unless there is no end to them.
                if self._chars[last] - self._chars[previous.start - 1] < 2 * WINDOW_CHARS:
                    self.chunks[-1] = replace(previous, end=last)
                    continue
            inside = tuple(members[bisect_left(member_lines, first) : bisect_left(member_lines, last + 1)])
            self.chunks.append(Chunk(first, last, owner.kind, owner.name, scope, owner.line, scope_line, inside))

    def _windows(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Ranges of about equal size that begin and end with text and break at blank lines if they can."""
        lines, chars = self._lines, self._chars
        while start <= end:
            if not lines[start].strip():
                start += 1
                continue
            size = chars[end] - chars[start - 1]
            stop = end
            if size > WINDOW_CHARS:
                stop = bisect_left(chars, chars[start - 1] + size / math.ceil(size / WINDOW_CHARS), start, end)
                stop = next((n for n in range(stop, (start + 2 * stop) // 3, -1) if not lines[n].strip()), stop)
            yield start, next(n for n in range(stop, start - 1, -1) if lines[n].strip())
            start = stop + 1


def _stands_alone(child: Definition, outer: Definition) -> bool:
    if child.kind is not Kind.VARIABLE:
        return True
    if any(_stands_alone(grandchild, child) for grandchild in child.children):
        return True
    return outer.kind is Kind.MODULE and child.end - child.start + 1 >= _MIN_VARIABLE_LINES
