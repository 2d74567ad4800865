"""Looks up definitions by name, and text as it is written."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.index.postings import Ints
from libucksd.source.chunk import Chunk, Kind, Member
from libucksd.source.names import last_part, name_parts, qualified
from libucksd.source.terms import count_terms, defines

_INDENT = lazy_regex(r"\s*")
_CLOSES = lazy_regex(r"[\s)\]};,]*|\s*end\s*")


class Symbol(NamedTuple):
    """A definition. One that is too small to be a chunk lies inside its `row`."""

    row: int
    line: int
    name: str
    scope: str
    kind: Kind
    end: int = 0  # Its last line, if it is no chunk.

    @property
    def qualified_name(self) -> str:
        return qualified(self.scope, self.name)

    @property
    def short_name(self) -> str:
        return qualified(last_part(self.scope), self.name)


def symbol_at(index: Index, row: int) -> Symbol:
    """The definition that a chunk is part of."""
    chunk = index.chunk(row)
    first = index.row_at(index.file(row).path, chunk.line) if 0 < chunk.line < chunk.start else row
    return Symbol(first, chunk.line, chunk.name, chunk.scope, chunk.kind)


def symbol_around(index: Index, path: str, line: int) -> Symbol:
    """The outermost function that a line is in, or else its chunk's definition, which may have no name."""
    row = index.row_at(path, line)
    own = symbol_at(index, row)
    functions = [one for one in symbols_at(index, row) if one.kind is Kind.FUNCTION and one.line <= line <= one.end]
    return min(functions, key=lambda one: one.line) if functions and own.kind is not Kind.FUNCTION else own


def symbols_named(index: Index, name: str) -> list[Symbol]:
    rows = index.find([defines(name)]).rows
    if not len(rows):
        return []
    return [own for row in rows[np.lexsort(index.tie_breakers(rows))].tolist() for own in _in_row(index, row, name)]


def find_symbols(index: Index, written: str) -> list[Symbol]:
    """The definitions of a name such as `send`, `Session.send` or `sessions::Session`, the likeliest first."""
    *owners, name = name_parts(written) or [""]
    symbols = symbols_named(index, name)
    if owners:
        in_scope = [symbol for symbol in symbols if symbol.scope.split(".")[-len(owners) :] == owners]
        # Otherwise the owners may be packages and modules, which show in the path.
        symbols = in_scope or [symbol for symbol in symbols if _is_under(index, symbol, owners[-1])]
    return sorted(symbols, key=lambda symbol: (index.role_of[symbol.row], symbol.kind is Kind.VARIABLE))


def symbols_in(index: Index, path: str) -> Iterator[Symbol]:
    for row in index.rows_of(path).tolist():
        yield from symbols_at(index, row)


def symbols_at(index: Index, row: int) -> Iterator[Symbol]:
    """The definitions that a chunk declares."""
    chunk = index.chunk(row)
    if chunk.kind >= Kind.VARIABLE and chunk.start <= chunk.line <= chunk.end:
        yield symbol_at(index, row)
    yield from (_member_symbol(row, chunk, member) for member in chunk.members)


def _in_row(index: Index, row: int, name: str) -> Iterator[Symbol]:
    chunk = index.chunk(row)
    if chunk.name == name and chunk.start <= chunk.line <= chunk.end:
        yield symbol_at(index, row)
    yield from (_member_symbol(row, chunk, member) for member in chunk.members if member.name == name)


def _member_symbol(row: int, chunk: Chunk, member: Member) -> Symbol:
    scope = chunk.qualified_name if member.scope is None else member.scope
    return Symbol(row, member.line, member.name, scope, member.kind, member.end)


def _is_under(index: Index, symbol: Symbol, owner: str) -> bool:
    folders = posixpath.splitext(index.file(symbol.row).relative)[0].replace("-", "_").split("/")
    return last_part(symbol.scope) == owner or (owner in folders and (not symbol.scope or owner.islower()))


def extent(index: Index, symbol: Symbol) -> list[int]:
    """The rows of a definition, with those of the definitions inside it."""
    rows = [symbol.row]
    if not symbol.end:
        inner = symbol.qualified_name + "."
        for row in range(symbol.row + 1, int(index.first_rows[index.file_of[symbol.row] + 1])):
            chunk = index.chunk(row)
            if chunk.line != symbol.line and not (chunk.scope_line and f"{chunk.scope}.".startswith(inner)):
                break
            rows.append(row)
    return rows


def definition_range(index: Index, symbol: Symbol) -> range:
    if not symbol.end:
        return own_lines(index, extent(index, symbol))
    return range(symbol.line, symbol.end + 1)


def parts_of(index: Index, row: int) -> range:
    """The rows that a chunk's definition was cut into for its length. A type's methods are not among them."""
    file = index.file_of.item(row)
    chunks, offset = index.files[file].parsed.chunks, index.first_rows.item(file)
    first = last = row - offset
    if line := chunks[first].line:
        while first > 0 and chunks[first - 1].line == line:
            first -= 1
        while last + 1 < len(chunks) and chunks[last + 1].line == line:
            last += 1
    return range(offset + first, offset + last + 1)


def line_range(index: Index, rows: Sequence[int]) -> range:
    return range(index.chunk(rows[0]).start, index.chunk(rows[-1]).end + 1)


def own_lines(index: Index, rows: Sequence[int]) -> range:
    """A definition's. The last chunk in a block also holds the line that closes the block, which is left out."""
    (_, chunk, lines), numbers = index.excerpt(rows[0]), line_range(index, rows)
    if chunk.kind < Kind.VARIABLE:
        return numbers
    indent, last = _INDENT.match(lines[chunk.line - 1]), numbers[-1]
    assert indent
    while last > numbers.start and not lines[last - 1].startswith(indent[0]) and _CLOSES.fullmatch(lines[last - 1]):
        last -= 1
    return range(numbers.start, last + 1)


def rows_that_may_hold(index: Index, text: str) -> Ints:
    """Those with all of its words. The index knows only stems, so their text has the last word."""
    terms = list(count_terms(text))
    if not terms:
        return np.flatnonzero(index.alive)
    rows, counts = np.unique(index.find(terms).rows, return_counts=True)
    return np.asarray(rows[counts == len(terms)])
