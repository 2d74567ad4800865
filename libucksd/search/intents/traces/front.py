"""What comes before a handler: the control that is used, the client's functions, the request and its route."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.graph.calls import Calls, How
from libucksd.graph.links import Link
from libucksd.graph.server_actions import is_a_server_action
from libucksd.index.index import File, lines_of
from libucksd.index.symbols import Symbol
from libucksd.routes.route import Route
from libucksd.routes.table import routes_of
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.routes.clients import requester_lines, spelling_lines
from libucksd.search.intents.routes.guards import guard_lines
from libucksd.search.intents.routes.lines import labels
from libucksd.search.intents.traces.actions import Action
from libucksd.search.intents.traces.controls import Rung, way_to
from libucksd.search.intents.traces.hops import Hop, heading, quoted_line
from libucksd.search.intents.traces.key_lines import PLAIN, body_of, key_lines
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.references.table import Use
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
    path = _way_across(search, calls, entry, action) if may_move and not is_a_server_action(index, entry) else ()
    if not path:
        rungs = way_to(search, Link(index.file(entry.row), entry.line, Use.CALL, True))
        return Front(list(_rung_lines(search, rungs[:-1])) if rungs[0].is_a_control else [], entry)
    links = [Link(index.file(caller.row), step.line, Use.CALL, step.how is not How.GUESSED) for caller, step in path]
    rungs = [
        *way_to(search, links[0]),
        *(Rung(link, hop.caller) for link, hop in zip(links[1:], path[1:], strict=True)),
    ]
    _, handler, how = path[-1].step
    return Front([*_rung_lines(search, rungs), *_route_lines(search, routes_to(search, handler, action))], handler, how)


def _is_script(file: File) -> bool:
    return BY_NAME[file.language].kin == BY_NAME["javascript"].kin


def _way_across(search: Search, calls: Calls, entry: Symbol, action: Action) -> Sequence[Hop]:
    """The nearest request or event that it sends, unless that only reads and something else writes."""
    waiting: list[tuple[Symbol, tuple[Hop, ...]]] = [(entry, ())]
    found = list[tuple[Hop, ...]]()
    for symbol, path in (own for _, own in zip(range(_MOST_TRIED), waiting, strict=False)):
        for step in calls.of(symbol):
            longer = (*path, Hop(symbol, step))
            if step.how in _CROSSINGS or is_a_server_action(search.index, step.callee):
                found.append(longer)
            elif len(longer) < _MOST_HOPS and step.how is not How.PASSED:
                waiting.append((step.callee, longer))

    def only_reads(path: Sequence[Hop]) -> bool:
        return {own.method for own in routes_to(search, path[-1].step.callee, action)} == {"GET"}

    return min(found, key=only_reads, default=())


def _clients(search: Search, routes: Sequence[Route]) -> Iterator[str]:
    """The way from a control if one is found, and the other lines that spell the route."""
    table = routes_of(search.index, search.corpus.tables)
    links = [own for own in spelling_lines(search, table, routes) if not is_in_a_test(search, own)]
    ways = (way_to(search, own) for own in links[:_MOST_CLIMBED] if _is_script(own.file))
    way = next((own for own in ways if own[0].is_a_control), None)
    if not way:
        yield from requester_lines(search, table, routes, links, 1 if links[2:] else 2)
        return
    request = way[-1].link
    if others := [f"{own.file.path}:{own.line}" for own in links if own != request and own.is_sure]:
        yield f"Other clients: {', '.join(others[:2])}{', …' if others[2:] else ''}"
    yield from _rung_lines(search, way)
    if not request.is_sure:
        yield "That possibly requests:"


def _rung_lines(search: Search, rungs: Sequence[Rung]) -> Iterator[str]:
    """The functions beside the control are given in brief, for what follows the reply. Those below pass the call on."""
    index, room = search.index, _CLIENT_SHARE * CHARS_PER_TOKEN * search.max_tokens
    doubt = ""
    for link, function, is_a_control in rungs:
        where = f"{link.file.path}:{link.line}"
        quoted = quoted_line(index, index.row_at(link.file.path, link.line), link.line)
        body = body_of(index, function) if function and link.file is rungs[0].link.file else []
        if is_a_control:
            yield f"Set off by {where} `{quoted}`"
        elif function and any(link.line in own.lines for own in body):
            yield heading(index, function, doubt)
            yield from key_lines(body, {link.line}, room, PLAIN).lines
        else:
            yield f"{function.short_name if function else ''}{doubt} {where} `{quoted}`".lstrip()
        doubt = "" if link.is_sure else " (possibly)"


def _route_lines(search: Search, routes: Sequence[Route]) -> Iterator[str]:
    if not routes:
        return
    first, names = routes[0], labels(routes)
    yield f"{'; '.join(names[:2])}{'; …' if names[2:] else ''} {first.file.path}:{first.line}"
    yield from guard_lines(search, first)
    if "(" in first.written and "as_view(" not in first.written:
        yield f"Registered as: {lines_of(first.file.parsed.text)[first.line - 1].strip()[:200]}"
