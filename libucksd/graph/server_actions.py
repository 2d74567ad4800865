"""React's server actions: what a `"use server"` module exports. A client calls one as if it were a function."""

import re

from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, rows_that_may_hold, symbols_in
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_DIRECTIVE = re.compile(rb"""(?m)^["']use server["']""")
_HEAD_BYTES = 2000  # Only comments may come before it.


def is_a_server_action(index: Index, symbol: Symbol) -> bool:
    text = index.file(symbol.row).parsed.text
    if symbol.scope or symbol.kind is Kind.TYPE or not _DIRECTIVE.search(text, 0, _HEAD_BYTES):
        return False
    return lines_of(text)[symbol.line - 1].startswith("export ")


def server_actions(index: Index) -> list[Symbol]:
    rows = rows_that_may_hold(index, "use server")
    files = dict.fromkeys(index.file(row) for row in rows[index.role_of[rows] == Role.SOURCE].tolist())
    modules = [own for own in files if _DIRECTIVE.search(own.parsed.text, 0, _HEAD_BYTES)]
    return [own for file in modules for own in symbols_in(index, file.path) if is_a_server_action(index, own)]
