"""The question "how does A reach B": the shortest chain of calls, with one call site for each step."""

import heapq
import posixpath
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.graph.calls import Calls, How, Step
from libucksd.index.symbols import Symbol, symbol_around
from libucksd.search.intents.definitions import Named, look_up, symbol_lead
from libucksd.search.intents.findings import Findings, Hit
from libucksd.search.intents.listing import undefined
from libucksd.search.intents.traces.route_steps import REQUEST, calls_of, handlers_for
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code, name_parts
from libucksd.source.references.table import Use
from libucksd.source.terms import count_terms

_COSTS = {How.CALLED: 2, How.PASSED: 3, How.REQUESTED: 3, How.OVERRIDE: 3, How.HANDED: 4, How.GUESSED: 6}
_DOUBTS = {
    How.PASSED: "passed on",
    How.REQUESTED: "over HTTP",
    How.OVERRIDE: "an override",
    How.HANDED: "takes it up by its type",
    How.GUESSED: "possibly",
}
_SECONDS = 5
_LEAST_FOLLOWED = 12  # However long it takes, since the first steps may have to wait for tables.
_SECONDS_BACK, _WIDEST_BACK, _MOST_LEVELS_BACK = 2, 25, 8
_MOST_NAMESAKES, _MOST_CALLERS, _MOST_PATHS = 8, 4, 3


class _Hop(NamedTuple):
    caller: Symbol
    step: Step


class _Outcome(NamedTuple):
    paths: Sequence[Sequence[_Hop]]
    followed: int
    is_whole: bool


def resolve(search: Search, names: Sequence[str]) -> Findings | None:
    start, goal = (_runnable(search, name) for name in names)
    if missing := [own.name for own in (start, goal) if not own.symbols]:
        return undefined(search, missing[0]) if all(map(_is_code, missing)) else None
    last_steps = _last_steps(search, goal)
    outcome = _likeliest_search(search, start.symbols, goal.symbols, last_steps)
    if not outcome.paths:
        return _no_path(search, start, goal, outcome, last_steps)
    index, shortest = search.index, outcome.paths[0]
    hops = dict.fromkeys(hop for path in outcome.paths for hop in path)
    hits = [Hit(index.row_at(index.file(caller.row).path, step.line), step.line, "call path") for caller, step in hops]
    verb = (
        "may reach" if any(hop.step.how in (How.OVERRIDE, How.HANDED, How.GUESSED) for hop in shortest) else "reaches"
    )
    remark = f"{start.name} {verb} {goal.name} in {counted(len(shortest), 'call')}; other paths are not all listed"
    ends = dict.fromkeys(path[-1].step.callee for path in outcome.paths)
    leads = [symbol_lead(index, end, "Defined") for end in ends]
    return Findings(remark, hits=hits, leads=leads, preface=list(map(_chain, outcome.paths)))


def _is_code(name: str) -> bool:
    return not re.fullmatch(REQUEST, name) and (looks_like_code(name) or len(name_parts(name)) > 1)


def _runnable(search: Search, name: str) -> Named:
    named = Named(name, handlers_for(search, name)) if re.fullmatch(REQUEST, name) else look_up(search, name)
    symbols = [own for own in named.symbols if search.index.role_of[own.row] == Role.SOURCE] or named.symbols
    return named._replace(
        symbols=[own for own in symbols if own.kind is not Kind.VARIABLE][:_MOST_NAMESAKES] or symbols
    )


def _last_steps(search: Search, goal: Named) -> dict[Symbol, Step]:
    """By caller. Asked from this side, the graph also knows the calls under another name or on an unknown receiver."""
    graph, steps = search.graph, dict[Symbol, Step]()
    for target in graph.targets(goal.symbols):
        callee = graph.symbol(target.first) or goal.symbols[0]
        for link in graph.users(target):
            caller = symbol_around(search.index, link.file.path, link.line)
            if link.use in (Use.CALL, Use.MENTION) and link.is_parsed and caller != callee:
                step = Step(link.line, callee, How.CALLED if link.is_sure else How.GUESSED)
                if caller not in steps or _COSTS[step.how] < _COSTS[steps[caller].how]:
                    steps[caller] = step
    return steps


def _likeliest_search(
    search: Search, starts: Sequence[Symbol], ends: Sequence[Symbol], last_steps: Mapping[Symbol, Step]
) -> _Outcome:
    """A guess that has only the name to go by is followed if no better one leads anywhere."""
    guesses = [caller for caller, step in last_steps.items() if step.how is How.GUESSED]
    poor = {caller for caller in guesses if not _speaks_of_its_callee(search, caller, last_steps[caller])}
    if 0 < len(poor) < len(guesses):
        outcome = _search(search, starts, ends, {own: step for own, step in last_steps.items() if own not in poor})
        if outcome.paths or not outcome.is_whole:
            return outcome
    return _search(search, starts, ends, last_steps)


def _speaks_of_its_callee(search: Search, caller: Symbol, step: Step) -> bool:
    """Its receiver shares a word with the method's type or folder, as `provider.send` does and `socket.send` not."""
    line = search.index.excerpt(caller.row).lines[step.line - 1]
    home = f"{step.callee.scope} {posixpath.basename(posixpath.dirname(search.index.file(step.callee.row).path))}"
    return not count_terms(line.partition(step.callee.name)[0]).keys().isdisjoint(count_terms(home))


def _distances(search: Search, starts: Sequence[Symbol], callers: Sequence[Symbol]) -> dict[Symbol, int]:
    """How many calls lie between the goal and the code that leads to it, as far back as that code is little."""
    distances, level, deadline = dict.fromkeys(callers, 1), list(callers), time.monotonic() + _SECONDS_BACK
    for distance in range(2, _MOST_LEVELS_BACK + 1):
        level = [own for own in level if own.kind is Kind.FUNCTION and search.index.role_of[own.row] == Role.SOURCE]
        if len(level) > _WIDEST_BACK or distances.keys() & starts:
            break
        above: list[Symbol] = []
        for symbol in level:
            if time.monotonic() > deadline:
                return distances
            steps = _last_steps(search, Named(symbol.name, [symbol]))
            above += [own for own, step in steps.items() if step.how is How.CALLED] or steps
        level = [own for own in dict.fromkeys(above) if own not in distances]
        distances |= dict.fromkeys(level, distance)
    return distances


def _search(
    search: Search, starts: Sequence[Symbol], ends: Sequence[Symbol], last_steps: Mapping[Symbol, Step]
) -> _Outcome:
    """The cheapest paths first. Others follow if they are as cheap, or nearly so and end otherwise.

    It is A*, guided by a search back from the goal, so that a start with many calls does not drown it.
    """
    distances = _distances(search, starts, list(last_steps))
    beyond = max(distances.values(), default=0) + 1
    calls, order, deadline = calls_of(search), count(), time.monotonic() + _SECONDS
    goals = {*ends, *(step.callee for step in last_steps.values())}
    distances |= dict.fromkeys(goals, 0)
    waiting: list[tuple[int, int, int, Symbol, tuple[_Hop, ...]]] = [(0, next(order), 0, own, ()) for own in starts]
    seen, paths, most = dict[Symbol, list[int]](), list[Sequence[_Hop]](), float("inf")
    while waiting and waiting[0][0] <= most and len(paths) < _MOST_PATHS:
        if len(seen) >= _LEAST_FOLLOWED and time.monotonic() > deadline:
            return _Outcome(paths, len(seen), False)
        _, _, cost, symbol, path = heapq.heappop(waiting)
        if path and (symbol in goals or _whole(search, path[-1].step) in goals):
            paths.append(path)
            most = min(most, cost + _COSTS[How.CALLED])
            continue
        costs = seen.setdefault(symbol, [])  # Of the ways to it that were followed on.
        if not costs or (cost == costs[0] and len(costs) < _MOST_PATHS):
            costs.append(cost)
            for step in _steps_from(calls, symbol, last_steps):
                so_far = cost + _COSTS[step.how]
                estimate = so_far + _COSTS[How.CALLED] * distances.get(_whole(search, step), beyond)
                heapq.heappush(waiting, (estimate, next(order), so_far, step.callee, (*path, _Hop(symbol, step))))
    return _Outcome(paths, len(seen), True)


def _whole(search: Search, step: Step) -> Symbol:
    """The function that a step leads to, of which its callee may be one branch."""
    if step.how is not How.HANDED:
        return step.callee
    return symbol_around(search.index, search.index.file(step.callee.row).path, step.callee.line)


def _steps_from(calls: Calls, symbol: Symbol, last_steps: Mapping[Symbol, Step]) -> Iterator[Step]:
    steps = calls.of(symbol)
    yield from steps
    if (last := last_steps.get(symbol)) and all(step.callee != last.callee for step in steps):
        yield last


def _chain(path: Sequence[_Hop]) -> str:
    names = [path[0].caller.short_name]
    for _, step in path:
        doubt = _DOUBTS.get(step.how)
        names.append(f"{step.callee.short_name} ({doubt})" if doubt else step.callee.short_name)
    return " → ".join(names)


def _no_path(
    search: Search, start: Named, goal: Named, outcome: _Outcome, last_steps: Mapping[Symbol, Step]
) -> Findings:
    index, callers = search.index, list(last_steps)
    remark = f"No call path found from {start.name} to {goal.name}"
    if not callers:
        remark += f": no call of {goal.name} was found"
    elif outcome.is_whole:
        remark += f", through the {counted(outcome.followed, 'definition')} that it was seen to reach"
    else:
        remark += f" in the time allowed, through the nearest {counted(outcome.followed, 'definition')}"
    remark += ". Events that go by name, reflection and calls by a library are not followed"
    callers = [own for own in callers if index.role_of[own.row] == Role.SOURCE] or callers
    nearest = callers[:_MOST_CALLERS]
    if len(nearest) < len(callers):
        remark += f" | {len(nearest)} of {len(callers):,} callers are listed"
    titles = {own: _callers_title(search, goal, last_steps[own]) for own in nearest}
    leads = [symbol_lead(index, own, titles[own]) for own in sorted(nearest, key=lambda own: titles[own])]
    ends = [last_steps[own].callee for own in nearest] or goal.symbols[:1]
    leads += [symbol_lead(index, own, "Defined") for own in dict.fromkeys([start.symbols[0], *ends])]
    return Findings(remark, leads=leads)


def _callers_title(search: Search, goal: Named, step: Step) -> str:
    """The callers of one namesake are not another's."""
    title = f"{'Callers' if step.how is How.CALLED else 'Possible callers'} of {goal.name}"
    return f"{title} in {search.index.file(step.callee.row).path}" if goal.symbols[1:] else title
