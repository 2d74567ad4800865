"""Cuts a file into chunks, so that every non-blank line is in exactly one."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import Chunk, Kind, Member
from libucksd.source.names import qualified
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.definitions import Definition, find_definitions
from libucksd.source.syntax.headings import find_sections
from libucksd.source.syntax.languages import DOCS, Language

WINDOW_CHARS = 2400
# A variable of fewer lines stays in the chunk around it.
_MIN_VARIABLE_LINES = 4
_MOST_REPEATS = 6  # Of one name in a chunk, as in the branches of an `#if`.
_DIRECTIVE = lazy_regex(r"\s*#(?:include|if|el|endif|define|pragma)")
_ATTRIBUTE = lazy_regex(r"\s*(?:@|\[\w|template\b)")
_HAS_CONTENT = lazy_regex(r"(?!\s*(?:end|#endif)\b).*?\w")


def chunk_file(lines: list[str], uncut: str, language: Language) -> list[Chunk]:
    definitions = find_definitions(uncut, language) if language.grammar else []
    cutter = _Cutter(lines)
    if language in DOCS:
        whole = Definition(Kind.SECTION, "", 0, 1, len(lines), children=find_sections(lines, language))
    elif language.grammar and language.is_code:
        whole = Definition(Kind.MODULE, "", 0, 1, len(lines), children=definitions)
    else:
        whole = Definition(Kind.TEXT, "", 0, 1, len(lines))
        cutter.add_members(definitions, "")
    cutter.cut(whole, "", 0)
    return list(cutter.chunks_with_members())


class _Cutter:
    def __init__(self, lines: list[str]) -> None:
        self._lines = ["", *lines]  # So that a line's number is its index.
        self._chars = list(accumulate([len(line) + 1 for line in self._lines]))
        self._next = 1  # The first line that no chunk has yet.
        self._members: list[Member] = []
        self.chunks: list[Chunk] = []

    def cut(self, outer: Definition, scope: str, scope_line: int) -> None:
        """Chunk `outer`: its larger children on their own, and the lines between them under its name."""
        scope = qualified(scope, outer.owner) if outer.owner else scope
        inner_scope = qualified(scope, outer.name) if outer.name else scope
        for child in outer.children:
            if child.start < self._next or child.start <= outer.line or not _stands_alone(child, outer):
                self.add_members([child], inner_scope)
                continue
            start = child.start if child.kind is Kind.SECTION else self._preamble(child.start, outer.line)
            self._emit(start - 1, outer, scope, scope_line)
            self.cut(child, inner_scope, outer.line)
        self._emit(min(outer.end, len(self._lines) - 1), outer, scope, scope_line)

    def add_members(self, definitions: list[Definition], scope: str) -> None:
        for own in definitions:
            own_scope = qualified(scope, own.owner) if own.owner else scope
            self._members.append(Member(own.name, own.line, min(own.end, len(self._lines) - 1), own.kind, own_scope))
            self.add_members(own.children, qualified(own_scope, own.name))

    def chunks_with_members(self) -> Iterator[Chunk]:
        members = sorted(self._members, key=lambda member: member.line)
        lines = [member.line for member in members]
        for chunk in self.chunks:
            inside, counts = [], Counter[tuple[str, str | None]]()
            for member in members[bisect_left(lines, chunk.start) : bisect_left(lines, chunk.end + 1)]:
                counts[member.name, member.scope] += 1
                if counts[member.name, member.scope] <= _MOST_REPEATS:
                    inside.append(replace(member, scope=None) if member.scope == chunk.qualified_name else member)
            yield replace(chunk, members=tuple(dict.fromkeys(inside))) if inside else chunk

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

    def _emit(self, end: int, owner: Definition, scope: str, scope_line: int) -> None:
        start, self._next = self._next, max(self._next, end + 1)
        for first, last in self._windows(start, end):
            if self.chunks and last - first < 8 and not any(map(_HAS_CONTENT.match, self._lines[first : last + 1])):
                previous = self.chunks[-1]
                # Closing brackets are no chunk of their own, unless there is no end to them.
                if self._chars[last] - self._chars[previous.start - 1] < 2 * WINDOW_CHARS:
                    self.chunks[-1] = replace(previous, end=last)
                    continue
            self.chunks.append(Chunk(first, last, owner.kind, owner.name, scope, owner.line, scope_line))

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
    if outer.kind is Kind.FUNCTION:
        return False
    if child.kind is not Kind.VARIABLE:
        return True
    if any(_stands_alone(grandchild, child) for grandchild in child.children):
        return True
    return outer.kind is Kind.MODULE and child.end - child.start + 1 >= _MIN_VARIABLE_LINES
