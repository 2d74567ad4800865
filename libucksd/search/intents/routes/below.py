"""The main calls below a route's handler, each under the name of the function that makes it."""

import re
from collections.abc import Iterator

from libucksd.graph.calls import How
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol
from libucksd.search.intents.definitions import symbol_lead
from libucksd.search.intents.findings import Lead
from libucksd.search.intents.traces.key_lines import body_of, writes
from libucksd.search.intents.traces.route_steps import calls_of
from libucksd.search.intents.traces.steps import Visit, is_a_helper, visits
from libucksd.search.search import Search

_MOST_DIRECT, _MOST_DEEPER = 3, 2
_DOUBTFUL = (How.GUESSED, How.SENT, How.HANDED)
_OBSERVES = re.compile(r"(?:Span|_span|[tT]racer|[lL]ogger)$")


def steps_below(search: Search, handler: Symbol, lines: range) -> Iterator[Lead]:
    """Of the calls further down, only those that write something."""
    index = search.index
    found = [own for own in visits(search, calls_of(search), handler, lines) if _tells(index, own)]
    direct = [own for own in found if own.caller == handler]
    direct = sorted(direct, key=lambda own: is_a_helper(own.step.callee))[:_MOST_DIRECT]
    shown = sorted(direct, key=lambda own: (own.step.how in _DOUBTFUL, own.step.line))
    for own in found:
        is_reached = any(own.caller == one.step.callee for one in shown)
        if is_reached and len(shown) < len(direct) + _MOST_DEEPER and writes(body_of(index, own.step.callee)):
            shown.append(own)
    for own in shown:
        caller = "The handler" if own.caller == handler else own.caller.short_name
        yield symbol_lead(index, own.step.callee, f"{caller} {'may reach' if own.step.how in _DOUBTFUL else 'calls'}")


def _tells(index: Index, visit: Visit) -> bool:
    """A method of the caller's own object that was not resolved is a library's, whatever has its name."""
    name, text = visit.step.callee.name, index.excerpt(visit.caller.row).lines[visit.step.line - 1]
    is_inherited = visit.step.how is How.GUESSED and re.search(rf"\b(?:this|self)(?:\.|->){re.escape(name)}\b", text)
    return not is_inherited and not _OBSERVES.search(name)
