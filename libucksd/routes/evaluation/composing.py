"""Gives each registration its whole paths: one for every way from an application down to its router."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.routes.evaluation.evaluator import Evaluator
from libucksd.routes.evaluation.handlers import Handlers, as_written
from libucksd.routes.evaluation.values import Entry, Group
from libucksd.routes.frameworks import Habit
from libucksd.routes.paths import HOLE, joined
from libucksd.routes.route import Handler, Middleware, Route
from libucksd.routes.syntax import tree

_MAX_WAYS = 16
_MAX_DEPTH = 40


class _Way(NamedTuple):
    prefixes: tuple[str, ...]
    name: str
    is_rooted: bool
    middleware: tuple[Middleware, ...] = ()

    def under(self, name: str, *prefixes: str, behind: Sequence[Middleware] = ()) -> "_Way":
        return _Way((*self.prefixes, *prefixes), self.name + name, self.is_rooted, (*self.middleware, *behind))


class Composer:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator, self._handlers = evaluator, Handlers(evaluator)
        self._known: dict[Group, list[_Way]] = {}

    def routes(self) -> Iterator[Route]:
        entries = [
            own for own in self._evaluator.registrar.entries if not own.is_void and not self._is_void(own.starts)
        ]
        ways = [(entry, way) for entry in entries for way in self._ways(entry.group, _MAX_DEPTH)]
        # Code that makes a served router may also be run to make one that is not.
        rooted = {(entry.file, entry.line, entry.path) for entry, way in ways if way.is_rooted}
        served = {entry: list(self._handlers.of(entry)) for entry in entries}
        for entry, way in ways:
            if way.is_rooted or (entry.file, entry.line, entry.path) not in rooted:
                yield from (_route(entry, way, method, handler) for method, handler in served[entry])

    def _is_void(self, starts: Sequence[tree.Node]) -> bool:
        return not self._evaluator.called.isdisjoint(starts)

    def _ways(self, group: Group, room: int) -> list[_Way]:
        if group not in self._known:
            self._known[group] = []  # A router that is mounted in itself adds no way.
            self._known[group] = list(islice(dict.fromkeys(self._ways_to(group, room)), _MAX_WAYS))
        return self._known[group]

    def _ways_to(self, group: Group, room: int) -> Iterator[_Way]:
        if group.parent and room:
            yield from (way.under(group.name, group.prefix) for way in self._ways(group.parent, room - 1))
            return
        mounts = [own for own in group.mounts if room and not self._is_void(own.starts)]
        ways = [
            way.under(own.name or group.name, own.prefix, "" if own.replaces else group.prefix, behind=own.middleware)
            for own in mounts
            for way in self._ways(own.parent, room - 1)
        ]
        # Where some mount could not be followed, it may have been of this router.
        may_be_lost = group.framework in self._evaluator.mounts.lost and not group.has_mounted
        is_root = group.may_be_root and not may_be_lost and room > 0
        yield from ways or [_Way(("" if is_root else f"{HOLE}/", group.prefix), group.name, is_root)]


def _covers(middleware: Middleware, path: str) -> bool:
    under = middleware.under
    start = under.rpartition("{")[0] if under.endswith("...}") else under
    return f"{start.rstrip('/*')}/" in f"{path}/"


def _route(entry: Entry, way: _Way, method: str, handler: Handler | None) -> Route:
    framework, name = entry.group.framework, entry.name
    if not name and Habit.NAMED_BY_HANDLER in framework.habits and handler and handler.symbol:
        name = handler.symbol.name
    path = joined([*way.prefixes, entry.path], is_verbatim=Habit.VERBATIM in framework.habits)
    if (own := joined([entry.group.prefix, entry.path])) in entry.group.top.exempt:
        path = own
    name = name and way.name + name
    via = next(((one.via.scope.file, one.via.line) for one in entry.group.outward() if one.via), None)
    written = as_written(entry.handler)
    before = [own for own in (*way.middleware, *entry.middleware) if _covers(own, path)]
    route = Route(method, path, entry.file, entry.line, handler, framework.name, name, written, via=via)
    return route._replace(middleware=tuple(dict.fromkeys(before)), action=entry.member)
