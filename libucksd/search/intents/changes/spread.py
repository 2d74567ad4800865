"""How far a change spreads: the definitions that surely lead to it, and the routes whose handlers do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from libucksd.changes.definitions import definitions_in
from libucksd.changes.reach import Node, Step, Visit, Walk
from libucksd.graph.links import Link
from libucksd.graph.users import Wanted
from libucksd.index.symbols import Symbol
from libucksd.routes.route import Route
from libucksd.routes.table import RouteTable, routes_if_cheap
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_MOST_ROUTES, _REGISTRATION_LINES = 10, 3
_BEFORE_EVERY_ACTION = ("dispatch", "setup", "initial")  # Methods of a class-based view.


class Spread(NamedTuple):
    visits: Sequence[Visit]
    routes: Sequence[Route]  # The nearest first.
    test_paths: set[str]
    unfollowed: Sequence[Node]

    def route_lines(self) -> list[str]:
        labels = list(dict.fromkeys(route.label for route in self.routes))
        more = f" and {len(labels) - _MOST_ROUTES:,} more" if labels[_MOST_ROUTES:] else ""
        return [f"Routes found to lead there: {', '.join(labels[:_MOST_ROUTES])}{more}"] if labels else []


def spread_of(search: Search, walk: Walk, seeds: Iterable[Symbol], extra: Sequence[Link] = ()) -> Spread:
    """`extra` are lines that depend on the seeds without using them."""
    index, table = search.index, routes_if_cheap(search.index, search.corpus.tables)
    routes, test_paths, only_tests = list[Route](), set[str](), set[str]()

    def onward(visit: Visit) -> Iterator[Step]:
        served = table.served_by(visit.node.symbol)
        routes.extend([*served, *routes_dispatched_by(search, table, visit.node.symbol)])
        links = []
        for link in (own for own in (*visit.links, *(() if visit.node.depth else extra)) if own.is_sure):
            if is_in_a_test(search, link):
                test_paths.add(link.file.path)
                if index.roles.item(index.live[link.file.path]) == Role.TEST:
                    only_tests.add(link.file.path)
            elif not (served and table.is_registered_at(link.file, link.line)):
                routes.extend(innermost(table.serving(link.file, link.line)))
                links.append(link)
        # A route says more than the table that registers it.
        yield from (Step(own) for own in walk.referrers(links) if not served or own.kind is Kind.FUNCTION)

    # Further out only sure lines count, and one of them is enough for a file of tests.
    further = search.graph.narrowed(Wanted.IN_TESTS, skipped=only_tests)
    visits = list(walk.outward(dict.fromkeys(seeds, 1), onward, further=further))
    allowed = [own for own in dict.fromkeys(routes) if search.corpus.within[index.live[own.file.path]]]
    return Spread(visits, allowed, test_paths, walk.unfollowed)


def routes_dispatched_by(search: Search, table: RouteTable, symbol: Symbol) -> list[Route]:
    """Those that are registered with its class, if it runs before any action. The actions may be inherited."""
    if symbol.name not in _BEFORE_EVERY_ACTION or not table.routes:
        return []
    view = definitions_in(search.index, search.index.file(symbol.row).path).get(symbol.scope)
    targets = search.graph.targets([view]) if view else []
    places = {(link.file.path, link.line) for own in targets for link in search.graph.users(own) if link.is_sure}
    # A registration that is wrapped has its path first, and its view on a line below.
    return [
        route
        for route in table.routes
        if view
        and view.name in route.written
        and any((route.file.path, route.line + below) in places for below in range(_REGISTRATION_LINES))
    ]


def innermost(routes: Sequence[Route]) -> list[Route]:
    """A class serves the actions that it inherits, but those do not run the lines of its own actions."""
    sizes = {route: len(route.handler.lines) for route in routes if route.handler}
    least = min(sizes.values(), default=0)
    return [route for route, size in sizes.items() if size == least]


def is_in_a_test(search: Search, link: Link) -> bool:
    return search.index.role_at(link.file.path, link.line) is Role.TEST
