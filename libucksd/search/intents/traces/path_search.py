"""The search for a chain of calls: back from the goal through its callers, and then forward from the start."""

import heapq
import posixpath
import time
from collections.abc import Mapping, Sequence
from itertools import count
from typing import NamedTuple

from libucksd.graph.calls import How, Step
from libucksd.graph.users import Wanted
from libucksd.index.symbols import Symbol, symbol_around
from libucksd.search.intents.traces.ends import End
from libucksd.search.intents.traces.hops import Hop
from libucksd.search.intents.traces.route_steps import calls_of
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.terms import count_terms, split

_COSTS = {
    How.CALLED: 2,
    How.PASSED: 3,
    How.REQUESTED: 3,
    How.OVERRIDE: 3,
    How.LIKELY_REQUESTED: 4,
    How.HANDED: 4,
    How.HEARD: 4,
    How.QUEUED: 4,
    How.GUESSED: 6,
}
_SECONDS, _SECONDS_BACK = 3, 1.5
_WAITING = 8  # The seconds that may go on top, as for tables that are being made.
_LEAST_FOLLOWED = 12  # However long it takes.
_WIDEST_BACK, _MOST_LEVELS_BACK = 25, 8
_MOST_PATHS = 3

Path = tuple[Hop, ...]


class Outcome(NamedTuple):
    paths: Sequence[Path]
    reached: Mapping[Symbol, Path]  # What was followed, the nearest first, with the way to it.
    is_whole: bool


class _Deadline:
    """By this thread's own work, so that a busy machine gives the same reply."""

    def __init__(self, seconds: float) -> None:
        self._work, self._clock = time.thread_time() + seconds, time.monotonic() + _WAITING + seconds

    @property
    def is_past(self) -> bool:
        return time.thread_time() > self._work or time.monotonic() > self._clock


class PathSearch:
    def __init__(self, search: Search, starts: Sequence[Symbol], goal: End) -> None:
        self._search, self._index, self._starts, self._ends = search, search.index, starts, goal.symbols
        self._avoids_tests = not any(map(self._is_in_a_test, starts))
        self.calls = calls_of(search)
        self.callers: dict[Symbol, dict[Symbol, Step]] = {}  # Of each definition that was asked about.
        self.last_steps = self._steps_at(goal.symbols) if goal.is_foreign else self._steps_to(goal.symbols)
        guesses = [Hop(*own) for own in self.last_steps.items() if own[1].how is How.GUESSED]
        poor = {hop.caller for hop in guesses if not self._speaks_of_its_callee(hop)}
        poor = poor if len(poor) < len(guesses) else set()
        self.likely_last_steps = {own: step for own, step in self.last_steps.items() if own not in poor}

    def likeliest(self) -> Outcome:
        """A guess that has only the name to go by is followed if no better one leads anywhere."""
        if len(self.likely_last_steps) < len(self.last_steps):
            outcome = self._forward(self.likely_last_steps)
            if outcome.paths or not outcome.is_whole:
                return outcome
        return self._forward(self.last_steps)

    def _speaks_of_its_callee(self, hop: Hop) -> bool:
        """Its receiver shares a word with the method's type or folder, as in `provider.send`."""
        index, callee = self._index, hop.step.callee
        line = index.excerpt(hop.caller.row).lines[hop.step.line - 1]
        home = f"{callee.scope} {posixpath.basename(posixpath.dirname(index.file(callee.row).path))}"
        return not count_terms(line.partition(callee.name)[0]).keys().isdisjoint(count_terms(home))

    def ways_up(self, last_steps: Mapping[Symbol, Step]) -> dict[Symbol, Path]:
        """The code that leads to the goal, each with its way there, as far back as that code is little."""
        ways: dict[Symbol, Path] = {own: (Hop(own, step),) for own, step in last_steps.items()}
        level, deadline = list(ways), _Deadline(_SECONDS_BACK)
        for _ in range(1, _MOST_LEVELS_BACK):
            level = [own for own in level if own.kind is Kind.FUNCTION and self._is_source(own)]
            if len(level) > _WIDEST_BACK or ways.keys() & self._starts:
                break
            above: list[Symbol] = []
            for symbol in level:
                if deadline.is_past:
                    return ways
                for hop in self._likely_hops_to(symbol):
                    if hop.caller not in ways:
                        ways[hop.caller] = (hop, *ways[symbol])
                        above.append(hop.caller)
            level = above
        return ways

    def _is_source(self, symbol: Symbol) -> bool:
        return bool(self._index.role_of.item(symbol.row) == Role.SOURCE)

    def _is_in_a_test(self, symbol: Symbol) -> bool:
        return bool(self._index.role_of.item(symbol.row) == Role.TEST)

    def _steps_at(self, calls: Sequence[Symbol]) -> dict[Symbol, Step]:
        """By caller, the first of those lines."""
        index, steps = self._index, dict[Symbol, Step]()
        for call in calls:
            caller = symbol_around(index, index.file(call.row).path, call.line)
            steps.setdefault(caller, Step(call.line, call, How.CALLED))
        return steps

    def _steps_seen_from_below(self) -> dict[Symbol, list[Step]]:
        """By caller. Going forward, a call on an unknown receiver is given up if its name has many definitions."""
        steps = dict[Symbol, list[Step]]()
        for hop in (Hop(*own) for callers in self.callers.values() for own in callers.items()):
            is_distinct = len(split(hop.step.callee.name)) > 1
            if hop.step.how is How.CALLED or is_distinct or self._speaks_of_its_callee(hop):
                steps.setdefault(hop.caller, []).append(hop.step)
        return steps

    def _likely_hops_to(self, symbol: Symbol) -> list[Hop]:
        if symbol not in self.callers:
            # A constructor with its type's name is found as the type, which would lead on through all its methods.
            self.callers[symbol] = {
                own: step._replace(callee=symbol) if step.callee.kind is Kind.TYPE else step
                for own, step in self._steps_to([symbol], Wanted.POSSIBLE).items()
                if self._is_source(own)
            }
        hops = [Hop(*own) for own in self.callers[symbol].items()]
        return [own for own in hops if own.step.how is How.CALLED or self._speaks_of_its_callee(own)] or hops

    def _steps_to(self, symbols: Sequence[Symbol], wanted: Wanted = Wanted.ALL) -> dict[Symbol, Step]:
        """By caller. From this side, the graph also knows the calls under another name or on an unknown receiver."""
        graph, steps = self._search.graph.narrowed(wanted), dict[Symbol, Step]()
        for target in graph.targets(symbols):
            callee = graph.symbol(target.first) or symbols[0]
            for link in graph.users(target):
                caller = symbol_around(self._index, link.file.path, link.line)
                if link.use in (Use.CALL, Use.MENTION) and link.is_parsed and caller != callee:
                    step = Step(link.line, callee, How.CALLED if link.is_sure else How.GUESSED)
                    if caller not in steps or _COSTS[step.how] < _COSTS[steps[caller].how]:
                        steps[caller] = step
        return steps

    def _forward(self, last_steps: Mapping[Symbol, Step]) -> Outcome:
        """The cheapest paths first. Others follow if they are as cheap, or nearly so and end otherwise.

        It is A*, guided by the search back from the goal, so that a start with many calls does not drown it.
        """
        distances = {own: len(way) for own, way in self.ways_up(last_steps).items()}
        beyond, order, deadline = max(distances.values(), default=0) + 1, count(), _Deadline(_SECONDS)
        goals = {*self._ends, *(step.callee for step in last_steps.values())}
        distances |= dict.fromkeys(goals, 0)
        known = self._steps_seen_from_below()
        for caller, step in last_steps.items():
            known.setdefault(caller, []).append(step)
        waiting: list[tuple[int, int, int, Symbol, Path]] = [(0, next(order), 0, own, ()) for own in self._starts]
        seen, reached, paths, most = dict[Symbol, list[int]](), dict[Symbol, Path](), list[Path](), float("inf")
        while waiting and waiting[0][0] <= most and len(paths) < _MOST_PATHS:
            if len(seen) >= _LEAST_FOLLOWED and deadline.is_past:
                return Outcome(paths, reached, False)
            _, _, cost, symbol, path = heapq.heappop(waiting)
            if path and (symbol in goals or self._whole(path[-1].step) in goals):
                paths.append(path)
                most = min(most, cost + _COSTS[How.CALLED])
                continue
            costs = seen.setdefault(symbol, [])  # Of the ways to it that were followed on.
            reached.setdefault(symbol, path)
            if not costs or (cost == costs[0] and len(costs) < _MOST_PATHS):
                costs.append(cost)
                for step in self._steps_from(symbol, known):
                    so_far = cost + _COSTS[step.how]
                    estimate = so_far + _COSTS[How.CALLED] * distances.get(self._whole(step), beyond)
                    heapq.heappush(waiting, (estimate, next(order), so_far, step.callee, (*path, Hop(symbol, step))))
        return Outcome(paths, reached, True)

    def _whole(self, step: Step) -> Symbol:
        """The function that a step leads to, of which its callee may be one branch."""
        if step.how not in (How.HANDED, How.QUEUED):
            return step.callee
        return symbol_around(self._index, self._index.file(step.callee.row).path, step.callee.line)

    def _steps_from(self, symbol: Symbol, known: Mapping[Symbol, Sequence[Step]]) -> list[Step]:
        """Its calls, and those that the search back from the goal found in it."""
        steps, others = self.calls.of(symbol), list(known.get(symbol, ()))
        if symbol.end:  # It may be a block of the function that the graph names as the caller.
            whole = symbol_around(self._index, self._index.file(symbol.row).path, symbol.line)
            others += [own for own in known.get(whole, ()) if symbol.line <= own.line <= symbol.end]
        callees = {own.callee for own in steps}
        steps = [*steps, *(own for own in dict.fromkeys(others) if own.callee not in callees)]
        return [own for own in steps if not (self._avoids_tests and self._is_in_a_test(own.callee))]
