"""The code that an end of a call path stands for: a route, a name, a name in a string, or a description."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.graph.events import registered_at
from libucksd.index.index import lines_of
from libucksd.index.symbols import Symbol, symbol_around, symbols_in
from libucksd.routes.candidates import files_with
from libucksd.search.intents.definitions import look_up
from libucksd.search.intents.traces.actions import Action
from libucksd.search.intents.traces.entry_points import entry_points
from libucksd.search.intents.traces.phrases import REQUEST, WORD, is_code, names_in
from libucksd.search.intents.traces.route_steps import calls_of, handlers_for
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import name_parts
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import count_terms

_MOST_NAMESAKES = 8

_ON_THE_WAY = lazy_regex(r"(?i) (?:through|via|by way of) ")  # What follows is no part of the goal.
_IN_A_PHRASE = lazy_regex(rf"(?<![^ `])({REQUEST})")
_ROLES = lazy_regex(
    r"(?i)\b(?:the|an?|web|api|endpoint|route|handler|view|function|method|background|task|job|command|event)\b|'s\b"
)


class End(NamedTuple):
    name: str
    symbols: Sequence[Symbol]  # The likeliest first.
    reading: str = ""  # How it was taken, unless that is plain.
    is_foreign: bool = False  # The implementation does not define it, so its symbols are the lines that call it.


def end_named(search: Search, written: str) -> End:
    if request := _IN_A_PHRASE.search(written):
        return End(written, handlers_for(search, request[1].rstrip("`")))
    if " " not in written and (symbols := _defined(search, written)):
        return End(written, symbols)
    if " " not in written and (symbols := _functions_in(search, written)):
        return End(written, symbols, f"`{written}` is taken as the functions in that file")
    bare = " ".join(_ROLES.sub("", written).split())
    words = WORD.findall(bare)
    names = names_in(bare)[::-1] or words[-1:] * (len(words) == 1)
    found = _by_name(search, bare, names) or [own for name in names for own in _by_string(search, name)]
    if not found and words and not any(map(is_code, words)):
        about = search.about(bare)
        found = list(entry_points(about, calls_of(about), Action.of(bare), written).symbols[:1])
    if not found:
        return End(written, [])
    place = f"{found[0].short_name} {search.index.file(found[0].row).path}:{found[0].line}"
    return End(written, found, f"`{written}` is taken as {place}{f', or {len(found) - 1} more' if found[1:] else ''}")


def goal_named(search: Search, written: str, start: End) -> End:
    """A path from the implementation never ends in a test's stand-in. It may end at a call of a library."""
    written = _ON_THE_WAY.split(written, maxsplit=1)[0]
    index, goal = search.index, end_named(search, written)
    if any(index.role_of[own.row] == Role.TEST for own in start.symbols):
        return goal
    if symbols := [own for own in goal.symbols if index.role_of[own.row] != Role.TEST]:
        return goal._replace(symbols=symbols)
    if " " not in written and (calls := _calls_of(search, written.removesuffix("()"))):
        return End(written, calls, f"No definition of {written} was found outside tests, so it ends at a call", True)
    return goal


def _calls_of(search: Search, written: str) -> list[Symbol]:
    index, name = search.index, (name_parts(written) or [written])[-1]
    call, found = re.compile(rf"(?<!\w){re.escape(written)}\("), list[Symbol]()
    for file in files_with(index, written):
        for number, line in enumerate(lines_of(file.parsed.text), 1):
            if call.search(line) and not is_comment(line) and index.role_at(file.path, number) is Role.SOURCE:
                found.append(Symbol(index.row_at(file.path, number), number, name, "", Kind.FUNCTION, number))
    return found


def _defined(search: Search, name: str) -> list[Symbol]:
    found = look_up(search, name).symbols
    symbols = [own for own in found if search.index.role_of[own.row] == Role.SOURCE] or found
    return [own for own in symbols if own.kind is not Kind.VARIABLE][:_MOST_NAMESAKES] or symbols


def _functions_in(search: Search, written: str) -> list[Symbol]:
    paths = paths_like(search.corpus, written) if "." in written else []
    symbols = symbols_in(search.index, paths[0]) if len(paths) == 1 else ()
    return [own for own in symbols if own.kind is Kind.FUNCTION]


def _by_name(search: Search, phrase: str, names: Sequence[str]) -> list[Symbol]:
    """The other words choose among namesakes, as in "the v1 Login"."""
    words = count_terms(phrase).keys()
    for name in names:
        symbols = _defined(search, name)
        homes = {own: count_terms(f"{own.scope} {search.index.file(own.row).relative}").keys() for own in symbols}
        shared = {own: len(words & home - count_terms(name).keys()) for own, home in homes.items()}
        if symbols:
            return [own for own in symbols if shared[own] == max(shared.values())]
    return []


def _by_string(search: Search, name: str) -> list[Symbol]:
    """What is registered under that name, or else the functions that spell it."""
    index, quoted = search.index, re.compile(rf"""["'`]{re.escape(name)}["'`]""")
    files = [own for own in files_with(index, name) if index.roles[index.live[own.path]] == Role.SOURCE]
    places = [
        (file, number)
        for file in files
        for number, line in enumerate(lines_of(file.parsed.text), 1)
        if quoted.search(line)
    ][:_MOST_NAMESAKES]
    registered = [own for file, line in places for own in registered_at(index, search.graph, file, line, name)]
    around = (symbol_around(index, file.path, line) for file, line in places)
    return registered or list(dict.fromkeys(own for own in around if own.kind is Kind.FUNCTION))
