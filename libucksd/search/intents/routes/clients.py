"""Who sends a route's requests: the lines that spell it and, above a thin wrapper, that wrapper's callers."""

from collections.abc import Iterator, Sequence

from libucksd.graph.links import Link
from libucksd.index.index import lines_of
from libucksd.index.symbols import definition_range, symbol_around
from libucksd.routes.callers import by_another_name, callers_of
from libucksd.routes.route import ANY, Route
from libucksd.routes.table import RouteTable
from libucksd.routes.urls import spelled_in
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.listing import allowed
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

NO_CLIENT = (
    "No client found: tests and examples aside, no line was seen to spell its path or name"
    " (a URL built from parts is missed)"
)
_MAX_WRAPPER_LINES = 40
_MAX_QUOTED = 120
_MOST_ABOVE, _ALL_ABOVE = 2, 4  # So few are all named.
_MOST_GUESSED = 10  # More than these are mostly the callers of its namesakes.
_SHORT_PATH = 28


class Places:
    """Spells a long path in full once, and by its file's name from then on."""

    def __init__(self) -> None:
        self._paths: dict[str, str] = {}

    def __call__(self, path: str, lines: int | str) -> str:
        name = path.rpartition("/")[2]
        if len(path) <= _SHORT_PATH:
            return f"{path}:{lines}"
        is_known = self._paths.get(name) == path
        self._paths[name] = path if is_known or name not in self._paths else ""
        return f"{name if is_known else path}:{lines}"


def spelling_lines(search: Search, table: RouteTable, routes: Sequence[Route]) -> list[Link]:
    """The sure ones first. Beside its registration, a doubtful line is the prefix of a group."""
    links, files = allowed(search, callers_of(search.index, table, routes)), {own.file for own in routes}
    links = [own for own in links if own.is_sure or not (own.file in files or _is_an_example(search, own))]
    if all(is_in_a_test(search, own) for own in links):
        others = allowed(search, by_another_name(search.index, table, routes))
        links += [own for own in others if not is_in_a_test(search, own)]
    return sorted(links, key=lambda link: not link.is_sure)


def sent_with(method: str | None, routes: Sequence[Route], links: Sequence[Link]) -> list[Link]:
    """A route for any method also gets requests that are not the one which was asked about."""
    if not method or any(route.method != ANY for route in routes):
        return list(links)

    def methods(link: Link) -> set[str | None]:
        return {own.method for own in spelled_in(link.file) if own.line == link.line} or {None}

    return [link for link in links if methods(link) & {method, None}]


def _is_an_example(search: Search, link: Link) -> bool:
    """API docs that are written as code have this role too."""
    return bool(search.index.roles[search.index.live[link.file.path]] == Role.EXAMPLE)


def client_lines(search: Search, links: Sequence[Link], most: int, place: Places) -> Iterator[str]:
    clients = [link for link in links if not is_in_a_test(search, link)]
    shown = _varied(clients)[:most]
    for link in shown:
        rest = f" ({len(clients) - len(shown)} more)" if link is shown[-1] and len(shown) < len(clients) else ""
        verb = "from" if link.is_sure else "possibly from"
        yield f"{verb} {_named(search, link, place)} `{_quoted(link)}`{callers_above(search, link, place)}{rest}"


def ending_lines(search: Search, links: Sequence[Link], most: int) -> Iterator[str]:
    """Any of these may be a registration or a client."""
    place = Places()
    for link in links[:most]:
        yield f"{_named(search, link, place)} `{_quoted(link)}`{callers_above(search, link, place)}"
    if links[most:]:
        yield f"and {len(links) - most} more"


def _quoted(link: Link) -> str:
    """Of a long line, the part around its first slash."""
    text = lines_of(link.file.parsed.text)[link.line - 1].strip()
    start = max(min(text.find("/") - _MAX_QUOTED // 2, len(text) - _MAX_QUOTED), 0)
    end = start + _MAX_QUOTED
    return f"{'…' if start else ''}{text[start:end]}{'…' if text[end:] else ''}"


def _varied(links: Sequence[Link]) -> list[Link]:
    """The sure ones first, the application's before a shell script's, and one of each file before a second of any."""
    firsts = {link.file.path: link for link in reversed(links)}
    return sorted(
        links, key=lambda own: (not own.is_sure, own.file.language == "bash", own is not firsts[own.file.path])
    )


def callers_above(search: Search, link: Link, place: Places) -> str:
    """Empty unless the line is in a thin wrapper that something calls."""
    index, graph = search.index, search.graph
    wrapper = symbol_around(index, link.file.path, link.line)
    is_given_one = wrapper.kind is Kind.VARIABLE and "=>" in index.excerpt(wrapper.row).lines[wrapper.line - 1]
    if (
        not (wrapper.kind is Kind.FUNCTION or is_given_one)
        or len(definition_range(index, wrapper)) > _MAX_WRAPPER_LINES
    ):
        return ""
    users = [own for target in graph.targets([wrapper]) for own in graph.users(target)]
    users = [own for own in users if own.use in (Use.CALL, Use.MENTION) and not is_in_a_test(search, own)]
    users = [own for own in users if own.is_sure] or [own for own in users if own.use is Use.CALL]
    if not users or (not users[0].is_sure and len(users) > _MOST_GUESSED):
        return ""
    most = _MOST_ABOVE if users[_ALL_ABOVE:] else _ALL_ABOVE
    shown = ", ".join(_named(search, own, place) for own in users[:most])
    rest = f" and {len(users) - most} more" if users[most:] else ""
    return f", {'' if users[0].is_sure else 'possibly '}called by {shown}{rest}"


def _named(search: Search, link: Link, place: Places) -> str:
    symbol = symbol_around(search.index, link.file.path, link.line)
    name = symbol.name if symbol.kind >= Kind.VARIABLE else ""
    return f"{name} {place(link.file.path, link.line)}".lstrip()
