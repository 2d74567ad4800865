"""What to show of each use beyond its own line: as much as there is room to show of all."""

from collections.abc import Iterator, Sequence
from functools import cache

from libucksd.changes.brackets import argument_count
from libucksd.changes.definitions import definition_at
from libucksd.changes.surroundings import Surroundings, surroundings
from libucksd.graph.links import Link
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range
from libucksd.search.intents.findings import Hit
from libucksd.source.chunk import Kind
from libucksd.source.references.table import Use
from libucksd.source.syntax.statements import Statement, statements_in

_RESULT_LINES = (7, 4, 2, 1, 0)  # Each is tried until all uses fit. Only the first two come with the inputs.
_LINE_OVERHEAD = 6
_MOST_LINES_OF_A_CALL = 40


def context_hits(index: Index, links: Sequence[Link], room: float) -> list[Hit]:
    @cache
    def statements(function: Symbol) -> list[Statement]:
        return statements_in(index.excerpt(function.row).lines, definition_range(index, function))

    found = []
    for link in links:
        function = definition_at(index, link.file.path, link.line)
        if function and function.kind is Kind.FUNCTION and link.use is not Use.IMPORT:
            lines = index.excerpt(function.row).lines
            found.append((link, lines, surroundings(lines, statements(function), link.line)))
    for most in _RESULT_LINES:
        texts = {
            (link.file.path, number): lines[number - 1]
            for link, lines, around in found
            for number in _numbers(around, most)
            if number != link.line and lines[number - 1].strip()
        }
        if sum(len(text) + _LINE_OVERHEAD for text in texts.values()) <= room:
            return [Hit(index.row_at(path, number), number, "context") for path, number in texts]
    return []


def _numbers(around: Surroundings, most: int) -> Iterator[int]:
    yield from (*around.statement, *around.handlers)
    if most in _RESULT_LINES[:2]:
        yield from around.inputs
    for numbers in around.results:
        if most <= 0:
            return
        yield from numbers
        most -= len(numbers)


def by_argument_count(index: Index, links: Sequence[Link], name: str) -> dict[int | None, list[Link]]:
    groups: dict[int | None, list[Link]] = {}
    for link in links:
        lines = index.excerpt(index.row_at(link.file.path, link.line)).lines
        count = argument_count(lines[link.line - 1 : link.line + _MOST_LINES_OF_A_CALL], name)
        groups.setdefault(count, []).append(link)
    return groups
