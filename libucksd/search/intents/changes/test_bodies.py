"""The bodies of the few tests that call a changed function, which show whether they check the change."""

from collections import defaultdict
from collections.abc import Sequence

from libucksd.changes.selection.choice import Choice
from libucksd.changes.selection.suite import test_lines_at
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol
from libucksd.search.intents.findings import Span
from libucksd.source.chunk import Kind

_FEW_TESTS, _MOST_QUOTED = 2, 3  # For one function, and in all.
_MOST_LINES = 20  # More calls than this are not those of a few tests.


def test_bodies(index: Index, chosen: Sequence[Choice], room: float) -> list[Span]:
    """A function's tests are quoted all and whole, or not at all: a part would not show what goes unchecked."""
    calls = defaultdict[Symbol, list[tuple[str, int]]](list)
    for choice in chosen:
        for own in choice.arrivals:
            is_direct = own.link.is_sure and own.node.is_sure and not own.node.depth
            if is_direct and own.node.symbol.kind is Kind.FUNCTION:
                calls[own.node.symbol].append((choice.path, own.link.line))
    quoted: dict[tuple[str, range], int] = {}
    for places in (own for own in calls.values() if len(own) <= _MOST_LINES):
        tests = {(path, test_lines_at(index, path, line)): line for path, line in places}
        if len(tests) > _FEW_TESTS or not all(lines for _, lines in tests):
            continue
        together = quoted | tests
        if len(together) <= _MOST_QUOTED and sum(_size(index, *test) for test in together) <= room:
            quoted = together
    return [Span(index.row_at(path, line), line, "test", lines, True) for (path, lines), line in quoted.items()]


def _size(index: Index, path: str, numbers: range) -> int:
    lines = lines_of(index.files[index.live[path]].parsed.text)
    return sum(len(lines[number - 1]) + 1 for number in numbers)
