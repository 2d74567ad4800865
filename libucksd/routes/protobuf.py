"""The HTTP rules of gRPC services, which gRPC-gateway and its like serve."""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, definition_range, symbols_named
from libucksd.routes.paths import joined, standard
from libucksd.routes.route import Handler, Route, handler_of
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

NAME = "gRPC-gateway"
OPTION = "google.api.http"
_MAX_ADAPTER_LINES = 15
_PART = lazy_regex(r'//.*|\brpc\s+(\w+)|\b(get|post|put|patch|delete)\s*[:=]\s*"(/[^"\n]*)"')
_TEMPLATE = lazy_regex(r"\{([\w.]+)(?:=([^{}]*))?\}")


def routes_in(index: Index, file: File) -> Iterator[Route]:
    text, line, counted, rpc = file.parsed.source().decode(), 1, 0, ""
    for found in _PART.finditer(text) if OPTION in text else ():
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        rpc = found[1] or rpc
        if found[2] and rpc:
            path = joined([standard(_TEMPLATE.sub(_segments, found[3]))])
            yield Route(found[2].upper(), path, file, line, handler_for(index, file, rpc), NAME, written=rpc)


def _segments(found: re.Match[str]) -> str:
    """`{name=shelves/*}` is `shelves/{name}`."""
    name = found[1].rpartition(".")[2]
    return re.sub(r"\*\*?", lambda stars: f"{{{name}{'...' if stars[0] == '**' else ''}}}", found[2] or "*")


def handler_for(index: Index, file: File, rpc: str) -> Handler | None:
    """The one method of that name outside generated code, or of several the one that takes its request."""
    symbols = [own for name in (rpc, rpc[0].lower() + rpc[1:]) for own in symbols_named(index, name)]
    own = [one for one in dict.fromkeys(symbols) if one.kind is Kind.FUNCTION and index.role_of[one.row] == Role.SOURCE]
    own = [one for one in own if one.scope and index.file(one.row).repo == file.repo]
    if len(own) > 1:
        own = [one for one in own if f"{rpc}Request" in index.excerpt(one.row).lines[one.line - 1]]
    if len(own) > 1:
        own = [one for one in own if not _is_an_adapter(index, one)]
    return handler_of(index, own[0]) if len(own) == 1 else None


def _is_an_adapter(index: Index, method: Symbol) -> bool:
    """It only hands the request to a method of the same name, as one for another protocol does."""
    body = index.excerpt(method.row).lines[method.line : definition_range(index, method)[-1]]
    return len(body) <= _MAX_ADAPTER_LINES and any(f".{method.name}(" in line for line in body)
