"""All the routes of an index. They are worked out when first asked for, and kept for as long as it stands."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

from libucksd.graph.tables import Tables
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol
from libucksd.routes import openapi
from libucksd.routes.paths import Fit, fit, fixed_segments, is_under, segments_of
from libucksd.routes.route import ANY, Route
from libucksd.source.files.roles import Role

K = TypeVar("K")
_MANY_FILES = 20_000
_ASIDE = (Role.TEST, Role.EXAMPLE)
_KNOWN: WeakKeyDictionary[Index, dict[bool, "RouteTable"]] = WeakKeyDictionary()


class RouteTable:
    """It holds no reference to its index, which would keep that alive."""

    def __init__(
        self,
        routes: Iterable[Route],
        frameworks: Sequence[str],
        unread: int,
        is_cut_short: bool,
        mounts: Collection[tuple[str, int]] = (),
    ) -> None:
        distinct = {own._replace(middleware=()): own for own in routes}
        self.routes = sorted(distinct.values(), key=lambda own: (own.file.path, own.line))
        self.frameworks = frameworks  # Those of its routes, or if it has none, those that are in use.
        self.unread = unread  # The files that may hold routes and were not read.
        self.is_cut_short = is_cut_short
        self.mounts = mounts  # The paths and lines that give a router its prefix, which are no requests.

    def served_by(self, symbol: Symbol) -> list[Route]:
        return self._by_symbol.get((symbol.row, symbol.line), [])

    def serving(self, file: File, line: int) -> list[Route]:
        """Those whose handlers hold a line, even a handler with no name."""
        return [own for own in self._by_file.get(file.path, ()) if own.handler and line in own.handler.lines]

    def named(self, name: str) -> list[Route]:
        return self._by_name.get(name, [])

    def has_prefix(self, prefix: str) -> bool:
        return any(is_under(own.path, prefix) for own in self.routes)

    def is_registered_at(self, file: File, line: int) -> bool:
        return (file.path, line) in self._lines

    def fitting(self, path: str, *, may_lack_prefix: bool = False) -> list[tuple[Fit, Route]]:
        """Those that a request for the path could reach with some method, the best first."""
        words = {segment.lower().partition("{")[0] for segment in segments_of(path)}
        near = (route for word in (*sorted(words - {""}), "") for route in self._by_segment.get(word, ()))
        fits = [(found, own) for own in near if (found := fit(own.path, path, may_lack_prefix=may_lack_prefix))]
        return sorted(fits, key=lambda own: own[0], reverse=True)

    def best(self, method: str | None, path: str, *, may_lack_prefix: bool = False) -> list[tuple[Fit, Route]]:
        """Those that fit best and take the method. One that names it comes before one that takes any."""
        fits = self.fitting(path, may_lack_prefix=may_lack_prefix)
        wanted = (method, ANY, "GET" if method == "HEAD" else ANY)
        fits = [own for own in fits if not method or own[1].method in wanted]
        top = [own for own in fits if own[0] == fits[0][0]]
        return [own for own in top if own[1].method == method] or top

    @cached_property
    def _lines(self) -> set[tuple[str, int]]:
        return {(own.file.path, own.line) for own in self.routes}

    @cached_property
    def _by_symbol(self) -> dict[tuple[int, int], list[Route]]:
        return _grouped(((own.symbol.row, own.symbol.line), own) for own in self.routes if own.symbol)

    @cached_property
    def _by_file(self) -> dict[str, list[Route]]:
        return _grouped((own.handler.file.path, own) for own in self.routes if own.handler)

    @cached_property
    def _by_name(self) -> dict[str, list[Route]]:
        return _grouped((own.name, own) for own in self.routes if own.name)

    @cached_property
    def _by_segment(self) -> dict[str, list[Route]]:
        """By the last that is spelled out, which every path that fits has too."""
        return _grouped(("".join(fixed_segments(own.path)[-1:]).lower(), own) for own in self.routes)


def routes_of(index: Index, tables: Tables, *, aside: bool = False) -> RouteTable:
    """Those that the repo serves, or else those that its tests and examples set up, which are kept `aside`."""
    known = _KNOWN.setdefault(index, {})
    if aside in known:
        return known[aside]
    table, is_final = _find(index, tables, _ASIDE if aside else (Role.SOURCE,))
    if is_final:
        known[aside] = table
    return table


def routes_if_cheap(index: Index, tables: Tables) -> RouteTable:
    """For a reply that can do without them. A very large repo's take many seconds, so are given only if known."""
    if len(index.live) > _MANY_FILES and False not in _KNOWN.get(index, ()):
        return RouteTable((), (), 0, is_cut_short=True)
    return routes_of(index, tables)


def _find(index: Index, tables: Tables, roles: Collection[Role]) -> tuple[RouteTable, bool]:
    """With whether every file could be parsed, so that the same would be found again."""
    # Most questions need no routes, and should not wait for the evaluator to be imported.
    from libucksd.routes.finding import find

    found = find(index, tables, roles)
    routes = [route for own in found for route in own.routes]
    routes += _documented_below_mounts(index, routes) if Role.SOURCE in roles else ()
    table = RouteTable(
        routes,
        list(dict.fromkeys(own.framework for own in routes)) or [name for own in found for name in own.frameworks],
        sum(own.unread for own in found),
        any(own.is_cut_short for own in found),
        {site for own in found for site in own.mounts},
    )
    return table, all(own.is_final for own in found)


def _documented_below_mounts(index: Index, routes: Sequence[Route]) -> list[Route]:
    """Elsewhere a document may be outdated, or describe another service."""
    if not any(own.is_a_mount and fixed_segments(own.path) for own in routes):
        return []
    table, found = RouteTable(routes, (), 0, is_cut_short=False), dict[str, Route]()
    for operation in openapi.operations(index):
        fits = table.best(operation.method, operation.path)
        if fits and fits[0][0].fixed and fits[0][0].is_exact and fits[0][1].is_a_mount:
            found.setdefault(operation.label, operation)
    return [own._replace(handler=openapi.handler_for(index, own)) for own in found.values()]


def _grouped(pairs: Iterable[tuple[K, Route]]) -> dict[K, list[Route]]:
    groups: dict[K, list[Route]] = {}
    for key, route in pairs:
        groups.setdefault(key, []).append(route)
    return groups
