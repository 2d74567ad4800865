"""A chain of calls as lines of a reply, in the order in which they run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import Calls, How, Step
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, definition_range
from libucksd.search.intents.routes.clients import Places
from libucksd.search.intents.traces.conditions import lines_leading_to
from libucksd.search.intents.traces.key_lines import PLAIN, RETURNS, Brief, body_of, key_lines, last_return
from libucksd.search.intents.traces.steps import work_lines
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN

DOUBTS = {
    How.PASSED: " (passed on)",
    How.REQUESTED: " (over HTTP)",
    How.LIKELY_REQUESTED: " (possibly, over HTTP)",
    How.OVERRIDE: " (an override)",
    How.SENT: " (possibly receives it)",
    How.HANDED: " (takes it up by its type)",
    How.HEARD: " (possibly, by the event's name)",
    How.QUEUED: " (possibly, by the queue's name)",
    How.HOOK: " (its library may run it)",
    How.GUESSED: " (possibly)",
}
WHOLE = "(all but comments, logging and error plumbing)"
_END_SHARE = 0.07  # Of the budget.
_PLACE = lazy_regex(r"(?<= )([^\s:`]++):(\d++-\d++)")
_MOST_REPEATS = 3
_MAX_QUOTED = 160


class Hop(NamedTuple):
    caller: Symbol
    step: Step


def arrows(path: Sequence[Hop]) -> str:
    names = (step.callee.short_name + DOUBTS.get(step.how, "") for _, step in path)
    return " → ".join([path[0].caller.short_name, *names])


def heading(index: Index, symbol: Symbol, doubt: str = "") -> str:
    where = f"{index.file(symbol.row).path}:{symbol.line}-{definition_range(index, symbol)[-1]}"
    return f"{symbol.short_name}{doubt} {where}".lstrip()


def with_short_paths(lines: Iterable[str]) -> list[str]:
    """A heading gives a long path in full only the first time."""
    place = Places()
    return [own if own[:1].isdigit() else _PLACE.sub(lambda found: place(*found.groups()), own, 1) for own in lines]


def quoted_line(index: Index, row: int, line: int) -> str:
    text = lines_of(index.file(row).parsed.text)[line - 1].strip()
    return text if len(text) <= _MAX_QUOTED else f"{text[:_MAX_QUOTED]}…"


def hop_lines(search: Search, hops: Sequence[Hop]) -> Iterator[str]:
    index, steps = search.index, dict[Symbol, list[Step]]()
    for caller, step in hops:
        steps.setdefault(caller, []).append(step)
    for caller, own in steps.items():
        yield heading(index, caller)
        yield from calling_lines(index, caller, {line for step in own for line in call_lines(index, caller, step)})


def calling_lines(index: Index, caller: Symbol, lines: set[int]) -> list[str]:
    body = body_of(index, caller)
    shown = lines_leading_to(body, lines)
    for line in sorted(lines):
        text = quoted_line(index, caller.row, line)
        holder = next((own for own in body if line in own.lines), None)
        # The signature and markup are no statements, and a long statement may be cut before the call.
        if not holder or (line != holder.lines.start and text not in holder.text):
            shown.append(f"{line} {text}")
    return sorted(shown, key=lambda own: int(own.partition(" ")[0]))


def call_lines(index: Index, caller: Symbol, step: Step) -> list[int]:
    """A step is only the first such call, and its conditions alone would mislead."""
    call = re.compile(rf"[\w.$>:-]{{0,80}}\b{re.escape(step.callee.name)}\(")
    first = call.search(quoted_line(index, caller.row, step.line))
    again = [own.lines.start for own in body_of(index, caller) if first and first[0] in own.text]
    return [step.line, *again[:_MOST_REPEATS]]


def end_in_brief(search: Search, calls: Calls, end: Symbol) -> Brief:
    """What the goal does: all of it if it is short, and otherwise its calls, writes and exits."""
    room, body = _END_SHARE * CHARS_PER_TOKEN * search.max_tokens, body_of(search.index, end)
    plain = key_lines(body, (), room, PLAIN)
    if plain.is_whole:
        return plain
    work = work_lines(search.index, calls.of(end, frozenset()), body)
    main = key_lines(body, last_return(body), room, RETURNS, work)
    return main if main.lines else plain


def end_lines(search: Search, calls: Calls, end: Symbol) -> list[str]:
    brief = end_in_brief(search, calls, end)
    return [f"{heading(search.index, end)} {WHOLE if brief.is_whole else '(its main lines)'}", *brief.lines]
