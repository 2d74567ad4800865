"""The main calls below a route's handler, each under the name of the function that makes it."""

import re
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import How
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol
from libucksd.search.intents.definitions import symbol_lead
from libucksd.search.intents.findings import Lead
from libucksd.search.intents.routes.triggers import receiver_terms
from libucksd.search.intents.traces.key_lines import body_of, writes
from libucksd.search.intents.traces.route_steps import calls_of
from libucksd.search.intents.traces.steps import Visit, is_a_helper, visits
from libucksd.search.search import Search
from libucksd.source.names import last_part, looks_like_code
from libucksd.source.terms import split, term

_MOST_DIRECT, _MOST_DEEPER = 3, 2
_DOUBTFUL = (How.GUESSED, How.SENT, How.HANDED, How.OVERRIDE)
_SELVES = frozenset(map(term, ("this", "self")))
_OBSERVES = lazy_regex(r"(?:Span|_span|[tT]racer|[lL]ogger)$")


def steps_below(search: Search, handler: Symbol, lines: range) -> Iterator[Lead]:
    """Of the calls further down, only those that write something."""
    index = search.index
    found = [own for own in visits(search, calls_of(search), handler, lines) if _tells(index, own)]
    direct = [own for own in found if own.caller == handler]
    direct = sorted(direct, key=lambda own: is_a_helper(own.step.callee))[:_MOST_DIRECT]
    shown = sorted(direct, key=lambda own: (own.step.how in _DOUBTFUL, own.step.line))
    shown += _for_its_types(search, handler, lines, direct)
    for own in found:
        is_reached = own.step.how is How.CALLED and any(own.caller == one.step.callee for one in shown)
        if is_reached and len(shown) < len(direct) + _MOST_DEEPER and writes(body_of(index, own.step.callee)):
            shown.append(own)
    for own in shown:
        caller = "The handler" if own.caller == handler else own.caller.short_name
        yield symbol_lead(index, own.step.callee, f"{caller} {'may reach' if own.step.how in _DOUBTFUL else 'calls'}")


def _for_its_types(search: Search, handler: Symbol, lines: range, direct: Sequence[Visit]) -> list[Visit]:
    """A shared helper calls an interface. The implementation that runs is that of the type which the handler names."""
    words = set(
        re.findall(r"\w+", "\n".join(search.index.excerpt(handler.row).lines[lines.start - 1 : lines.stop - 1]))
    )
    return [
        Visit(own.value, own.step.callee, step)
        for own in direct
        for step in calls_of(search).of(own.step.callee)
        if step.how is How.OVERRIDE and last_part(step.callee.scope) in words
    ][:_MOST_DIRECT]


def _tells(index: Index, visit: Visit) -> bool:
    """An unresolved call of a plain word, or on the caller's own object, is mostly a library's."""
    name, text = visit.step.callee.name, index.excerpt(visit.caller.row).lines[visit.step.line - 1]
    if visit.step.how is not How.GUESSED:
        return not _OBSERVES.search(name)
    receiver, owner = receiver_terms(text, name), set(map(term, split(visit.step.callee.scope)))
    return bool(receiver & owner) or (looks_like_code(name) and not receiver & _SELVES)
