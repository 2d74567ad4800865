"""Where the code for an action that is described in words begins."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import Calls, How
from libucksd.graph.links import Link
from libucksd.graph.server_actions import server_actions
from libucksd.graph.users import Wanted
from libucksd.index.symbols import Symbol, definition_range, symbol_around, symbol_at
from libucksd.routes.table import routes_of
from libucksd.search.intents.traces.actions import Action
from libucksd.search.intents.traces.route_steps import handler_of
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.terms import split, term

_CANDIDATES = 12
_CLIMBED, _FEW_CALLERS = 3, 3
_DEPTH, _DECAY = 3, 0.8
_NAMED = 1.5  # What is added for a name that is all the question's words.
_HANDLER = 2.5  # What a user does to a server begins at one.
_BY_ROUTE, _ROUTE_WORDS = 4, 0.1
_OF_A_SERVER = lazy_regex(r"(?i)\b(?:curl|[io]n the (?:server|back.?end)|(?:a|the) request|endpoint|the database)\b")
_FITS, _FITS_WELL, _CLOSE = 0.4, 0.6, 0.85
_LIKELY = 0.25  # What a handler that fits gains by leading to the likeliest code.
_MOSTLY = 0.5
_READS = frozenset(("get", "load", "fetch", "list", "find", "show", "render"))
_READING = 0.2
_RIVAL = 0.4
_LEAST = 0.03


class Starts(NamedTuple):
    symbols: Sequence[Symbol]  # The best first.
    is_close: bool = False  # The second is about as good.
    is_a_guess: bool = False  # The best is a handler whose words say the action only loosely.


def entry_points(search: Search, calls: Calls, action: Action, asked: str) -> Starts:
    """A handler whose words say the action, or else the function that leads to the most of the likely code."""
    index, ranking, handlers = search.index, rank(search, search.closeness), _handlers(search, action)
    fitting = sorted((own for own in handlers if handlers[own] >= _FITS), key=lambda own: -handlers[own])
    if ranking.is_weak and not fitting:
        return Starts([])
    likelihood: dict[Symbol, float] = defaultdict(float)
    for row, probability in islice(ranking.of_rows.items(), 4 * _CANDIDATES):
        if index.kinds[row] == Kind.FUNCTION and index.role_of[row] == Role.SOURCE:
            starts = _starts_in(search, row, handlers)
            for symbol in starts:
                likelihood[symbol] += probability / len(starts)
    if not fitting:
        for symbol in likelihood if action.changes_something else ():
            likelihood[symbol] *= _READING if _READS.intersection(split(symbol.name)) else 1
        return _by_reach(search, calls, likelihood, handlers, asked)
    reach = {own: _reach(calls, own, likelihood) for own in fitting[:_CANDIDATES]}
    most = max(*reach.values(), _LEAST)
    scores = {own: handlers[own] * (1 + _LIKELY * reach[own] / most) for own in reach}
    entries = sorted(scores, key=lambda own: -scores[own])
    # A method's own class is no other place to start.
    entries = [own for own in entries if own.kind is not Kind.TYPE or own.name != entries[0].scope]
    return Starts(entries, _are_close(entries, scores), handlers[entries[0]] < _FITS_WELL)


def _starts_in(search: Search, row: int, handlers: Mapping[Symbol, float]) -> list[Symbol]:
    """A function that registers nested handlers is no start itself. Those in this part of it are."""
    index, symbol = search.index, symbol_at(search.index, row)
    file, lines = index.file(row), definition_range(index, symbol)
    nested = [own for own in handlers if index.file(own.row) is file and own.line in lines]
    return [own for own in nested if own.row == row] if nested and symbol not in handlers else [symbol]


def _are_close(entries: Sequence[Symbol], scores: Mapping[Symbol, float]) -> bool:
    return len(entries) > 1 and scores[entries[1]] >= _CLOSE * scores[entries[0]]


def _by_reach(
    search: Search, calls: Calls, likelihood: dict[Symbol, float], handlers: Mapping[Symbol, float], asked: str
) -> Starts:
    """A function is as good as it is likely, together with the likely functions that it leads to."""
    index = search.index
    candidates = list(likelihood)[:_CANDIDATES]
    for symbol in candidates[:_CLIMBED]:
        candidates += _callers(search, symbol)
    for symbol in sorted(handlers, key=lambda own: -handlers[own])[:_BY_ROUTE]:
        likelihood[symbol] += _ROUTE_WORDS * handlers[symbol]
        candidates.append(symbol)
    scores = {own: _reach(calls, own, likelihood) * (1 + _NAMED * _name_share(search, own)) for own in candidates}
    # A page only shows the form, so it counts as a handler where no other is in sight.
    pages = {handler_of(index, own) for own in routes_of(index, search.corpus.tables).routes if own.is_a_page}
    preferred = (scores.keys() & handlers.keys()) - pages or scores.keys() & handlers.keys()
    scores = {own: score * (_HANDLER if own in preferred else 1) for own, score in scores.items()}
    if _OF_A_SERVER.search(asked) and preferred:
        scores = {own: score for own, score in scores.items() if own in preferred}
    least = max(_LEAST, _RIVAL * max(scores.values(), default=0))
    entries = sorted((own for own in scores if scores[own] >= least), key=lambda own: -scores[own])
    if not entries or entries[0] in preferred:
        return Starts(entries, _are_close(entries, scores), is_a_guess=True)
    served = _served(search, calls, entries[0])
    return Starts(list(dict.fromkeys([*served, *entries])), not served and _are_close(entries, scores))


def _served(search: Search, calls: Calls, client: Symbol) -> list[Symbol]:
    """The handler of the request that was asked about, if this sends it. A flow from there names its clients."""
    requested = [step.callee for step in calls.of(client) if step.how is How.REQUESTED]
    named = [own for own in requested if _name_share(search, own) >= _MOSTLY and search.corpus.allows(own.row)]
    return sorted(named, key=lambda own: -_name_share(search, own))[:1]


def _handlers(search: Search, action: Action) -> dict[Symbol, float]:
    """Each with how well its best route fits the action."""
    found = dict[Symbol, float]()
    for route in routes_of(search.index, search.corpus.tables).routes:
        if (handler := handler_of(search.index, route)) and search.corpus.allows(handler.row):
            found[handler] = max(found.get(handler, 0), action.fit(route, handler))
    for handler in server_actions(search.index):
        if search.corpus.allows(handler.row):
            found[handler] = action.fit_by_name(handler.name, search.index.file(handler.row).relative)
    return found


def _name_share(search: Search, symbol: Symbol) -> float:
    words = split(symbol.name)
    return sum(term(word) in search.question.terms for word in words) / max(len(words), 1)


def _callers(search: Search, symbol: Symbol) -> list[Symbol]:
    index, graph = search.index, search.graph.narrowed(Wanted.SURE)
    links = [link for target in graph.targets([symbol]) for link in graph.users(target) if link.use is Use.CALL]
    callers = dict.fromkeys(_caller_at(search, link) for link in links if link.is_sure)
    found = [own for own in callers if own.kind is Kind.FUNCTION and index.role_of[own.row] == Role.SOURCE]
    return [own for own in found if search.corpus.allows(own.row)] if len(found) <= _FEW_CALLERS else []


def _caller_at(search: Search, link: Link) -> Symbol:
    """A nested handler, rather than the function that registers it."""
    index = search.index
    routes = routes_of(index, search.corpus.tables).serving(link.file, link.line)
    handlers = [own for route in routes if (own := handler_of(index, route)) and own.kind is Kind.FUNCTION]
    return handlers[0] if handlers else symbol_around(index, link.file.path, link.line)


def _reach(calls: Calls, start: Symbol, likelihood: Mapping[Symbol, float]) -> float:
    """Only likely functions are followed, or `main` would lead to them all."""
    total, level, seen = likelihood.get(start, 0), [start], {start}
    names = frozenset(own.name for own in likelihood)
    for depth in range(1, _DEPTH + 1):
        steps = [step for own in level for step in calls.of(own, names) if step.how is not How.PASSED]
        level = list(dict.fromkeys(step.callee for step in steps if step.callee in likelihood.keys() - seen))
        seen.update(level)
        total += _DECAY**depth * sum(likelihood[own] for own in level)
    return total
