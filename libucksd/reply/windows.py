"""For keywords: the lines that match best, each with a few around it, as grep would give them."""

from collections.abc import Iterator, Sequence, Set
from itertools import cycle

from libucks_client.words import whole_word
from libucksd.index.index import Index
from libucksd.index.symbols import line_range, own_lines, parts_of, rows_that_may_hold
from libucksd.reply.glimpses import glimpses
from libucksd.reply.page import Quote
from libucksd.reply.page_builder import PageBuilder
from libucksd.reply.quoting import quote_of, whole_range
from libucksd.reply.selection import without_preamble
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Hit
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.syntax.comments import is_comment

_MOST = 5
_CHARS = 200  # A definition of up to twice as many is whole.
_NUMBER_CHARS = 6
_GAP = 2  # So few lines cost about what the mark of their omission does.
_MORE_LINES = 3  # Than a description's reply has to choose from.
_FEW_LINES, _FEW_CHUNKS = 4, 20  # A name that is in more places points at none of them.


def add_windows(builder: PageBuilder, route: Route, limit: float) -> None:
    search, added = route.search, 0
    for hit in [*_lines_with_names(search), *glimpses(route, builder.build().quotes, _MORE_LINES)]:
        quoted = builder.numbers(hit.row)
        if added < _MOST and hit.line not in quoted and not _is_preamble(search.index, hit):
            added += builder.add(window(search.index, hit, _CHARS, quoted), limit)


def window(index: Index, hit: Hit, chars: int, quoted: Set[int] = frozenset()) -> Quote:
    """Lines in a row, under their declaration. They reach to any `quoted` ones that are near."""
    _, chunk, lines = index.excerpt(hit.row)
    own = own_lines(index, parts_of(index, hit.row))
    if chunk.kind < Kind.VARIABLE or hit.line not in own:
        return Quote(hit.row, _joined(_around(lines, hit.line, own, chars), own, quoted), hit.why)
    code = range(min(chunk.line, hit.line), own.stop)
    numbers = code if _size(lines, code) <= 2 * chars else _around(lines, hit.line, code, chars)
    numbers = _joined(numbers, code, {*quoted, chunk.line, code[-1]})
    whole = code if chunk.kind is not Kind.TYPE else range(code.start, whole_range(index, hit.row).stop)
    return quote_of(index, hit.row, sorted({chunk.line, *numbers}), whole, hit.why)


def _around(lines: Sequence[str], line: int, within: range, chars: int) -> range:
    first = last = line
    for is_downward in cycle((True, False, True)):  # What follows a line says more about it than what comes before.
        if _size(lines, range(first, last + 1)) >= chars or (first <= within.start and last >= within[-1]):
            break
        if is_downward and last < within[-1]:
            last += 1
        elif not is_downward and first > within.start:
            first -= 1
    return range(first, last + 1)


def _joined(numbers: range, within: range, near: Set[int]) -> range:
    reach = [n for n in range(numbers.start - _GAP - 1, numbers.stop + _GAP + 1) if n in near and n in within]
    return range(min([numbers.start, *reach]), max([numbers[-1], *reach]) + 1)


def _size(lines: Sequence[str], numbers: range) -> int:
    """Deep indentation does not make a window smaller."""
    return sum(len(lines[number - 1].strip()) + _NUMBER_CHARS for number in numbers)


def _is_preamble(index: Index, hit: Hit) -> bool:
    _, chunk, lines = index.excerpt(hit.row)
    return chunk.kind is Kind.MODULE and hit.line not in without_preamble(lines, line_range(index, [hit.row]))


def _lines_with_names(search: Search) -> Iterator[Hit]:
    index = search.index
    for name in filter(looks_like_code, search.question.names):
        rows = rows_that_may_hold(index, name)
        rows = rows[(index.role_of[rows] == Role.SOURCE) & search.corpus.within[index.file_of[rows]]]
        word = whole_word(name, r"\w")
        hits = [
            Hit(row, number, "name")
            for row in (rows.tolist() if len(rows) <= _FEW_CHUNKS else ())
            for number, text in enumerate(index.excerpt(row).body, index.chunk(row).start)
            if word.search(text) and not is_comment(text)
        ]
        hits = [hit for hit in hits if not _is_preamble(index, hit)]
        if len(hits) <= _FEW_LINES:
            yield from sorted(hits, key=lambda hit: (index.file(hit.row).path, hit.line))
