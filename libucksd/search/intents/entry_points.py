"""Where the code for an action that is described in words begins."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from libucksd.graph.calls import Calls, How
from libucksd.index.symbols import Symbol, symbol_around, symbol_at
from libucksd.routes.paths import fixed_segments
from libucksd.routes.table import routes_of
from libucksd.search.intents.route_steps import handler_of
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
_VERBS = {"POST": "create add", "PUT": "update edit", "PATCH": "update edit", "DELETE": "delete remove"}
_OF_A_SERVER = re.compile(r"(?i)\b(?:curl|[io]n the (?:server|back.?end)|(?:a|the) request|endpoint|the database)\b")
_ALL_WORDS = 0.6  # A route agrees this well only if it has all of a short question's words.
_MOSTLY = 0.5
_RIVAL = 0.4
_LEAST = 0.03


def entry_points(search: Search, calls: Calls, asked: str) -> list[Symbol]:
    """The best first: a function is as good as it is likely, together with the likely functions that it leads to."""
    index, ranking = search.index, rank(search, search.closeness)
    if ranking.is_weak:
        return []
    likelihood: dict[Symbol, float] = defaultdict(float)
    for row, probability in islice(ranking.of_rows.items(), 4 * _CANDIDATES):
        if index.kinds[row] == Kind.FUNCTION and index.role_of[row] == Role.SOURCE:
            likelihood[symbol_at(index, row)] += probability
    candidates = list(likelihood)[:_CANDIDATES]
    for symbol in candidates[:_CLIMBED]:
        candidates += _callers(search, symbol)
    handlers = _handlers(search)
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
        return entries
    spelled = sorted((own for own in preferred - pages if handlers[own] >= _ALL_WORDS), key=lambda own: -scores[own])
    return list(dict.fromkeys([*(_served(search, calls, entries[0]) or spelled[:1]), *entries]))


def _served(search: Search, calls: Calls, client: Symbol) -> list[Symbol]:
    """The handler of the request that was asked about, if this sends it. A flow from there names its clients."""
    requested = [step.callee for step in calls.of(client) if step.how is How.REQUESTED]
    named = [own for own in requested if _name_share(search, own) >= _MOSTLY and search.corpus.allows(own.row)]
    return sorted(named, key=lambda own: -_name_share(search, own))[:1]


def _handlers(search: Search) -> dict[Symbol, float]:
    """Each with how well the words of its route and its name agree with the question's."""
    asked, found = set(search.question.words), dict[Symbol, float]()
    for route in routes_of(search.index, search.corpus.tables).routes:
        if (handler := handler_of(search.index, route)) and search.corpus.allows(handler.row):
            text = " ".join([*fixed_segments(route.path)[-2:], handler.name, _VERBS.get(route.method, "")])
            words = set(map(term, split(text)))
            shared = len(asked & words)
            found[handler] = max(
                found.get(handler, 0), (shared / max(len(asked), 1)) ** 2 * (shared / max(len(words), 1)) ** 0.3
            )
    return found


def _name_share(search: Search, symbol: Symbol) -> float:
    words = split(symbol.name)
    return sum(term(word) in search.question.terms for word in words) / max(len(words), 1)


def _callers(search: Search, symbol: Symbol) -> list[Symbol]:
    index, graph = search.index, search.graph
    links = [link for target in graph.targets([symbol]) for link in graph.users(target) if link.use is Use.CALL]
    callers = dict.fromkeys(symbol_around(index, link.file.path, link.line) for link in links if link.is_sure)
    found = [own for own in callers if own.kind is Kind.FUNCTION and index.role_of[own.row] == Role.SOURCE]
    return [own for own in found if search.corpus.allows(own.row)] if len(found) <= _FEW_CALLERS else []


def _reach(calls: Calls, start: Symbol, likelihood: Mapping[Symbol, float]) -> float:
    """Only likely functions are followed, or `main` would lead to them all."""
    total, level, seen = likelihood.get(start, 0), [start], {start}
    for depth in range(1, _DEPTH + 1):
        steps = [step for own in level for step in calls.of(own) if step.how is not How.PASSED]
        level = list(dict.fromkeys(step.callee for step in steps if step.callee in likelihood.keys() - seen))
        seen.update(level)
        total += _DECAY**depth * sum(likelihood[own] for own in level)
    return total
