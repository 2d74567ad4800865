"""The lines that request the routes which a changed line serves."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import filterfalse

from libucksd.base.patterns import lazy_regex
from libucksd.changes.definitions import definition_at
from libucksd.changes.selection.arrivals import Request, Requests
from libucksd.changes.selection.suite import test_files
from libucksd.graph.links import Link
from libucksd.index.index import File, Index, lines_of
from libucksd.routes.callers import callers_of
from libucksd.routes.candidates import files_with
from libucksd.routes.route import ANY, Route
from libucksd.routes.table import RouteTable, routes_if_cheap
from libucksd.routes.urls import Spelled, find, spelled_in
from libucksd.search.intents.changes.spread import innermost, routes_dispatched_by
from libucksd.search.search import Search
from libucksd.source.references.table import Use

_CONSTANT = lazy_regex(r"""\b([A-Za-z_]\w*+) ?:?= ?["']([\w.:-]{1,100})["']""")
_HOST = lazy_regex(
    r"""^[^"'`]*+(?:["']\w*+["'][^"'`]*+)?["'`]https?://(?!localhost|127\.|\$?\{)"""
)  # In its first URL.
_SENDS = lazy_regex(r"(?i)request\(|client\.")


def requests_of(search: Search) -> Requests:
    index, table = search.index, routes_if_cheap(search.index, search.corpus.tables)

    @cache
    def of_route(route: Route) -> list[Request]:
        links = [*filterfalse(_is_only_data, callers_of(index, table, [route])), *_by_name(index, table, route)]
        return [Request(link, route.label) for link in dict.fromkeys(links)]

    def at(path: str, line: int) -> list[Request]:
        symbol = definition_at(index, path, line)
        dispatched = routes_dispatched_by(search, table, symbol) if symbol else []
        routes = dict.fromkeys([*innermost(table.serving(index.files[index.live[path]], line)), *dispatched])
        return [own for route in routes for own in of_route(route)]

    return at


def _is_only_data(link: Link) -> bool:
    """Its URL has another host, as an id or a mock does, or may be another route's and is not seen to be sent."""
    text = lines_of(link.file.parsed.text)[link.line - 1]
    if _HOST.search(text):
        return not _SENDS.search(text)
    spelled = [own for own in spelled_in(link.file) if own.line == link.line]
    return not link.is_sure and bool(spelled) and not any(own.method or own.is_a_name for own in spelled)


def _by_name(index: Index, table: RouteTable, route: Route) -> Iterator[Link]:
    """The lines of tests that have its name in a constant, or after a namespace which the table lacks."""
    if not route.name:
        return
    is_shared = any(own.handler != route.handler for own in table.named(route.name))

    def is_its_name(text: str) -> bool:
        return text == route.name or (text.endswith(f":{route.name}") and not table.named(text))

    for file in (own for own in files_with(index, route.name) if own.path in test_files(index)):
        constants = {name: text for name, text in _CONSTANT.findall(file.parsed.source().decode()) if is_its_name(text)}
        for spelled in _with_constants(file, constants) if constants else spelled_in(file):
            is_its_method = not is_shared or route.method in (spelled.method or route.method, ANY)
            if spelled.is_a_name and is_its_name(spelled.text) and is_its_method:
                yield Link(file, spelled.line, Use.CALL, not is_shared or bool(spelled.method), is_parsed=False)


def _with_constants(file: File, values: Mapping[str, str]) -> Iterator[Spelled]:
    """What it would spell with each constant's value in the place of its name."""
    names = re.compile(rf"(?:(?:self|this)\.|self::|\$)?\b({'|'.join(values)})\b")
    return find(names.sub(lambda found: f"'{values[found[1]]}'", file.parsed.source().decode()))
