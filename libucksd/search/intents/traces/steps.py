"""Which of the calls below an entry point tell most of what it does."""

import heapq
import math
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import Calls, How, Step
from libucksd.graph.server_actions import is_a_server_action
from libucksd.index.index import Index
from libucksd.index.symbols import (
    Symbol,
    definition_range,
    extent,
    line_range,
    rows_that_may_hold,
    symbol_at,
    symbols_at,
)
from libucksd.search.intents.traces.class_views import class_hooks
from libucksd.search.intents.traces.key_lines import Statement, body_of, plumbing_lines, writes
from libucksd.search.scores import relative
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part, looks_like_code
from libucksd.source.terms import count_terms, split, term

_TRUST = {
    How.CALLED: 1.0,
    How.PASSED: 0.7,
    How.REQUESTED: 1.0,
    How.LIKELY_REQUESTED: 0.9,
    How.HEARD: 0.9,
    How.QUEUED: 0.9,
    How.HOOK: 1.0,
    How.OVERRIDE: 0.9,
    How.SENT: 1.0,
    How.HANDED: 1.0,
    How.GUESSED: 0.5,
}
_APART = (How.CALLED, How.HOOK, How.HEARD)  # Several of these on one line all run.
_ASIDE = 0.3
_CARRIED = 0.9  # What a step keeps of its caller's value if it does the work that the caller stands for.
_COMMON = 0.6  # The rarity of a function that about 8 files name.
_SHARED = 0.9  # That of one that five do.
_LEAST, _MAIN = 0.08, 0.6
_MOST_FOLLOWED = 20
_VALIDATES = lazy_regex(r"(?:clean|validate)(?:_\w+)?")
_HAS_IT_CHECKED = lazy_regex(r"(?i)valid|clean|\.errors\b")
_READS = lazy_regex(
    r"_*(?:[gG]et|[fF]ind|[iI]s|[hH]as|[tT]o|[wW]ith|[mM]ap|[pP]arse|[fF]ormat)(?:[A-Z_]|$)|__init__|__construct|constructor"
)
_ACTS = lazy_regex(r"(?i)_*(?:create|save|add|insert|update|delete|remove|send|notify|publish|clean|validate)")
_RESPONDS = lazy_regex(r"(?i)^(?:send|write|render)_?(?:\w*error|json|response)$|^(?:respond|abort|redirect)")
_MAKES_A_CONTEXT = lazy_regex(r"(?i)(?:new|create|make|build)_?\w{0,30}(?:context|ctx)")
_HOOK = lazy_regex(r"use[A-Z]")
_MUTATES = lazy_regex(r"(?i)mutat")
_HOLDS_A_FUNCTION = lazy_regex(r"\bfunction\b|=> \{")
_RETURNS_ITSELF = lazy_regex(r"return (?:\$?this|self);?")
_PARAMETER = lazy_regex(r"[(,] ?\$?([a-z]\w*+)")
_CALLED_BARE = lazy_regex(r"(?<![\w.>:])\$?(\w++)\(")
_CALLED = lazy_regex(r"\b(\w++)\(")
_SENDS = lazy_regex(r"\.(\w++) <- ")
_READING, _PLAIN, _WRITING = 0.5, 0.7, 1.25  # Beside a function whose name says that it changes or checks something.


class Visit(NamedTuple):
    value: float  # How much of the answer it is, where the entry point is 1.
    caller: Symbol
    step: Step


def visits(search: Search, calls: Calls, entry: Symbol, main: range, action: str = "") -> Iterator[Visit]:
    """The most telling calls first. `main` are the lines of the entry point that matter most.

    If the entry point is a class, `action` is the method of a library that serves the request.
    """
    index, relevance, order = search.index, relative(search.scores.text), count()
    waiting, seen = list[tuple[float, int, Symbol, Step]](), {entry}

    def offer(caller: Symbol, value: float) -> None:
        body = body_of(index, caller)
        plumbing = plumbing_lines(body)
        if caller.kind is Kind.VARIABLE and body:  # The calls that wrap it are quoted, and not followed.
            plumbing.update(range(caller.line, body[0].lines.start))
        found = [*calls.of(caller), *_validators(search, caller), *_receivers(index, caller)]
        if caller.kind is Kind.TYPE:
            found = [*class_hooks(search, caller, action), *(() if action else found)]
        steps = [
            step
            for step in found
            if step.callee not in seen and step.line not in plumbing
            if step.how is How.HANDED or _is_a_step(index, calls, step.callee)
        ]
        seen.update(step.callee for step in steps)
        steps = _one_override_each(search, steps)
        work = [step for step in steps if not is_a_helper(step.callee)]
        for step in steps:
            rivals = sum(own.line == step.line and own.how is step.how not in _APART for own in steps)
            bearing = 0.6 + 0.4 * min(2 * relevance[extent(index, step.callee)].max(), 1)
            own = value * _TRUST[step.how] * bearing * _rarity(index, step.callee) / max(rivals, 1) / len(steps) ** 0.15
            own *= 1 if caller != entry or step.line in main else _ASIDE
            own *= _effect(index, calls, step.callee) if own >= _LEAST else 1
            own = min(own, value)
            if (work == [step] and _rarity(index, step.callee) > _COMMON) or _carries_on(search, caller, step):
                own = max(own, value * _TRUST[step.how] * _CARRIED / max(rivals, 1))
            heapq.heappush(waiting, (-own, next(order), caller, step))

    offer(entry, 1)
    for _ in range(_MOST_FOLLOWED):
        if not waiting or -waiting[0][0] < _LEAST:
            return
        value, _, caller, step = heapq.heappop(waiting)
        yield Visit(-value, caller, step)
        if not is_a_helper(step.callee) or -value > _MAIN or writes(body_of(index, step.callee)):
            offer(step.callee, -value)


def _is_a_step(index: Index, calls: Calls, symbol: Symbol) -> bool:
    if _HOOK.match(symbol.name) and index.role_of[symbol.row] == Role.SOURCE:
        return _changes_something(index, calls, symbol)
    return is_logic(index, symbol) and not _is_an_adapter(index, symbol)


def _changes_something(index: Index, calls: Calls, hook: Symbol) -> bool:
    body, steps = body_of(index, hook), calls.of(hook)
    sends = any(own.how is How.REQUESTED or is_a_server_action(index, own.callee) for own in steps)
    return sends or writes(body) or any(_MUTATES.search(own.text) for own in body)


def _is_an_adapter(index: Index, symbol: Symbol) -> bool:
    """It runs a function that it is given, for callers in many files."""
    parameters = set(_PARAMETER.findall(index.excerpt(symbol.row).lines[symbol.line - 1]))
    runs_one = any(parameters.intersection(_CALLED_BARE.findall(own.text)) for own in body_of(index, symbol))
    return runs_one and _rarity(index, symbol) < _SHARED


def _one_override_each(search: Search, steps: Sequence[Step]) -> list[Step]:
    """The implementations of one method mostly tell the same story. The one that the question names is taken."""
    overrides = [step for step in reversed(steps) if step.how is How.OVERRIDE]
    overrides.sort(key=lambda step: len(count_terms(step.callee.scope).keys() & search.question.terms))
    firsts = {step.callee.name: step for step in overrides}
    return [step for step in steps if step.how is not How.OVERRIDE or firsts[step.callee.name] is step]


def _effect(index: Index, calls: Calls, symbol: Symbol) -> float:
    if _READS.match(symbol.name):
        return _READING
    if writes(body_of(index, symbol)):
        return _WRITING
    if any(own.how is How.CALLED and writes(body_of(index, own.callee)) for own in calls.of(symbol, frozenset())):
        return _WRITING
    return 1 if _ACTS.match(symbol.name) else _PLAIN


def _carries_on(search: Search, caller: Symbol, step: Step) -> bool:
    """It takes up the task that was asked about, or it has its caller's name, as `doSignIn` has that of `SignIn`."""
    index, callee = search.index, step.callee
    if step.how is How.HANDED:
        named = split(index.excerpt(caller.row).lines[step.line - 1])
        return len(set(map(term, named)).intersection(search.question.terms)) > 1
    if callee.name.lower() == caller.name.lower() and step.how is not How.GUESSED:
        return True
    words = set(split(callee.name)) - {"do", "internal", "impl"}
    return len(words) > 1 and (words <= set(split(caller.name)) or set(map(term, words)) <= set(search.question.terms))


def work_lines(index: Index, steps: Sequence[Step], body: Sequence[Statement]) -> set[int]:
    """Those that call other logic of the repo. A step is only the first call of its function."""
    work = [own for own in steps if is_logic(index, own.callee) and not is_a_helper(own.callee)]
    names = {own.callee.name for own in work}
    again = (own.lines.start for own in body if names.intersection(_CALLED.findall(own.text)))
    return {*(own.line for own in work), *again}


def is_a_helper(symbol: Symbol) -> bool:
    """By its name, it only reads or converts."""
    return bool(_READS.match(symbol.name))


def is_logic(index: Index, symbol: Symbol) -> bool:
    """Not a declaration with no body, an accessor, or a function that only makes a context or writes the response."""
    is_a_chore = _RESPONDS.search(symbol.name) or _MAKES_A_CONTEXT.fullmatch(symbol.name)
    if index.role_of[symbol.row] != Role.SOURCE or is_a_chore or not _is_a_function(index, symbol):
        return False
    body = [own for own in body_of(index, symbol) if not _RETURNS_ITSELF.fullmatch(own.text)]
    return definition_range(index, symbol)[-1] > symbol.line and any("(" in own.text or body[1:] for own in body)


def _is_a_function(index: Index, symbol: Symbol) -> bool:
    """Or a variable that is set to one inside a wrapper, as in `const save = traced(async () => {`."""
    if symbol.kind is not Kind.VARIABLE:
        return symbol.kind is Kind.FUNCTION
    lines = index.excerpt(symbol.row).lines
    return any(_HOLDS_A_FUNCTION.search(lines[number - 1]) for number in definition_range(index, symbol))


def _rarity(index: Index, symbol: Symbol) -> float:
    """A helper that half the repo calls is not what sets this flow apart. A plain word is counted with its type."""
    name = symbol.name if looks_like_code(symbol.name) else f"{last_part(symbol.scope)} {symbol.name}"
    rows = rows_that_may_hold(index, name.replace(" __init__", "").replace("__construct", last_part(symbol.scope)))
    files = len(np.unique(index.file_of[rows[index.role_of[rows] == Role.SOURCE]]))
    return 1 / (1 + 0.6 * math.pow(math.log(max(files / 3, 1)), 1.5))


def _validators(search: Search, caller: Symbol) -> Iterator[Step]:
    """The methods that a framework runs on a form or a serializer which the caller makes and has checked."""
    index, graph = search.index, search.graph
    if not any(_HAS_IT_CHECKED.search(own.text) for own in body_of(index, caller)):
        return
    for site in graph.sites(index.file(caller.row), definition_range(index, caller)):
        for made in filter(None, map(graph.symbol, site.callees)):
            rows = extent(index, made) if made.kind is Kind.TYPE else ()
            members = (own for row in rows for own in symbols_at(index, row))
            hooks = (own for own in members if _VALIDATES.fullmatch(own.name) and not _is_private(index, own))
            yield from (Step(site.line, own, How.CALLED) for own in hooks)


def _is_private(index: Index, symbol: Symbol) -> bool:
    return index.excerpt(symbol.row).lines[symbol.line - 1].lstrip().startswith("private ")


def _receivers(index: Index, caller: Symbol) -> Iterator[Step]:
    """In Go, the functions of its package that read a channel which it writes to."""
    file, lines = index.file(caller.row), index.excerpt(caller.row).lines
    for number in definition_range(index, caller) if file.language == "go" else ():
        for channel in _SENDS.findall(lines[number - 1]):
            for row in rows_that_may_hold(index, channel).tolist():
                is_near = posixpath.dirname(index.file(row).path) == posixpath.dirname(file.path)
                text = (index.excerpt(row).lines[own - 1] for own in line_range(index, [row]))
                if is_near and any(re.search(rf"(?:<-|range )\w+\.{channel}\b", own) for own in text):
                    yield Step(number, symbol_at(index, row), How.SENT)
