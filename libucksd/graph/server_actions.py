"""React's server actions: what a `"use server"` module exports. A client calls one as if it were a function."""

from collections.abc import Collection, Iterator
from weakref import WeakKeyDictionary

from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol, rows_that_may_hold, symbols_in
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_ENDINGS = (".js", ".jsx", ".ts", ".tsx")
_KNOWN = WeakKeyDictionary[Index, Collection[Symbol]]()


def server_actions(index: Index) -> Collection[Symbol]:
    """Kept for as long as the index stands."""
    if index not in _KNOWN:
        _KNOWN[index] = dict.fromkeys(_exported(index))
    return _KNOWN[index]


def is_a_server_action(index: Index, symbol: Symbol) -> bool:
    return index.file(symbol.row).path.endswith(_ENDINGS) and symbol in server_actions(index)


def has_directive(file: File, directive: str) -> bool:
    """Such as `use client`. Only comments may come before one."""
    if not file.path.endswith(_ENDINGS) or not file.parsed.chunks:
        return False
    head = lines_of(file.parsed.text)[: file.parsed.chunks[:2][-1].end]
    return any(line.startswith((f'"{directive}"', f"'{directive}'")) for line in head)


def _exported(index: Index) -> Iterator[Symbol]:
    rows = rows_that_may_hold(index, "use server")
    rows = rows[index.role_of[rows] == Role.SOURCE]
    for file in dict.fromkeys(index.file(row) for row in rows.tolist()):
        if has_directive(file, "use server"):
            lines = lines_of(file.parsed.text)
            symbols = (own for own in symbols_in(index, file.path) if not own.scope and own.kind is not Kind.TYPE)
            yield from (own for own in symbols if lines[own.line - 1].startswith("export "))
