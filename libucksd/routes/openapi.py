"""The operations of OpenAPI documents. They stand in for the routes of a generated or unknown router."""

from collections.abc import Iterator, Sequence

from libucksd.base.cache import SizedCache
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import symbols_named
from libucksd.routes.candidates import files_with
from libucksd.routes.paths import MAX_CHARS, joined, of_url, standard
from libucksd.routes.route import METHODS, Handler, Route, handler_of
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.terms import split

NAME = "OpenAPI"
# In YAML, or in JSON with a key on each line. A parser would give no line numbers.
_ENTRY = lazy_regex(r"""( *+(?:- )?+)["']?+([^\s"']+?)["']?: *+["']?+([^\s"',]*+)""")
_NOT_SERVED = (Role.TEST, Role.EXAMPLE)
_KNOWN = SizedCache[str, Sequence[tuple[str, str, int, str]]](100)


def operations(index: Index) -> Iterator[Route]:
    """Without their handlers. Each is `written` as its `operationId`."""
    for file in sorted(files_with(index, "operationId"), key=lambda own: own.path):
        if file.path.endswith((".json", ".yaml", ".yml")) and index.roles[index.live[file.path]] not in _NOT_SERVED:
            if (known := _KNOWN.get(file.key)) is None:
                known = _KNOWN.put(file.key, list(_operations_in(file)))
            yield from (Route(method, path, file, line, None, NAME, written=name) for method, path, line, name in known)


def _operations_in(file: File) -> Iterator[tuple[str, str, int, str]]:
    bases, found = list[str](), dict[tuple[str, str], tuple[int, str]]()
    for line, keys, value in _entries(lines_of(file.parsed.text)):
        match keys:
            case ["basePath"] | ["servers", "url"]:
                bases.append(of_url(value))
            case ["paths", path, method] if method.upper() in METHODS:
                found[path, method] = line, ""
            case ["paths", path, method, "operationId"] if (path, method) in found:
                found[path, method] = line, value
    for (path, method), (line, name) in found.items():
        yield method.upper(), standard(joined([*bases[:1], path])), line, name


def _entries(lines: Sequence[str]) -> Iterator[tuple[int, list[str], str]]:
    """Each line's number, the keys that lead to it, and its value."""
    around: list[tuple[int, str]] = []
    for number, text in enumerate(lines, 1):
        if entry := _ENTRY.match(text[:MAX_CHARS]):
            while around and around[-1][0] >= len(entry[1]):
                around.pop()
            around.append((len(entry[1]), entry[2]))
            yield number, [key for _, key in around], entry[3]


def handler_for(index: Index, operation: Route) -> Handler | None:
    """The one function outside generated code that is named after it."""
    words = split(operation.written.rpartition(".")[2])
    for own in ([*words, "handler"], ["handle", *words], words) if words else ():
        pascal = "".join(map(str.title, own))
        names = {pascal, own[0] + pascal[len(own[0]) :], "_".join(own)}
        symbols = [symbol for name in names for symbol in symbols_named(index, name)]
        symbols = [one for one in symbols if one.kind is Kind.FUNCTION and index.role_of[one.row] == Role.SOURCE]
        if symbols := [one for one in symbols if index.file(one.row).repo == operation.file.repo]:
            return handler_of(index, symbols[0]) if len(symbols) == 1 else None
    return None
