"""Routes as lines of a reply, and what a reply must say of how far they were looked for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from libucks_client.words import counted
from libucksd.index.index import Index, lines_of
from libucksd.routes import openapi
from libucksd.routes.paths import HOLE, segments_of
from libucksd.routes.route import Handler, Route
from libucksd.routes.table import RouteTable
from libucksd.search.intents.findings import Lead, Span
from libucksd.source.chunk import Kind
from libucksd.source.syntax.comments import is_comment

_MOST_PREFIXES = 30
_MAX_WRITTEN = 60


def handler_name(route: Route) -> str:
    """Empty if the place says it all."""
    if route.symbol and route.action and route.symbol.kind is Kind.TYPE:
        return f"{route.symbol.short_name}.{route.action} (inherited)"
    if route.symbol:
        return "" if route.symbol.name == route.method else route.symbol.short_name
    return "" if route.handler else f"({route.written[:_MAX_WRITTEN]})" if route.written else ""


def handler_span(index: Index, own: Handler) -> Span:
    """Without the comment above it, which is often a whole API description."""
    focus, text = own.symbol.line if own.symbol else own.lines.start, lines_of(own.file.parsed.text)
    comments = [line for line in range(own.lines.start, focus) if is_comment(text[line - 1].replace("#[", "["))]
    is_all_above = comments == list(range(own.lines.start, own.lines.start + len(comments)))
    lines = own.lines[len(comments) :] if is_all_above else own.lines
    return Span(own.symbol.row if own.symbol else index.row_at(own.file.path, focus), focus, "handler", lines)


def handler_lead(index: Index, own: Handler, title: str) -> Lead:
    return Lead(handler_span(index, own).row, own.lines, own.symbol.short_name if own.symbol else "", title)


def labels(routes: Iterable[Route]) -> list[str]:
    """One for each path, with all of its methods."""
    methods: dict[str, dict[str, None]] = {}
    for route in routes:
        methods.setdefault(route.path, {})[route.method] = None
    return [f"{','.join(own)} {path}" for path, own in methods.items()]


def one_line(route: Route) -> str:
    return " ".join(filter(None, (route.label, handler_name(route), f"{route.file.path}:{route.line}")))


def by_file(routes: Sequence[Route]) -> Iterator[str]:
    """Each with its handler and the line that registers it."""
    files = [(path, list(_merged(own))) for path, own in groupby(routes, lambda route: route.file.path)]
    for path, rows in files:
        if len(rows) == 1:
            yield from (f"{text} {path}:{line}" for line, text in rows)
    for path, rows in files:
        if len(rows) > 1:
            yield f"{path}:"
            yield from (f" {line} {text}" for line, text in rows)


def _merged(routes: Iterable[Route]) -> Iterator[tuple[int, str]]:
    groups: dict[tuple[str, str], list[Route]] = {}
    for route in routes:
        groups.setdefault((route.path, handler_name(route)), []).append(route)
    for (_, name), own in groups.items():
        yield own[0].line, f"{labels(own)[0]} {name}".rstrip()


def prefix_counts(routes: Sequence[Route]) -> str:
    """A prefix with most of the routes is split into those below it."""
    counts = Counter(_prefix(route, 1) for route in routes)
    for depth in (2, 3, 4):
        large = {prefix for prefix, count in counts.items() if count > len(routes) / 4}
        counts = Counter({prefix: count for prefix, count in counts.items() if prefix not in large})
        counts.update(_prefix(route, depth) for route in routes if _prefix(route, depth - 1) in large)
    shown = counts.most_common(_MOST_PREFIXES)
    rest = len(routes) - sum(count for _, count in shown)
    return ", ".join([*(f"{prefix} {count}" for prefix, count in shown), *([f"others {rest}"] if rest else [])])


def _prefix(route: Route, depth: int) -> str:
    is_open = route.path.startswith(HOLE)
    return "/" * (not is_open) + "/".join(segments_of(route.path)[: depth + is_open])


def looked_at(table: RouteTable) -> str:
    if not table.frameworks:
        return "no web framework that libucks knows is in use, so routes that are matched by hand are not seen"
    return f"looked at the {counted(len(table.routes), 'route')} found for {', '.join(table.frameworks)}"


def caveats(table: RouteTable, shown: Sequence[Route]) -> Iterator[str]:
    if any(route.framework == openapi.NAME for route in shown):
        yield "an OpenAPI document's route is matched to its handler by name"
    if any(HOLE in route.path for route in shown):
        yield f"{HOLE} is a part of a path that could not be worked out"
    if table.unread:
        yield f"{counted(table.unread, 'file')} that may hold routes not read"
    if table.is_cut_short:
        yield "the code that registers routes was too much to follow to its end"
