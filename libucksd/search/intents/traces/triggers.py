"""The way up from a request to the button or form that sets it off."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.graph.handoffs import end_of_block
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol, definition_range, symbol_around
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import count_terms

_MOST_LEVELS, _MOST_TRIED, _MOST_USERS = 5, 14, 12
_MAX_LINE_CHARS, _MAX_LINES_UP = 300, 150
# An attribute that binds an event, in Vue, Alpine, JSX, Svelte, Angular or plain HTML.
_BINDS = re.compile(r"""(?:(?<!\S)(?:@|v-on:|x-on:|on:?)[a-zA-Z][\w.:-]{2,40}|\(\w{1,20}\))=["'{]|addEventListener\(""")
_DECLARES = re.compile(
    r"(?:export )?(?:(?:async )?function (\w++)"
    r"|const (\w++)(?:: [^=]{1,80})? = (?:use\w++\()?(?:async )?(?:\(|\w++ =>))"
)


class Rung(NamedTuple):
    """A line on the way up."""

    file: File
    line: int
    function: Symbol | None  # None for the line that binds an event.
    is_sure: bool = True  # That it means the function of the rung below.


def way_up(search: Search, file: File, line: int) -> Sequence[Rung]:
    """From the top down to that line. If no event is found, it goes as far as there is only one way."""
    first = Rung(file, line, function_around(search.index, file, line))
    plain: tuple[Rung, ...] = (first,)
    waiting, seen = [plain], {first.function}
    for _ in range(_MOST_TRIED):
        if not waiting:
            break
        way = waiting.pop(0)
        if not way[0].function:
            return way
        above = [own for own in _users(search, way[0].function) if not own.function or own.function not in seen]
        if bound := [own for own in above if not own.function]:
            return (bound[0], *way)
        seen.update(own.function for own in above)
        longer = [(own, *way) for own in above] if len(way) < _MOST_LEVELS else []
        plain = longer[0] if way == plain and len(longer) == 1 and longer[0][0].is_sure else plain
        waiting = [*longer, *waiting]
    return plain


def function_around(index: Index, file: File, line: int) -> Symbol | None:
    """The innermost with a name, since a component holds its handlers."""
    lines, outer = lines_of(file.parsed.text), symbol_around(index, file.path, line)
    for number in range(line, max(outer.line, line - _MAX_LINES_UP, 0), -1):
        declared = _DECLARES.match(lines[number - 1][:_MAX_LINE_CHARS].lstrip())
        if declared and line <= (last := end_of_block(lines, number, len(lines))):
            return Symbol(index.row_at(file.path, number), number, declared[1] or declared[2], "", Kind.FUNCTION, last)
    return outer if outer.kind in (Kind.FUNCTION, Kind.VARIABLE) else None


def _users(search: Search, function: Symbol) -> list[Rung]:
    """Those that have most in common with the question first."""
    index, file = search.index, search.index.file(function.row)
    rungs = [*_in_its_file(index, file, function), *_elsewhere(search, function)]

    def shared(rung: Rung) -> int:
        words = count_terms(f"{rung.function.name if rung.function else ''} {rung.file.relative}")
        return len(words.keys() & search.question.terms)

    return sorted(rungs, key=lambda own: (not own.is_sure, own.file is not file, -shared(own)))


def _in_its_file(index: Index, file: File, function: Symbol) -> Iterator[Rung]:
    """By spelling, which also covers a template and a nested function."""
    named = re.compile(rf"""(?:(?<![\w.])|this\.|(?<=="))(?<![( ]["']){re.escape(function.name)}\b(?!:)""")
    own_lines = definition_range(index, function)
    for number, whole in enumerate(lines_of(file.parsed.text), 1):
        text = whole[:_MAX_LINE_CHARS]
        if number in own_lines or not (spelled := named.search(text)) or is_comment(text):
            continue
        if _BINDS.search(text[: spelled.start()]):
            yield Rung(file, number, None)
        elif text[spelled.end() :].startswith("(") and (caller := function_around(index, file, number)):
            yield Rung(file, number, caller)


def _elsewhere(search: Search, function: Symbol) -> Iterator[Rung]:
    index, graph, home = search.index, search.graph, count_terms(function.scope).keys()
    links = [link for target in graph.targets([function]) for link in graph.users(target)]
    links = [own for own in links if own.use in (Use.CALL, Use.MENTION) and own.file is not index.file(function.row)]
    links = [own for own in links if index.roles[index.live[own.file.path]] in (Role.SOURCE, Role.TEMPLATE)]
    for link in links if len(links) <= _MOST_USERS else ():
        before = lines_of(link.file.parsed.text)[link.line - 1][:_MAX_LINE_CHARS].partition(function.name)[0]
        if link.is_sure or home & count_terms(before).keys() - count_terms("api").keys():
            caller = None if _BINDS.search(before) else function_around(index, link.file, link.line)
            if caller or _BINDS.search(before):
                yield Rung(link.file, link.line, caller, link.is_sure)
