"""The question "what happens when a user does this": the chain of steps from the client down, each in brief."""

import re
from collections.abc import Sequence
from functools import cache, partial

from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import Calls, How, Step
from libucksd.graph.server_actions import is_a_server_action
from libucksd.index.symbols import Symbol, definition_range, extent, line_range
from libucksd.routes.route import Route
from libucksd.search.intents.definitions import Named, first_symbol, symbol_lead
from libucksd.search.intents.findings import Findings, Match
from libucksd.search.intents.routes.guards import decorators
from libucksd.search.intents.routes.lines import labels
from libucksd.search.intents.traces.actions import Action
from libucksd.search.intents.traces.class_views import settings_of
from libucksd.search.intents.traces.conditions import deciding
from libucksd.search.intents.traces.entry_points import Starts, entry_points
from libucksd.search.intents.traces.front import front_of, routes_to
from libucksd.search.intents.traces.hops import DOUBTS, WHOLE, heading, with_short_paths
from libucksd.search.intents.traces.key_lines import (
    CHECKING,
    PLAIN,
    body_of,
    builder_lines,
    key_lines,
    last_return,
    refuses,
    with_records,
    writes,
)
from libucksd.search.intents.traces.phrases import REQUEST
from libucksd.search.intents.traces.route_steps import calls_of, handlers_for
from libucksd.search.intents.traces.steps import Visit, is_a_helper, visits, work_lines
from libucksd.search.intents.traces.wordings import FROM_A_SYMBOL
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.terms import count_terms

_FLOW_SHARE, _ENTRY_SHARE, _STEP_SHARE = 0.5, 0.18, 0.075  # Of the budget.
_CORE_SHARE = 0.25  # For the step that does what was asked.
_LONG = 80  # An entry point with more lines may do many things besides what was asked.
_SHORT = 6  # A step that writes is given whole if it has no more statements.
_THIN = 2
_NEAR = 2  # Below this level, a step must write or refuse.
_OF_ENTRY = 0.25  # It is given nearly whole anyway.
_MOST_OTHERS, _MOST_ASKED = 2, 4
_LOGS_IN = lazy_regex(r"(?i)\blog(?:s|ged|ging)? (in|out)\b")  # Taken apart, these are about logging.
_SIGNS_IN = lazy_regex(r"(?i)\bsign(?:s|ed|ing)? (in|out|up)\b")  # Code spells these as two words or as one.
_UNSURE = (How.GUESSED, How.HANDED, How.HEARD, How.QUEUED, How.LIKELY_REQUESTED)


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
    index = search.index
    front = front_of(about, calls, entries[0], action, may_move=not named)
    entry, routes = front.handler, routes_to(search, front.handler, action)
    below = _steps_below(about, calls, entry, routes)
    names = " ".join([entry.short_name, *labels(routes)])
    # A control alone shows little: one listener may serve every key.
    is_served = routes or entry != entries[0] or is_a_server_action(index, entry)
    is_loose = (is_a_guess or not (named or (front.lines and is_served))) and not action.is_all_in(names)
    asked = () if named else _asked_lines(about, entry)
    lines = [*front.lines, *_Flow(search, calls, entry, front.how, asked, action).fitted(below)]
    if is_close:
        starts = " or at ".join(_start(search, own, action) for own in entries[:2])
        lines.insert(
            0, f"Unsure: it may start at {starts}{'. The first is not named for just that' if is_loose else ''}"
        )
    elif is_loose:
        lines.insert(0, "Unsure: no handler is named for just that, and this one fits best")
    title = "Also defined" if named else "Other places to start"
    unnamed = [own for own in entries[1:] if named or not has_word(" ".join(lines), own.name)]
    is_settled = not named and not is_a_guess and entry == entries[0] and routes
    others = [symbol_lead(index, own, title) for own in unnamed[:_MOST_OTHERS] if not is_settled]
    return Findings(
        f"From {entries[0].short_name}: the main steps and their main lines",
        leads=others,
        preface=with_short_paths(lines),
        matches=[Match(index.file(entry.row), entry.line, True)]
        + [
            Match(index.file(step.callee.row), step.callee.line, step.how not in _UNSURE)
            for _, _, step in below
            if any(f"→ {step.callee.short_name} " in line for line in lines)
        ],
    )


def _steps_below(search: Search, calls: Calls, entry: Symbol, routes: Sequence[Route]) -> list[Visit]:
    """The most telling first, so each comes after its caller."""
    index = search.index
    main, rows = definition_range(index, entry), extent(index, entry)
    if len(main) > _LONG and search.scores.text[rows[1:]].any():
        main = line_range(index, [max(rows, key=lambda row: search.scores.text[row])])
    return list(visits(search, calls, entry, main, routes[0].action if routes else ""))


def _start(search: Search, entry: Symbol, action: Action) -> str:
    where = [*labels(routes_to(search, entry, action))[:1], f"{search.index.file(entry.row).path}:{entry.line}"]
    return f"{entry.short_name} ({', '.join(where)})"


def _asked_lines(search: Search, entry: Symbol) -> list[int]:
    """The few that have a word of the question which the entry point's name lacks, such as the field that is set."""
    words = set(search.question.words) - count_terms(entry.short_name).keys()
    found = [own.lines.start for own in body_of(search.index, entry) if words & count_terms(own.text).keys()]
    return found if len(found) <= _MOST_ASKED else []


class _Flow:
    """The steps from an entry point down, in the order of the calls, with an arrow for each level."""

    def __init__(
        self, search: Search, calls: Calls, entry: Symbol, how: How, asked: Sequence[int], action: Action
    ) -> None:
        self._index, self._calls, self._room = search.index, calls, CHARS_PER_TOKEN * search.max_tokens
        self._entry, self._how, self._asked, self._action = entry, how, asked, action
        self._body = cache(partial(body_of, search.index))

    def fitted(self, below: Sequence[Visit]) -> list[str]:
        """With as many of the steps as fit. The entry point has the room that they leave."""
        core = self._core(below)
        for count in range(len(below), -1, -1):
            lines = self._lines(below[:count], core, _ENTRY_SHARE * self._room)
            spare = _FLOW_SHARE * self._room - sum(map(len, lines))
            if spare >= 0:
                return self._lines(below[:count], core, _ENTRY_SHARE * self._room + spare)
        return lines

    def _core(self, below: Sequence[Visit]) -> Symbol:
        """A long and telling step that writes and is named for the action, or else the entry point."""
        named = [own for own in below if self._action.is_said_by(own.step.callee.short_name)]
        thin = {own.step.callee for own in named if len(self._body(own.step.callee)) <= _SHORT}
        named += [own for own in below if own.caller in thin]
        values = {own.step.callee: own.value for own in named if writes(self._body(own.step.callee))}
        return max([self._entry, *values], key=lambda own: len(self._body(own)) * values.get(own, _OF_ENTRY) ** 0.5)

    def _lines(self, below: Sequence[Visit], core: Symbol, entry_chars: float) -> list[str]:
        index, calls, step_chars = self._index, self._calls, _STEP_SHARE * self._room
        # Below a thin wrapper, the first step is the real handler.
        first_chars = step_chars * (2 if len(self._body(self._entry)) <= _THIN else 1)

        def lines_from(symbol: Symbol, depth: int, how: How, doubt: str) -> list[str]:
            steps = sorted((own.step for own in below if own.caller == symbol), key=lambda step: step.line)
            under = {step: lines_from(step.callee, depth + 1, step.how, _doubt(calls, symbol, step)) for step in steps}
            followed = {step.line for step in steps if under[step]}
            has_only_hooks = {step.how for step in steps} == {How.HOOK}
            body = settings_of(index, symbol) if has_only_hooks else self._body(symbol)
            body = with_records(body) if symbol == core else body
            work = work_lines(index, calls.of(symbol), body)
            is_short = len(body) <= _SHORT and (writes(body) or self._action.is_said_by(symbol.name))
            is_main = not depth or symbol == core or is_short
            if not depth:
                chars, followed = entry_chars, {*followed, *self._asked, *last_return(body)}
            else:
                chars = _CORE_SHARE * self._room if symbol == core else first_chars if depth == 1 else step_chars
                followed |= {body[at].lines.start for at in deciding(body, followed)}
            quoted, is_whole, _ = key_lines(body, followed, chars, PLAIN if is_main else CHECKING, work)
            is_slight = not quoted or not (body[1:] or followed or writes(body) or how is How.OVERRIDE)
            is_minor = is_a_helper(symbol) or (depth > _NEAR and not refuses(body))
            is_aside = is_minor and not followed and not writes(body)
            if depth and (is_slight or is_aside) and how not in (How.HANDED, How.HEARD):
                return []  # The line that calls it says as much.
            title = [f"{'→' * depth} {heading(index, symbol, doubt)}".lstrip(), *decorators(index, symbol)]
            if has_only_hooks:
                title.append("(its settings)")
            elif is_whole and (not depth or symbol == core):
                title.append(WHOLE)
            return [
                " ".join(title),
                *builder_lines(index, symbol),
                *quoted,
                *(line for lines in under.values() for line in lines),
            ]

        return lines_from(self._entry, 0, self._how, DOUBTS[self._how] if self._how in _UNSURE else "")


def _doubt(calls: Calls, caller: Symbol, step: Step) -> str:
    alike = [own for own in calls.of(caller) if own.how is step.how and own.callee.name == step.callee.name]
    if step.how is How.OVERRIDE and alike[1:]:
        return " (one of its implementations)"
    return "" if step.how is How.OVERRIDE else DOUBTS.get(step.how, "")
