"""The definitions that are named as changed or reached. What is local to a function counts as the function."""

from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, symbol_at, symbols_at, symbols_in
from libucksd.source.chunk import Kind

_BLANK = "_"  # Go gives this name to what is only there for its effect, such as a suite of tests.


def definition_at(index: Index, path: str, line: int) -> Symbol | None:
    if not index.files[index.live[path]].parsed.chunks:
        return None
    row = index.row_at(path, line)
    kind = index.chunk(row).kind
    if index.chunk(row).name == _BLANK:
        return None
    if kind is not Kind.FUNCTION and (around := [own for own in symbols_at(index, row) if own.line <= line <= own.end]):
        return next((own for own in around if own.kind is Kind.FUNCTION), around[-1])
    return symbol_at(index, row) if kind >= Kind.VARIABLE else None


def definitions_in(index: Index, path: str) -> dict[str, Symbol]:
    """By qualified name. The first of overloads stands for them all."""
    found: dict[str, Symbol] = {}
    closed = {_BLANK}
    for symbol in symbols_in(index, path) if path in index.live else ():
        if symbol.scope not in closed and symbol.name != _BLANK:
            found.setdefault(symbol.qualified_name, symbol)
        if symbol.kind is Kind.FUNCTION or symbol.scope in closed:
            closed.add(symbol.qualified_name)
    return found


def short_name(qualified_name: str) -> str:
    return ".".join(qualified_name.split(".")[-2:])
