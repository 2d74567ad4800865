"""Parses a file that has syntax errors, so that a fault in one place does not hide the code after it.

The faulty lines are hidden from the parser, and read afterwards from a second tree.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node, Parser

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.blanking import without_lines, without_nulls

_CONFLICT = (lazy_regex(rb"<{7}(?: |$)"), lazy_regex(rb"={7}$|\|{7}(?: |$)"), lazy_regex(rb">{7}(?: |$)"))
_PREPROCESSOR = (lazy_regex(rb"\s*#\s*if"), lazy_regex(rb"\s*#\s*el(?:se|if)"), lazy_regex(rb"\s*#\s*endif"))
_CONTINUES = lazy_regex(
    rb"\s*(?:[)\]{}#]|/[/*]|\*|(?:end|else|elif|elsif|except|finally|catch|rescue|fi|done|where)\b|$)"
)
_CLOSES = lazy_regex(rb"\s*(?:[)\]}]|end\b|$)")
_OPENS = lazy_regex(rb"\s*(?:@|template\b(?!.*[{};]\s*$)|\[\w)")  # The next line belongs to it.
_MAX_DEPTH = 3
_SHORT_ERROR = 3  # Lines. The parser got over it by itself.


class Reading(NamedTuple):
    root: Node
    rows: frozenset[int] | None = None  # The lines, counted from 0, that this tree speaks for. None is all.


def readings_of(source: bytes, parser: Parser, *, has_preprocessor: bool) -> list[Reading]:
    """The main one first."""
    source = without_nulls(source)
    if b"\n=======\n" in source:
        marked, ours, theirs = _branches(source.split(b"\n"), _CONFLICT)
        if marked:
            sides = (without_lines(source, marked | side) for side in (theirs, ours))
            main, other = (_without_conflicts(side, parser, has_preprocessor=has_preprocessor) for side in sides)
            return [*main, Reading(other[0].root, frozenset(marked | theirs))]
    return _without_conflicts(source, parser, has_preprocessor=has_preprocessor)


def _without_conflicts(source: bytes, parser: Parser, *, has_preprocessor: bool) -> list[Reading]:
    root, others = parser.parse(source).root_node, list[Reading]()
    if has_preprocessor and root.has_error:
        marked, _, later = _branches(source.split(b"\n"), _PREPROCESSOR)
        shorter = without_lines(source, marked | later)
        if marked and _damage(mended := parser.parse(shorter).root_node) < _damage(root):
            others.append(Reading(root, frozenset(marked | later)))
            source, root = shorter, mended
    if any(map(_is_serious, errors_in(root))):
        lines = source.split(b"\n")
        suspects = {row for child in _faulty_children(root) for row in rows_of(child)}
        hidden = frozenset(_Isolation(lines, parser, suspects).faulty(range(len(lines)), b"", b"", 0))
        if hidden and _damage(mended := parser.parse(without_lines(source, hidden)).root_node) < _damage(root):
            others.append(Reading(root, hidden))
            root = mended
    return [Reading(root), *others]


def errors_in(root: Node) -> Iterator[Node]:
    """The outermost ones."""
    nodes = [root] if root.has_error else []
    while nodes:
        node = nodes.pop()
        inner = [] if node.is_error else [child for child in node.children if child.has_error]
        nodes += inner
        if not inner:
            yield node


def rows_of(node: Node) -> range:
    return range(node.start_point[0], node.end_point[0] + 1)


def _is_serious(error: Node) -> bool:
    is_at_the_top = error.start_point[1] == 0 and len(rows_of(error)) > 1
    return is_at_the_top or len(rows_of(error)) >= _SHORT_ERROR or (error.is_missing and error.type in ("}", "end"))


def _damage(root: Node) -> int:
    return sum(len(rows_of(error)) + (_SHORT_ERROR if _is_serious(error) else 0) for error in errors_in(root))


def _faulty_children(root: Node) -> list[Node]:
    return [root] if root.is_error else [child for child in root.children if child.has_error]


def _branches(lines: Sequence[bytes], marks: Sequence[re.Pattern[bytes]]) -> tuple[set[int], set[int], set[int]]:
    """The lines of the marks, of first branches, and of later ones."""
    opening, middle, closing = marks
    marked, first, later = set[int](), set[int](), set[int]()
    is_later: list[bool] = []  # For each open group.
    for row, line in enumerate(lines):
        if opening.match(line):
            is_later.append(bool(is_later) and is_later[-1])
        elif is_later and middle.match(line):
            is_later[-1] = True
        elif is_later and closing.match(line):
            is_later.pop()
        elif not (row - 1 in marked and lines[row - 1].endswith(b"\\")):
            if is_later:
                (later if is_later[-1] else first).add(row)
            continue
        marked.add(row)
    return marked, first, later


class _Isolation(NamedTuple):
    """Finds the faulty lines by parsing each block of equal indentation apart from the others."""

    lines: Sequence[bytes]
    parser: Parser
    suspects: set[int]

    def faulty(self, rows: range, before: bytes, after: bytes, depth: int) -> Iterator[int]:
        """`before` and `after` are the lines that open and close what the rows are in."""
        for block in self._blocks(rows):
            if self.suspects.isdisjoint(block) or self._parses(before, block, after):
                continue
            body, inner = self._body(block), set[int]()
            if body and depth < _MAX_DEPTH:
                head, tail = self._text(range(block.start, body.start)), self._text(range(body.stop, block.stop))
                if self._parses(before + head, (), tail + after):
                    inner = set(self.faulty(body, before + head, tail + after, depth + 1))
            is_mended = inner and self._parses(before, [row for row in block if row not in inner], after)
            yield from inner if is_mended else block

    def _blocks(self, rows: range) -> list[range]:
        starts, indent, is_joined = [], 1 << 30, False
        for row in rows:
            if not _CONTINUES.match(self.lines[row]) and self._indent(row) <= indent:
                if not is_joined:
                    starts.append(row)
                indent, is_joined = self._indent(row), _OPENS.match(self.lines[row]) is not None
        return [range(*ends) for ends in zip(starts, [*starts[1:], rows.stop], strict=False)]

    def _body(self, block: range) -> range:
        indent = self._indent(block.start)
        deeper = [row for row in block if self._indent(row) > indent and not _CLOSES.match(self.lines[row])]
        if not deeper:
            return range(0)
        last = deeper[-1]
        while last + 1 in block and (self._indent(last + 1) > indent or not self.lines[last + 1].strip()):
            last += 1
        return range(deeper[0], last + 1)

    def _indent(self, row: int) -> int:
        return len(self.lines[row]) - len(self.lines[row].lstrip())

    def _text(self, rows: Sequence[int]) -> bytes:
        return b"".join(self.lines[row] + b"\n" for row in rows)

    def _parses(self, before: bytes, rows: Sequence[int], after: bytes) -> bool:
        root = self.parser.parse(before + self._text(rows) + after).root_node
        return not any(error.is_error or _is_serious(error) for error in errors_in(root))
