"""How far a change spreads: the definitions that surely lead to it, and the routes whose handlers do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from libucksd.changes.reach import Node, Step, Visit, Walk
from libucksd.graph.links import Link
from libucksd.index.symbols import Symbol
from libucksd.routes.route import Route
from libucksd.routes.table import routes_of
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_MOST_ROUTES = 10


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
    index, table = search.index, routes_of(search.index, search.corpus.tables)
    routes, test_paths = list[Route](), set[str]()

    def onward(visit: Visit) -> Iterator[Step]:
        served = table.served_by(visit.node.symbol)
        routes.extend(served)
        links = []
        for link in (own for own in (*visit.links, *(() if visit.node.depth else extra)) if own.is_sure):
            if is_in_a_test(search, link):
                test_paths.add(link.file.path)
            elif not (served and table.is_registered_at(link.file, link.line)):
                routes.extend(_innermost(table.serving(link.file, link.line)))
                links.append(link)
        # A route says more than the table that registers it.
        yield from (Step(own) for own in walk.referrers(links) if not served or own.kind is Kind.FUNCTION)

    visits = list(walk.outward(dict.fromkeys(seeds, 1), onward))
    allowed = [own for own in dict.fromkeys(routes) if search.corpus.within[index.live[own.file.path]]]
    return Spread(visits, allowed, test_paths, walk.unfollowed)


def _innermost(routes: Sequence[Route]) -> list[Route]:
    """A class serves the actions that it inherits, but those do not run the lines of its own actions."""
    sizes = {route: len(route.handler.lines) for route in routes if route.handler}
    least = min(sizes.values(), default=0)
    return [route for route, size in sizes.items() if size == least]


def is_in_a_test(search: Search, link: Link) -> bool:
    return bool(search.index.role_of[search.index.row_at(link.file.path, link.line)] == Role.TEST)
