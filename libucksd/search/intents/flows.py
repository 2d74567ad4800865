"""The question "what happens when a user does this": the chain of steps from the client down, each in brief."""

import re
from collections.abc import Iterator, Sequence

from libucks_client.words import has_word
from libucksd.graph.calls import Calls, How
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, definition_range, extent, line_range
from libucksd.routes.table import routes_of
from libucksd.search.intents.definitions import Named, first_symbol, symbol_lead
from libucksd.search.intents.entry_points import entry_points
from libucksd.search.intents.findings import Findings, Match
from libucksd.search.intents.flow_steps import Visit, is_a_helper, visits
from libucksd.search.intents.key_lines import CHECKING, PLAIN, Statement, key_lines, statements
from libucksd.search.intents.route_clients import Places, client_lines, spelling_lines
from libucksd.search.intents.route_guards import decorators, guard_lines
from libucksd.search.intents.route_lines import labels
from libucksd.search.intents.route_steps import REQUEST, calls_of, handlers_for
from libucksd.search.intents.trace_wordings import FROM_A_SYMBOL
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN

_ENTRY_SHARE, _STEP_SHARE = 0.13, 0.06  # Of the budget.
_LONG = 80  # An entry point with more lines may do many things besides what was asked.
_MOST_STEPS, _MOST_OTHERS = 7, 2
_LOGS_IN = re.compile(r"(?i)\blog(?:s|ged|ging)? (in|out)\b")  # Taken apart, these are about logging.
_SIGNS_IN = re.compile(r"(?i)\bsign(?:s|ed|ing)? (in|out|up)\b")  # Code spells these as two words or as one.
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
    entries = named.symbols if named else entry_points(about, calls, search.question.text)
    if not entries:
        return None
    index, entry = search.index, entries[0]
    below = _steps_below(about, calls, entry)
    lines = [*_way_in(search, entry), *_chain(search, entry, below)]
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
        ],
    )


def _steps_below(search: Search, calls: Calls, entry: Symbol) -> list[Visit]:
    """The most telling first, so each comes after its caller."""
    index = search.index
    main, rows = definition_range(index, entry), extent(index, entry)
    if len(main) > _LONG and search.scores.text[rows[1:]].any():
        main = line_range(index, [max(rows, key=lambda row: search.scores.text[row])])
    return list(visits(search, calls, entry, main))[:_MOST_STEPS]


def _way_in(search: Search, entry: Symbol) -> Iterator[str]:
    table = routes_of(search.index, search.corpus.tables)
    routes = table.serving(search.index.file(entry.row), entry.line)
    routes = [own for own in routes if own.symbol in (entry, None)]
    if not routes:
        return
    first, names, place = routes[0], labels(routes), Places()
    yield f"{'; '.join(names[:2])}{'; …' if names[2:] else ''} {place(first.file.path, first.line)}"
    yield from (f" {own}" for own in client_lines(search, spelling_lines(search, table, routes), 2, place))
    yield from guard_lines(search, first)
    if "(" in first.written:
        yield f"Registered as: {lines_of(first.file.parsed.text)[first.line - 1].strip()[:200]}"


def _chain(search: Search, entry: Symbol, below: Sequence[Visit]) -> list[str]:
    """In the order of the calls, with an arrow for each level."""
    index, room = search.index, CHARS_PER_TOKEN * search.max_tokens

    def lines_from(symbol: Symbol, depth: int, doubt: str) -> list[str]:
        steps = sorted((own.step for own in below if own.caller == symbol), key=lambda step: step.line)
        under = {step: lines_from(step.callee, depth + 1, _DOUBTS.get(step.how, "")) for step in steps}
        body, calls = _body(index, symbol), {step.line for step in steps if under[step]}
        share, least = (_STEP_SHARE, CHECKING) if depth else (_ENTRY_SHARE, PLAIN)
        quoted = key_lines(body, calls, share * room, least)
        if (
            depth and not quoted and doubt != _DOUBTS[How.HANDED] and is_a_helper(symbol)
        ):  # The line that calls it says as much.
            return []
        where = f"{index.file(symbol.row).path}:{symbol.line}-{definition_range(index, symbol)[-1]}"
        title = " ".join([f"{'→' * depth} {symbol.short_name}{doubt} {where}".lstrip(), *decorators(index, symbol)])
        return [title, *quoted, *(line for lines in under.values() for line in lines)]

    return lines_from(entry, 0, "")


def _body(index: Index, symbol: Symbol) -> list[Statement]:
    """Without the signature, unless that is all of it."""
    lines = range(symbol.line, definition_range(index, symbol).stop)
    found = list(statements(lines_of(index.file(symbol.row).parsed.text), lines))
    return found[1:] or found
