"""The question "what happens when a user does this": the chain of steps from the client down, each in brief."""

import re
from collections.abc import Iterator, Sequence

from libucks_client.words import has_word
from libucksd.graph.calls import Calls, How, Step
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, definition_range, extent, line_range
from libucksd.routes.route import Route
from libucksd.routes.table import routes_of
from libucksd.search.intents.definitions import Named, first_symbol, symbol_lead
from libucksd.search.intents.findings import Findings, Match
from libucksd.search.intents.routes.clients import NO_CLIENT, Places, client_lines, spelling_lines
from libucksd.search.intents.routes.guards import decorators, guard_lines
from libucksd.search.intents.routes.lines import labels
from libucksd.search.intents.traces.actions import Action
from libucksd.search.intents.traces.entry_points import Starts, entry_points
from libucksd.search.intents.traces.key_lines import CHECKING, PLAIN, Statement, body_of, key_lines, writes
from libucksd.search.intents.traces.route_steps import REQUEST, calls_of, handlers_for
from libucksd.search.intents.traces.steps import Visit, is_a_helper, is_logic, visits
from libucksd.search.intents.traces.wordings import FROM_A_SYMBOL
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.terms import count_terms

_FLOW_SHARE, _ENTRY_SHARE, _STEP_SHARE = 0.4, 0.15, 0.075  # Of the budget.
_WHOLE = "(all but comments, logging and error plumbing)"
_LONG = 80  # An entry point with more lines may do many things besides what was asked.
_SHORT = 6  # A step that writes is given whole if it has no more statements.
_THIN = 2
_MOST_OTHERS, _MOST_ASKED = 2, 4
_LOGS_IN = re.compile(r"(?i)\blog(?:s|ged|ging)? (in|out)\b")  # Taken apart, these are about logging.
_SIGNS_IN = re.compile(r"(?i)\bsign(?:s|ed|ing)? (in|out|up)\b")  # Code spells these as two words or as one.
_CALLED = re.compile(r"\b(\w++)\(")
_DOUBTS = {
    How.PASSED: " (passed on)",
    How.REQUESTED: " (over HTTP)",
    How.GUESSED: " (possibly)",
    How.HANDED: " (takes it up by its type)",
    How.SENT: " (possibly receives it)",
}


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    calls = calls_of(search)
    named = first_symbol(search, FROM_A_SYMBOL(search.question.text))
    if re.fullmatch(REQUEST, subjects[0]):
        named = Named(subjects[0], handlers_for(search, subjects[0]))
    if named and not named.symbols:
        return None
    about = search.about(_SIGNS_IN.sub(r"sign \1 sign\1", _LOGS_IN.sub(r"log\1", subjects[0])))
    action = Action.of(subjects[0])
    entries, is_close, is_a_guess = (
        Starts(named.symbols) if named else entry_points(about, calls, action, search.question.text)
    )
    if not entries:
        return None
    index, entry = search.index, entries[0]
    below = _steps_below(about, calls, entry)
    lines = [*_way_in(search, entry), *_chain(search, calls, entry, below, () if named else _asked_lines(about, entry))]
    if is_close:
        lines.insert(0, f"Unsure: it may start at {' or at '.join(_start(search, own) for own in entries[:2])}")
    elif is_a_guess:
        lines.insert(0, "Unsure: no handler is named for just that, and this one fits best")
    title = "Also defined" if named else "Other places to start"
    unnamed = [own for own in entries[1:] if named or not has_word(" ".join(lines), own.name)]
    others = [symbol_lead(index, own, title) for own in unnamed[:_MOST_OTHERS]]
    return Findings(
        f"From {entry.short_name}: the main steps and their main lines",
        leads=others,
        preface=lines,
        matches=[Match(index.file(entry.row), entry.line, True)]
        + [
            Match(index.file(step.callee.row), step.callee.line, step.how not in (How.GUESSED, How.HANDED))
            for _, _, step in below
            if any(f"→ {step.callee.short_name} " in line for line in lines)
        ],
    )


def _steps_below(search: Search, calls: Calls, entry: Symbol) -> list[Visit]:
    """The most telling first, so each comes after its caller."""
    index = search.index
    main, rows = definition_range(index, entry), extent(index, entry)
    if len(main) > _LONG and search.scores.text[rows[1:]].any():
        main = line_range(index, [max(rows, key=lambda row: search.scores.text[row])])
    return list(visits(search, calls, entry, main))


def _routes(search: Search, entry: Symbol) -> list[Route]:
    routes = routes_of(search.index, search.corpus.tables).serving(search.index.file(entry.row), entry.line)
    return [own for own in routes if own.symbol in (entry, None)]


def _start(search: Search, entry: Symbol) -> str:
    where = [*labels(_routes(search, entry))[:1], f"{search.index.file(entry.row).path}:{entry.line}"]
    return f"{entry.short_name} ({', '.join(where)})"


def _way_in(search: Search, entry: Symbol) -> Iterator[str]:
    table, routes = routes_of(search.index, search.corpus.tables), _routes(search, entry)
    if not routes:
        return
    first, names, place = routes[0], labels(routes), Places()
    yield f"{'; '.join(names[:2])}{'; …' if names[2:] else ''} {place(first.file.path, first.line)}"
    clients = list(client_lines(search, spelling_lines(search, table, routes), 2, place))
    yield from (f" {own}" for own in clients or [NO_CLIENT])
    yield from guard_lines(search, first)
    if "(" in first.written:
        yield f"Registered as: {lines_of(first.file.parsed.text)[first.line - 1].strip()[:200]}"


def _asked_lines(search: Search, entry: Symbol) -> list[int]:
    """The few that have a word of the question which the entry point's name lacks, such as the field that is set."""
    words = set(search.question.words) - count_terms(entry.short_name).keys()
    found = [own.lines.start for own in body_of(search.index, entry) if words & count_terms(own.text).keys()]
    return found if len(found) <= _MOST_ASKED else []


def _chain(search: Search, calls: Calls, entry: Symbol, below: Sequence[Visit], asked: Sequence[int]) -> list[str]:
    """With as many of the steps as fit. The entry point has the room that they leave."""
    room = CHARS_PER_TOKEN * search.max_tokens
    for count in range(len(below), -1, -1):
        lines = _lines(search, calls, entry, below[:count], asked, _ENTRY_SHARE * room)
        spare = _FLOW_SHARE * room - sum(map(len, lines))
        if spare >= 0:
            return _lines(search, calls, entry, below[:count], asked, _ENTRY_SHARE * room + spare)
    return lines


def _lines(
    search: Search, calls: Calls, entry: Symbol, below: Sequence[Visit], asked: Sequence[int], entry_chars: float
) -> list[str]:
    """In the order of the calls, with an arrow for each level."""
    index, step_chars = search.index, _STEP_SHARE * CHARS_PER_TOKEN * search.max_tokens
    # Below a thin wrapper, the first step is the real handler.
    first_chars = step_chars * (2 if len(body_of(index, entry)) <= _THIN else 1)

    def lines_from(symbol: Symbol, depth: int, how: How, doubt: str) -> list[str]:
        steps = sorted((own.step for own in below if own.caller == symbol), key=lambda step: step.line)
        under = {step: lines_from(step.callee, depth + 1, step.how, _doubt(calls, symbol, step)) for step in steps}
        followed = {step.line for step in steps if under[step]}
        body = body_of(index, symbol)
        work = _work_lines(index, calls.of(symbol), body)
        least = PLAIN if not depth or (len(body) <= _SHORT and writes(body)) else CHECKING
        if not depth:
            quoted, is_whole = key_lines(body, {*followed, *asked}, entry_chars, least, work)
        else:
            quoted, is_whole = key_lines(body, followed, first_chars if depth == 1 else step_chars, least, work)
        is_slight = not quoted or not (body[1:] or followed or writes(body) or how is How.OVERRIDE)
        if depth and is_slight and how is not How.HANDED:  # The line that calls it says as much.
            return []
        where = f"{index.file(symbol.row).path}:{symbol.line}-{definition_range(index, symbol)[-1]}"
        title = [f"{'→' * depth} {symbol.short_name}{doubt} {where}".lstrip(), *decorators(index, symbol)]
        if is_whole and not depth:
            title.append(_WHOLE)
        return [" ".join(title), *quoted, *(line for lines in under.values() for line in lines)]

    return lines_from(entry, 0, How.CALLED, "")


def _work_lines(index: Index, steps: Sequence[Step], body: Sequence[Statement]) -> set[int]:
    """Those that call other logic of the repo. A step is only the first call of its function."""
    work = [own for own in steps if is_logic(index, own.callee) and not is_a_helper(own.callee)]
    names = {own.callee.name for own in work}
    again = (own.lines.start for own in body if names.intersection(_CALLED.findall(own.text)))
    return {*(own.line for own in work), *again}


def _doubt(calls: Calls, caller: Symbol, step: Step) -> str:
    alike = [own for own in calls.of(caller) if own.how is step.how and own.callee.name == step.callee.name]
    if step.how is How.OVERRIDE and alike[1:]:
        return " (one of its implementations)"
    return _DOUBTS.get(step.how, "")
