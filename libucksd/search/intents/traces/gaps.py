"""What is known when no chain of calls joins two ends: the way down from one, and the way up from the other."""

import re
from collections.abc import Iterator, Mapping, Sequence

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.graph.calls import How
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol, definition_range
from libucksd.search.intents.definitions import symbol_lead
from libucksd.search.intents.findings import Findings, Lead
from libucksd.search.intents.traces.ends import End
from libucksd.search.intents.traces.hops import arrows, calling_lines, end_lines, heading, hop_lines, quoted_line
from libucksd.search.intents.traces.key_lines import CHECKING, body_of, key_lines, writes
from libucksd.search.intents.traces.path_search import Outcome, Path, PathSearch
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.terms import count_terms

_MOST_CALLERS, _MOST_MARKS = 4, 2
_MOST_HOPS = 5  # Of a way up that ends nowhere in particular.
_LEAST_SHARED = 2  # One word, such as `service`, may be chance.
_LAST_CHARS = 400
_HOOK = lazy_regex(r"(?:\b|::)(?:[oO]n|[pP]re|[pP]ost|[bB]efore|[aA]fter)(?:_([a-z]++)|([A-Z][a-z]++))")
_MARK = lazy_regex(r"@[a-zA-Z]|#?\[[A-Z]")


def across_the_gap(search: Search, start: End, goal: End, finder: PathSearch, outcome: Outcome) -> Findings:
    index = search.index
    remark = f"No call path found from {start.name} to {goal.name}"
    if not finder.last_steps:
        remark += f": no call of {goal.name} was found"
    elif outcome.is_whole:
        remark += f", through the {counted(len(outcome.reached), 'definition')} that it was seen to reach"
    else:
        remark += f" in the time allowed, through the nearest {counted(len(outcome.reached), 'definition')}"
    remark += ". Reflection and calls by a library are not followed"
    ways = finder.ways_up(finder.likely_last_steps)
    ways = {own: way for own, way in ways.items() if index.role_of[own.row] == Role.SOURCE}
    ways = ways if finder.last_steps else {goal.symbols[0]: ()}
    tops = [own for own in ways if not finder.callers.get(own, finder.last_steps)]
    top, bottom, hook_lines = _likeliest_link(index, outcome.reached, ways, tops)
    down, up = outcome.reached[bottom], ways[top] if top else ()
    lines = [f"Down from the start: {arrows(down)}"] if down else []
    lines += [*hop_lines(search, down), heading(index, bottom)]
    if hook_lines:
        lines += calling_lines(index, bottom, hook_lines)
    else:
        lines += key_lines(body_of(index, bottom), (), _LAST_CHARS, CHECKING).lines
    if top:
        lines += _gap_lines(index, top, top in tops, min(hook_lines, default=0))
        lines += [f"On to the goal: {arrows(up)}", *hop_lines(search, up)] if up else []
    if not goal.is_foreign:
        lines += end_lines(search, finder.calls, up[-1].step.callee if up else goal.symbols[0])
    callers = [own for own in finder.last_steps if index.role_of[own.row] == Role.SOURCE] or list(finder.last_steps)
    others = [own for own in callers if all(own != hop.caller for hop in up)]
    if others[_MOST_CALLERS:]:
        remark += f" | {_MOST_CALLERS} of {len(others):,} other callers are listed"
    leads = [_caller_lead(index, goal, finder, own) for own in others[:_MOST_CALLERS]]
    return Findings(remark, leads=sorted(leads, key=lambda own: own.title), preface=lines)


def _likeliest_link(
    index: Index, reached: Mapping[Symbol, Path], ways: Mapping[Symbol, Path], tops: Sequence[Symbol]
) -> tuple[Symbol | None, Symbol, set[int]]:
    """Where the way up ends and where the way down does, with the lines of the second that may run the first.

    A library runs a hook such as `onFlush` or `post_save` inside the call that it is named for.
    """
    reached = {own: path for own, path in reached.items() if _guesses(path) == 0}
    words = {term for own in list(reached)[:1] for term in count_terms(own.short_name)}

    def likeliest_first(symbol: Symbol) -> tuple[int, int, int]:
        return -len(words & count_terms(symbol.short_name).keys()), _guesses(ways[symbol]), len(ways[symbol])

    for top in sorted(tops, key=likeliest_first):
        verbs = {(own[0] or own[1]).lower() for own in _HOOK.findall(" ".join([top.name, *_marks(index, top)]))}
        call = re.compile(rf"(?:\.|->|::)(?:{'|'.join(verbs)})\(", re.IGNORECASE)
        for symbol in reached if verbs else ():
            if lines := {own.lines.start for own in body_of(index, symbol) if call.search(own.text)}:
                return top, symbol, lines
    near = [own for own in tops or ways if len(ways[own]) <= _MOST_HOPS]
    nearest = min(near, key=likeliest_first, default=None)
    ahead = [nearest, *(hop.step.callee for hop in ways[nearest])] if nearest else []
    return nearest, _way_down(index, reached, ahead), set()


def _way_down(index: Index, reached: Mapping[Symbol, Path], ahead: Sequence[Symbol]) -> Symbol:
    """The nearest definition whose name is most like those beyond the gap, or else the nearest that writes."""
    start = next(iter(reached))
    words = {term for own in ahead for term in count_terms(own.short_name)} - count_terms(start.short_name).keys()
    shared = {own: len(words & count_terms(own.short_name).keys()) for own in reached}
    likest = max(shared, key=shared.__getitem__)
    if shared[likest] >= _LEAST_SHARED:
        return likest
    return next((own for own in reached if writes(body_of(index, own))), start)


def _guesses(path: Path) -> int:
    return sum(hop.step.how is How.GUESSED for hop in path)


def _marks(index: Index, symbol: Symbol) -> list[str]:
    """The decorators and attributes of a function and of its class, by which a library may know it."""
    numbers = list(range(definition_range(index, symbol).start, symbol.line))
    if symbol.scope and (line := index.chunk(symbol.row).scope_line):
        numbers += range(max(line - _MOST_MARKS, 1), line + 1)
    lines = ((number, quoted_line(index, symbol.row, number)) for number in numbers)
    return [f"{number} {text}" for number, text in lines if _MARK.match(text)][:_MOST_MARKS]


def _gap_lines(index: Index, top: Symbol, is_uncalled: bool, hook_line: int) -> Iterator[str]:
    if hook_line:
        guess = f"By its name, a library may run it in line {hook_line}"
        yield f"Gap: no source was seen to call {top.short_name}. {guess}"
    elif is_uncalled:
        yield f"Gap: no source was seen to call {top.short_name}, or to join it to the start"
    else:
        yield f"Gap: nothing was seen to join the start to {top.short_name}"
    yield from (f" marked {index.file(top.row).path}:{own}" for own in _marks(index, top))


def _caller_lead(index: Index, goal: End, finder: PathSearch, caller: Symbol) -> Lead:
    """The callers of one namesake are not another's."""
    step = finder.last_steps[caller]
    title = f"{'Other callers' if step.how is How.CALLED else 'Other possible callers'} of {goal.name}"
    return symbol_lead(index, caller, f"{title} in {index.file(step.callee.row).path}" if goal.symbols[1:] else title)
