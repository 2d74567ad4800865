"""What comes before a handler: the control that is used, the client's functions, the request and its route."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.graph.calls import Calls, How
from libucksd.index.index import File, lines_of
from libucksd.index.symbols import Symbol
from libucksd.routes.route import Route
from libucksd.routes.table import routes_of
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.routes.clients import NO_CLIENT, Places, client_lines, spelling_lines
from libucksd.search.intents.routes.guards import guard_lines
from libucksd.search.intents.routes.lines import labels
from libucksd.search.intents.traces.actions import Action
from libucksd.search.intents.traces.hops import Hop, heading, quoted_line
from libucksd.search.intents.traces.key_lines import PLAIN, body_of, key_lines
from libucksd.search.intents.traces.triggers import Rung, way_up
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.syntax.languages import BY_NAME

_CROSSINGS = (How.REQUESTED, How.LIKELY_REQUESTED, How.HEARD)
_MOST_HOPS, _MOST_TRIED = 3, 10
_MOST_CLIMBED = 3
_CLIENT_SHARE = 0.055  # Of the budget, for the function that the control calls.


class Front(NamedTuple):
    lines: Sequence[str]
    handler: Symbol
    how: How = How.CALLED


def routes_to(search: Search, entry: Symbol, action: Action) -> list[Route]:
    """Of many that share a handler, those that fit the action best. A function in a page does not serve the page."""
    routes = routes_of(search.index, search.corpus.tables).serving(search.index.file(entry.row), entry.line)
    routes = [own for own in routes if own.symbol == entry or (not own.symbol and own.label == entry.name)]
    fits = {own: action.fit(own, entry) for own in routes}
    return [own for own in routes if fits[own] == max(fits.values())]


def front_of(search: Search, calls: Calls, entry: Symbol, action: Action, *, may_move: bool) -> Front:
    """If it may move, an entry point in a client gives way to the handler of what it sends."""
    index = search.index
    if routes := routes_to(search, entry, action):
        return Front([*_clients(search, routes), *_route_lines(search, routes)], entry)
    if not _is_script(index.file(entry.row)):
        return Front([], entry)
    path = _way_across(search, calls, entry, action) if may_move else ()
    rungs = way_up(search, index.file(entry.row), path[0].step.line if path else entry.line)
    if not path:
        return Front(list(_rung_lines(search, rungs[:-1])) if not rungs[0].function else [], entry)
    below = [Rung(index.file(hop.caller.row), hop.step.line, hop.caller) for hop in path[1:]]
    rungs = [*rungs, *below]
    for at, hop in enumerate(path[:-1], len(rungs) - len(path)):
        rungs[at] = rungs[at]._replace(is_sure=hop.step.how is not How.GUESSED)
    last = path[-1].step
    return Front(
        [*_rung_lines(search, rungs), *_route_lines(search, routes_to(search, last.callee, action))],
        last.callee,
        last.how,
    )


def _is_script(file: File) -> bool:
    return BY_NAME[file.language].kin == BY_NAME["javascript"].kin


def _way_across(search: Search, calls: Calls, entry: Symbol, action: Action) -> Sequence[Hop]:
    """The nearest request or event that it sends, unless that only reads and something else writes."""
    waiting: list[tuple[Symbol, tuple[Hop, ...]]] = [(entry, ())]
    found = list[tuple[Hop, ...]]()
    for symbol, path in (own for _, own in zip(range(_MOST_TRIED), waiting, strict=False)):
        for step in calls.of(symbol):
            longer = (*path, Hop(symbol, step))
            if step.how in _CROSSINGS:
                found.append(longer)
            elif len(longer) < _MOST_HOPS and step.how is not How.PASSED:
                waiting.append((step.callee, longer))

    def only_reads(path: Sequence[Hop]) -> bool:
        return {own.method for own in routes_to(search, path[-1].step.callee, action)} == {"GET"}

    return min(found, key=only_reads, default=())


def _clients(search: Search, routes: Sequence[Route]) -> Iterator[str]:
    """The way from a control if one is found, and the other lines that spell the route."""
    links = spelling_lines(search, routes_of(search.index, search.corpus.tables), routes)
    links = [own for own in links if not is_in_a_test(search, own)]
    scripts = [own for own in links if _is_script(own.file)][:_MOST_CLIMBED]
    ways = {own: way_up(search, own.file, own.line) for own in scripts}
    best = min(
        (own for own in ways if ways[own][-1].function), key=lambda own: bool(ways[own][0].function), default=None
    )
    if not best:
        yield from [f"Requested {own}" for own in client_lines(search, links, 2, Places())] or [NO_CLIENT]
        return
    yield from _rung_lines(search, ways[best])
    others = [own for own in links if own != best and own.is_sure]
    yield from (f"Also requested {own}" for own in client_lines(search, others, 1, Places()))
    if not best.is_sure:
        yield f"{best.file.path.rpartition('/')[2]}:{best.line} possibly requests:"


def _rung_lines(search: Search, rungs: Sequence[Rung]) -> Iterator[str]:
    """The functions beside the control are given in brief, for what follows the reply. Those below pass the call on."""
    index, room = search.index, _CLIENT_SHARE * CHARS_PER_TOKEN * search.max_tokens
    doubt = ""
    for file, line, function, is_sure in rungs:
        quoted = quoted_line(index, index.row_at(file.path, line), line)
        body = body_of(index, function) if function else []
        if not function:
            yield f"Set off by {file.path}:{line} `{quoted}`"
        elif file is rungs[0].file and any(line in own.lines for own in body):
            yield heading(index, function, doubt)
            yield from key_lines(body, {line}, room, PLAIN).lines
        else:
            yield f"{function.short_name}{doubt} {file.path}:{line} `{quoted}`"
        doubt = "" if is_sure else " (possibly)"


def _route_lines(search: Search, routes: Sequence[Route]) -> Iterator[str]:
    if not routes:
        return
    first, names = routes[0], labels(routes)
    yield f"{'; '.join(names[:2])}{'; …' if names[2:] else ''} {first.file.path}:{first.line}"
    yield from guard_lines(search, first)
    if "(" in first.written and "as_view(" not in first.written:
        yield f"Registered as: {lines_of(first.file.parsed.text)[first.line - 1].strip()[:200]}"
