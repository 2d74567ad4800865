"""Routes in a trace: one may be where it starts or ends, and a request is a step from a client to a handler."""

from collections.abc import Iterator
from functools import partial

from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import Calls, How, Step
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol
from libucksd.routes.callers import requests_in
from libucksd.routes.paths import of_url, standard
from libucksd.routes.protobuf import handler_for
from libucksd.routes.route import Route
from libucksd.routes.rpc_calls import rpc_calls
from libucksd.routes.table import routes_of
from libucksd.routes.urls import find, spelled_in
from libucksd.search.intents.routes.unread import below_a_mount, falls_under
from libucksd.search.intents.routes.wordings import Request
from libucksd.search.search import Search
from libucksd.source.chunk import Kind

_LEADS_AWAY = lazy_regex(r"(?i)redirect|\bto_route\(|\bhref\b")


def calls_of(search: Search) -> Calls:
    return Calls(search.index, search.graph, partial(_requests, search))


def handler_of(index: Index, route: Route) -> Symbol | None:
    """One with no name goes by its route."""
    if not route.handler or route.handler.symbol:
        return route.symbol
    file, lines, _ = route.handler
    return Symbol(index.row_at(file.path, lines.start), lines.start, route.label, "", Kind.FUNCTION, lines[-1])


def handlers_for(search: Search, request: str) -> list[Symbol]:
    method, _, path = request.rpartition(" ")
    asked = Request(method.upper() or None, standard(of_url(path)))
    table = routes_of(search.index, search.corpus.tables)
    routes = [route for _, route in table.best(asked.method, asked.path)]
    if routes and falls_under(asked, routes) and below_a_mount(search, table, asked, routes):
        return []  # The mount's handler only passes the request on.
    return list(dict.fromkeys(filter(None, (handler_of(search.index, route) for route in routes))))


def _requests(search: Search, file: File, lines: range) -> Iterator[Step]:
    """Only those that name a method. A link or a redirect does not run its handler."""
    for line, proto, rpc in rpc_calls(search.index, file, lines):
        if (served := handler_for(search.index, proto, rpc)) and served.symbol:
            yield Step(line, served.symbol, How.REQUESTED)
    text = lines_of(file.parsed.text)
    if not any(find("\n".join(text[lines.start - 1 : lines.stop - 1]))):  # It spares reading all of a long file.
        return
    spelled = [own for own in spelled_in(file) if own.method and own.line in lines]
    sending = {own.line for own in spelled if own.method != "GET" or not _LEADS_AWAY.search(text[own.line - 1])}
    if sending:
        for line, route, is_sure in requests_in(routes_of(search.index, search.corpus.tables), file, lines):
            if line in sending and not route.is_a_page and (handler := handler_of(search.index, route)):
                yield Step(line, handler, How.REQUESTED if is_sure else How.LIKELY_REQUESTED)
