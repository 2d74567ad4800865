"""The ways to quote a chunk: its core, the whole of what it is part of, or as much as fits."""

import math
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.index.symbols import extent, line_range, parts_of, symbol_at
from libucksd.reply.page import Quote
from libucksd.reply.selection import best_line, select_lines, size_of, without_preamble
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.excerpt import docstring_tail

_LONG_DOCSTRING = 4  # Lines after its first paragraph.
_PLAIN_TEXT_CHARS = 700  # Of a file with no definitions, such as a stylesheet or a manifest.
_BLOCK_LINES = 100
_MARKUP_DEPTH = 2  # Markup nests too deeply for every element around a line to be quoted.
_SMALL_FILE_TOKENS = 300
UNIT_TOKENS = 700
_ASKS_FOR_PREAMBLE = lazy_regex(r"(?i)\b(?:import\w*|requires?|includes?|licen[cs]e\w*|copyright|shebang)\b")


def quote_of(index: Index, row: int, numbers: Sequence[int], whole: range, why: str) -> Quote:
    chunk = index.chunk(row)
    # A method's class is named, unless its declaration or its file's name does that.
    is_named = not chunk.scope_line or chunk.kind < Kind.VARIABLE or f"/{chunk.scope}." in f"/{index.file(row).path}"
    return Quote(row, numbers, why, whole, "" if is_named else chunk.scope, chunk.scope_line)


def unit_of(index: Index, row: int) -> range:
    """The rows that are quoted together: all of a definition's, unless its code is long."""
    parts = parts_of(index, row)
    if len(parts) == 1 or index.chunk(row).kind < Kind.VARIABLE:
        return range(row, row + 1)
    lines = index.excerpt(row).lines
    tokens = index.tokens[parts.start : parts.stop].sum() - size_of(lines, folded_docs(index, row)) / CHARS_PER_TOKEN
    return parts if tokens <= UNIT_TOKENS else range(row, row + 1)


def least_chars(index: Index, row: int) -> int:
    """About the least that its `core` can cost, without the work of cutting it."""
    if index.chunk(row).kind < Kind.VARIABLE:  # Much of it may be a licence and imports, or far from its best line.
        return int(index.tokens[row])
    excerpt, folded = index.excerpt(row), folded_docs(index, row)
    return sum(len(text) for number, text in enumerate(excerpt.body, excerpt.chunk.start) if number not in folded)


def core(search: Search, row: int, focus: int, why: str) -> Quote:
    """A chunk, as whole statements under its declaration, less what is seldom wanted. `focus` may be 0."""
    index = search.index
    excerpt = index.excerpt(row)
    _, chunk, lines = excerpt
    own, whole = line_range(index, unit_of(index, row)), whole_range(index, row)
    numbers: Sequence[int] = own
    if chunk.kind is Kind.MODULE and not focus:
        numbers = _without_preamble(search, lines, own)
        whole = range(numbers[0], numbers[-1] + 1) if numbers else range(0)
    elif chunk.kind is Kind.TEXT and size_of(lines, own) > _PLAIN_TEXT_CHARS:
        focus = focus or best_line(lines, own, search.scores.term_weights)
        # A window may begin or end inside a block.
        around = range(max(own.start - _BLOCK_LINES, 1), min(own.stop + _BLOCK_LINES, len(lines) + 1))
        numbers = select_lines(lines, around, around, focus, _PLAIN_TEXT_CHARS, _MARKUP_DEPTH) or [focus]
        whole = range(numbers[0], numbers[-1] + 1)
    elif chunk.kind >= Kind.VARIABLE and (parts := parts_of(index, row)) != unit_of(index, row):
        numbers = select_lines(lines, line_range(index, parts), own, chunk.start, math.inf)
    if chunk.kind >= Kind.VARIABLE:
        folded = folded_docs(index, row)
        numbers = sorted({chunk.line, *(number for number in numbers if number not in folded or focus in folded)})
    return quote_of(index, row, numbers, whole, why)


def wholes(search: Search, row: int, why: str) -> Iterator[Quote]:
    """What a chunk is part of, the smallest first: its definition, and its file if that is small."""
    index, whole = search.index, whole_range(search.index, row)
    path, chunk, lines = index.excerpt(row)
    if chunk.kind >= Kind.VARIABLE:
        folded = folded_docs(index, row)
        yield quote_of(index, row, [number for number in whole if number not in folded], whole, why)
        if folded:
            yield quote_of(index, row, whole, whole, why)
    rows = index.rows_of(path).tolist()
    if index.tokens[rows].sum() <= _SMALL_FILE_TOKENS:
        yield Quote(row, _without_preamble(search, lines, line_range(index, rows)), why)


def fitted(search: Search, quote: Quote, focus: int, allowance: int) -> Quote:
    """The statements of a quote that are nearest to `focus`, or to its best line."""
    _, chunk, lines = search.index.excerpt(quote.row)
    focus = focus or best_line(lines, quote.numbers, search.scores.term_weights)
    span = range(quote.numbers[0], quote.numbers[-1] + 1)
    numbers = select_lines(lines, span, set(quote.numbers), focus, allowance)
    declaration = [chunk.line] if chunk.line in quote.numbers else []
    return quote._replace(numbers=sorted({*declaration, focus, *numbers}), whole=quote.whole or span)


def whole_range(index: Index, row: int) -> range:
    """The definition that a chunk is part of, or else the chunk."""
    is_definition = index.chunk(row).kind >= Kind.VARIABLE
    rows = extent(index, symbol_at(index, row)) if is_definition else []
    return line_range(index, sorted({row, *rows, *(parts_of(index, row) if is_definition else ())}))


def folded_docs(index: Index, row: int) -> range:
    """The lines of a definition's long docstring that come after its first paragraph."""
    parts = parts_of(index, row)
    excerpt = index.excerpt(parts[0])
    tail = docstring_tail(excerpt.lines, line_range(index, parts), excerpt.chunk.line)
    return tail if len(tail) >= _LONG_DOCSTRING else range(0)


def _without_preamble(search: Search, lines: Sequence[str], whole: range) -> Sequence[int]:
    return whole if _ASKS_FOR_PREAMBLE.search(search.question.title) else without_preamble(lines, whole)
