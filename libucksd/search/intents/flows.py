"""The question "what happens when a user does this": the best entry point, and then what it calls."""

import heapq
import math
import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from libucksd.graph.calls import Calls, How, Step
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range, extent, line_range, rows_that_may_hold
from libucksd.routes.table import routes_of
from libucksd.search.intents.definitions import Named, first_symbol, symbol_lead
from libucksd.search.intents.entry_points import entry_points
from libucksd.search.intents.findings import Findings, Hit, Lead, Span
from libucksd.search.intents.phrasings import Phrasings, plain
from libucksd.search.intents.route_lines import labels
from libucksd.search.intents.route_steps import REQUEST, calls_of, handlers_for
from libucksd.search.scores import relative
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part, looks_like_code

_FROM_A_SYMBOL = Phrasings(
    r"what happens (?:when|if|after|once) X (?:is called|is invoked|runs|is run|gets called)",
    r"what happens (?:when|if) (?:i|we|you) (?:call|run|invoke) X",
    r"what happens (?:in|inside) X",
    r"(?:trace|follow|walk(?: me)? through|step through|(?:the )?(?:call tree|call graph|flow) (?:of|from|for)) X",
)
_FROM_A_ROUTE = re.compile(
    rf"(?:what happens (?:on|for|at|when (?:\w+ ){{1,5}}?)|trace|follow|walk(?: me)? through) ?`?({REQUEST}?)`?"
    r"(?: is (?:called|hit|requested|sent)| arrives| comes in)?"
)
_ACTOR = r"(?:i|we|you|someone|somebody|(?:an?|the) (?:\w+ )?(?:admin\w*|client|guest|\w+[eo]r))"
_DONE = r"(?:creat|sav|delet|upload|submitt|receiv|add|remov|updat|start|publish|import|request|post|click|press)ed"
_ASKS = re.compile(
    r"what(?: all| exactly)? (?:happens|runs|code runs)(?: \w+){0,4}? (?:when|after|once) "
    rf"({_ACTOR} (?!is |are |has no |does not |doesn't |cannot ).+"
    rf"|.+ is (?:{_DONE}|sent)\b.*|.+ (?:arrives|comes in|starts).*)"
    r"|(?:trace|follow|walk(?: me)? through|step through) (?:what happens (?:when|after) |how )?(.+)"
    r"|(?:(?:what is|show(?: me)?|explain|describe) )?(?:the )?(?:flow (?:of|for|when) (.+)|(.{3,60}) flow)",
    re.IGNORECASE,
)
_FILLER = re.compile(r"(?i)^(?:an?|the) user |,? (?:end.to.end|step by step|arrives|comes in|flow)\b")
_TRUST = {How.CALLED: 1.0, How.PASSED: 0.7, How.REQUESTED: 1.0, How.OVERRIDE: 0.9, How.GUESSED: 0.5}
_ASIDE = 0.3
_SHARE = 0.45  # Of the budget, for all that is quoted.
_ENTRY_SHARE = 0.7  # Of that.
_WHOLE_TOKENS = 260  # A longer callee is only named, unless it is most of the answer.
_LEAST_QUOTED, _LEAST_NAMED = 0.3, 0.08
_MOST_FOLLOWED, _MOST_LEADS, _MOST_OTHERS = 14, 8, 3


class _Visit(NamedTuple):
    value: float  # How much of the answer it is, where the entry point is 1.
    caller: Symbol
    step: Step


def recognize(text: str) -> list[str]:
    """What is done, in words or by name."""
    match = _FROM_A_ROUTE.fullmatch(plain(text[:1].lower() + text[1:])) or _ASKS.fullmatch(plain(text))
    return _FROM_A_SYMBOL(text) or ([_FILLER.sub("", next(filter(None, match.groups())))] if match else [])


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    calls = calls_of(search)
    named = first_symbol(search, _FROM_A_SYMBOL(search.question.text))
    if re.fullmatch(REQUEST, subjects[0]):
        named = Named(subjects[0], handlers_for(search, subjects[0]))
    if named and not named.symbols:
        return None
    about = search.about(subjects[0])
    entries = named.symbols if named else entry_points(about, calls)
    if not entries:
        return None
    findings = flow_from(about, calls, entries[0])
    title = "Also defined" if named else "Other places to start"
    others = [symbol_lead(search.index, own, title) for own in entries[1:]]
    shown = {span.row for span in findings.spans} | {lead.row for lead in findings.leads}
    others = [lead for lead in others if lead.row not in shown][:_MOST_OTHERS]
    return findings._replace(leads=[*findings.leads, *others])


def flow_from(search: Search, calls: Calls, entry: Symbol) -> Findings:
    index, room = search.index, _SHARE * search.max_tokens
    spans, hits, leads = [_whole(index, entry)], list[Hit](), list[Lead]()
    main, rows = definition_range(index, entry), extent(index, entry)
    if _tokens(index, entry) > room and search.scores.text[rows[1:]].any():  # It may do many things besides this.
        spans = [Span(entry.row, 0, "flow", main, most_chars=int(CHARS_PER_TOKEN * room * _ENTRY_SHARE))]
        main = line_range(index, [max(rows, key=lambda row: search.scores.text[row])])
    room -= min(_tokens(index, entry), room * _ENTRY_SHARE)
    quoted, below_a_quote = {entry}, set[Symbol]()
    for value, caller, step in _visits(search, calls, entry, main):
        callee, tokens = step.callee, _tokens(index, step.callee)
        is_sure = step.how is not How.GUESSED
        if is_sure and value >= _LEAST_QUOTED and tokens <= min(room, _WHOLE_TOKENS * (1 + value)):
            spans.append(_whole(index, callee))
            quoted.add(callee)
            room -= tokens
            if caller not in quoted:  # Its call is shown, so that the chain has no gap.
                hits.append(Hit(index.row_at(index.file(caller.row).path, step.line), step.line, "call"))
        elif caller in quoted or caller in below_a_quote:
            below_a_quote.update([callee] if caller in quoted else ())
            verb = "Called" if is_sure else "Possibly called"
            leads.append(symbol_lead(index, callee, f"{verb} by {caller.short_name}"))
        if len(leads) == _MOST_LEADS:
            break
    served = labels(routes_of(index, search.corpus.tables).served_by(entry))
    routes = f" ({'; '.join(served[:2])}{'; …' if served[2:] else ''})" if served else ""
    return Findings(f"From {entry.short_name}{routes}, through its main calls in this repo", spans, hits, leads)


def _visits(search: Search, calls: Calls, entry: Symbol, main: range) -> Iterator[_Visit]:
    """The most telling calls first. `main` are the lines of the entry point that matter most."""
    index, relevance, order = search.index, relative(search.scores.text), count()
    waiting, seen = list[tuple[float, int, Symbol, Step]](), {entry}

    def offer(caller: Symbol, value: float) -> None:
        steps = [step for step in calls.of(caller) if step.callee not in seen and _is_logic(index, step.callee)]
        for step in steps:
            seen.add(step.callee)
            rivals = sum(own.line == step.line and own.how is step.how is not How.CALLED for own in steps)
            bearing = 0.45 + 0.55 * min(2 * relevance[extent(index, step.callee)].max(), 1)
            own = value * _TRUST[step.how] * bearing * _rarity(index, step.callee) / max(rivals, 1) / len(steps) ** 0.15
            own *= 1 if caller != entry or step.line in main else _ASIDE
            heapq.heappush(waiting, (-own, next(order), caller, step))

    offer(entry, 1)
    for _ in range(_MOST_FOLLOWED):
        if not waiting or -waiting[0][0] < _LEAST_NAMED:
            return
        value, _, caller, step = heapq.heappop(waiting)
        yield _Visit(-value, caller, step)
        offer(step.callee, -value)


def _is_logic(index: Index, symbol: Symbol) -> bool:
    """A declaration with no body says nothing."""
    is_own = index.role_of[symbol.row] == Role.SOURCE
    return is_own and symbol.kind is Kind.FUNCTION and len(definition_range(index, symbol)) > 1


def _rarity(index: Index, symbol: Symbol) -> float:
    """A helper that half the repo calls is not what sets this flow apart. A plain word is counted with its type."""
    name = symbol.name if looks_like_code(symbol.name) else f"{last_part(symbol.scope)} {symbol.name}"
    rows = rows_that_may_hold(index, name.replace(" __init__", "").replace("__construct", last_part(symbol.scope)))
    files = len(np.unique(index.file_of[rows[index.role_of[rows] == Role.SOURCE]]))
    return 1 / (1 + 0.6 * math.pow(math.log(max(files / 3, 1)), 1.5))


def _tokens(index: Index, symbol: Symbol) -> float:
    lines = index.excerpt(symbol.row).lines
    return sum(len(lines[number - 1]) + 5 for number in definition_range(index, symbol)) / CHARS_PER_TOKEN


def _whole(index: Index, symbol: Symbol) -> Span:
    return Span(symbol.row, symbol.line, "flow", definition_range(index, symbol))
