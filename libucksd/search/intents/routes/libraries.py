"""Requests that a library may send: calls of a method which the repo lacks, named as the route's own code is."""

from collections.abc import Iterator, Sequence

from libucksd.graph.links import Link
from libucksd.index.symbols import symbol_around, symbols_named
from libucksd.routes.candidates import files_with
from libucksd.routes.paths import fixed_segments
from libucksd.routes.route import Route
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.listing import allowed
from libucksd.search.intents.routes.triggers import FRONT_END
from libucksd.search.search import Search
from libucksd.search.spellings import occurrences
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import split, term

_LEAST_WORDS = 3  # Shorter names, such as `getItem`, are any library's.
_MOST_NAMES, _MAX_LINE_CHARS = 4, 400


def library_calls(search: Search, route: Route, clients: Sequence[Link]) -> dict[Link, str]:
    """Each with the name as it spells it."""
    index, found = search.index, dict[Link, str]()
    of_path = {term(word) for segment in fixed_segments(route.path) for word in split(segment)}
    names = [own for own in _names(search, route, clients) if len(split(own)) >= _LEAST_WORDS]
    for name in [own for own in dict.fromkeys(names) if of_path & set(map(term, split(own)))][:_MOST_NAMES]:
        files = [own for own in files_with(index, " ".join(split(name))) if own.language in FRONT_END]
        for own in occurrences([file for file in files if index.roles[index.live[file.path]] == Role.SOURCE], name):
            is_a_call = own.line[: own.start].endswith(".") and own.line[own.end :].startswith("(")
            if not is_a_call or len(own.line) > _MAX_LINE_CHARS or is_comment(own.line):
                continue
            if not any(symbol.name == own.spelling for symbol in symbols_named(index, own.spelling)):
                found[Link(own.file, own.number, Use.CALL, False, is_parsed=False)] = own.spelling
    return {link: found[link] for link in allowed(search, list(found)) if not is_in_a_test(search, link)}


def _names(search: Search, route: Route, clients: Sequence[Link]) -> Iterator[str]:
    """The handler's, with its class if it is named after the method, and those of the functions that request it."""
    if symbol := route.symbol:
        yield f"{symbol.name}_{symbol.scope}" if symbol.name.upper() == route.method else symbol.name
    for link in clients:
        around = symbol_around(search.index, link.file.path, link.line)
        if around.kind is Kind.FUNCTION and not is_in_a_test(search, link):
            yield around.name
