"""Who sends a route's requests: the lines that spell it and, above a thin wrapper, that wrapper's callers."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.graph.links import Link
from libucksd.index.index import lines_of
from libucksd.index.symbols import definition_range, symbol_around
from libucksd.routes.blocks import openers
from libucksd.routes.callers import by_another_name, callers_of, meant_by
from libucksd.routes.paths import fixed_segments
from libucksd.routes.route import ANY, Route
from libucksd.routes.table import RouteTable
from libucksd.routes.urls import spelled_in
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.listing import allowed
from libucksd.search.intents.routes.libraries import library_calls
from libucksd.search.intents.routes.mentions import config_links, entry_around, is_config, lines_with_path
from libucksd.search.intents.routes.spellings import unclaimed_endings
from libucksd.search.intents.routes.triggers import MAX_WRAPPER_LINES, Trigger, triggers_of
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

_MISSED = "a URL that is built from parts or inside a library is missed"
NO_CLIENT = f"No client found outside tests and examples ({_MISSED})"
_MAX_QUOTED, _MAX_OPENING = 130, 70
_MOST_STEPS, _MOST_BESIDE, _MOST_OPENINGS = 9, 4, 2
_MOST_NAMED = 6
_SAYS_NOTHING = lazy_regex(
    r"try\b|<(?:script|template>|div|section)|return\b|export default|methods:|(?:let|var|const) [^({]*,$|\W*$"
)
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
    return sorted([*links, *config_links(search, table, routes)], key=lambda link: not link.is_sure)


def requester_lines(
    search: Search, table: RouteTable, routes: Sequence[Route], links: Sequence[Link], most: int
) -> Iterator[str]:
    """All that can be told of who asks for a route, and how far that may fall short."""
    yield from request_lines(search, table, links, most)
    clients, place = [own for own in links if not is_in_a_test(search, own)], Places()
    calls = library_calls(search, routes[0], clients)
    for root in triggers_of(search, list(calls)[:_MOST_OPENINGS], _MOST_BESIDE):
        link = root.link
        note = f"{calls[link]} is named like it and has no definition here"
        yield f"Possibly through a library ({note}): {_named(search, link, place)} `{_quoted(link, calls[link])}`"
        yield from _step_lines(search, root, place, 1)
    if rest := list(calls)[_MOST_OPENINGS:]:
        yield f"And {counted(len(rest), 'more such call')}: {_some_places(rest, place)}"
    if not clients and not calls:
        others = [own for own in lines_with_path(search, table, routes) if not is_in_a_test(search, own)]
        seen = f"Its path is spelled at {_some_places(others, place)}, but no request was recognised ({_MISSED})"
        if others:
            yield seen
        elif (ending := unclaimed_endings(search, table, routes[0].path)).links:
            yield f"No request was recognised ({_MISSED}). Lines with a path that ends in {ending.text}:"
            yield from (f" {own}" for own in ending_lines(search, ending.links, most))
        else:
            yield NO_CLIENT
    elif not any(own.is_sure or is_config(search, own.file) or _what_is_assumed(table, own) for own in clients):
        yield f"There may be other clients: {_MISSED}"


def _some_places(links: Sequence[Link], place: Places) -> str:
    named = ", ".join(place(own.file.path, own.line) for own in links[:_MOST_NAMED])
    return named + (", …" if links[_MOST_NAMED:] else "")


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


def request_lines(search: Search, table: RouteTable, links: Sequence[Link], most: int) -> Iterator[str]:
    """Each client's line, and under it the steps that lead there."""
    clients, place = [link for link in links if not is_in_a_test(search, link)], Places()
    in_config = [own for own in clients if is_config(search, own.file)]
    for link in in_config[:most]:
        beside = _cut(" ".join(entry_around(link)), 0, _MAX_QUOTED)
        yield f"In config: {place(link.file.path, link.line)} `{_quoted(link)}`{beside and f' with `{beside}`'}"
    if in_config[most:]:
        yield f"Also in config: {_some_places(in_config[most:], place)}"
    clients = _varied([own for own in clients if own not in in_config])
    most = min(most, sum(own.file.language != "bash" for own in clients) or most)
    for root in triggers_of(search, clients[:most], _MOST_STEPS):
        link = root.link
        note = "" if link.is_sure else _what_is_assumed(table, link)
        doubt = "" if link.is_sure or note else "possibly "
        verb = f"Its URL is {doubt}built in" if _only_builds_it(search, link) else f"Requested {doubt}from"
        note += "" if _is_in_a_wrapper(search, link) else _openings(search, link)
        yield f"{verb} {_named(search, link, place)} `{_quoted(link, _spelling(table, link))}`{note}"
        if served := table.serving(link.file, link.line):
            yield f" which serves {served[0].label}"
        yield from _step_lines(search, root, place, 1)
    if rest := clients[most:]:
        named = [place(own.file.path, own.line) + ("" if own.is_sure else " (possibly)") for own in rest[:most]]
        yield f"And from {counted(len(rest), 'more line')}: {', '.join(named)}{', …' if rest[most:] else ''}"


def _only_builds_it(search: Search, link: Link) -> bool:
    """Code that gives a route's name and no method makes a URL for a redirect, a link or a reply."""
    is_named = any(own.line == link.line and own.is_a_name and not own.method for own in spelled_in(link.file))
    return is_named and search.index.role_at(link.file.path, link.line) is Role.SOURCE


def _what_is_assumed(table: RouteTable, link: Link) -> str:
    """Empty unless the line names its method and all that it lacks is the start of the path."""
    for own in spelled_in(link.file):
        if own.line == link.line and own.method and not own.is_a_name:
            meant, is_exact = meant_by(table, link.file, own)
            if len(meant) == 1 and not is_exact:
                return " (less the prefix; it fits no other route as well)"
    return ""


def _spelling(table: RouteTable, link: Link) -> str:
    """The last name or path on the line that is a route's."""
    found = [own for own in spelled_in(link.file) if own.line == link.line and meant_by(table, link.file, own)[0]]
    return "".join(fixed_segments(found[-1].text)[-1:]) if found else "/"


def _step_lines(search: Search, below: Trigger, place: Places, depth: int) -> Iterator[str]:
    for step, passed in _telling_steps(search, below):
        link = step.link
        name = _function_around(search, link)
        name = "" if name == _function_around(search, below.link) else name
        text = " " * depth + " ".join(filter(None, (_verb(step), name, place(link.file.path, link.line))))
        if _is_generated(search, link):
            text += "" if step.above or step.left_out else " (generated; no caller found)"
        elif not step.is_shown:
            text += f" `{_quoted(link, step.name)}`{_openings(search, link)}"
        yield text + (f" (through {', '.join(passed)})" if passed else "")
        yield from _step_lines(search, step, place, depth + 1)
    if rest := below.left_out:
        is_named = depth == 1 or below.above
        named = [place(own.file.path, own.line) for own in rest[:_MOST_NAMED]] if is_named else []
        places = f": {', '.join(named)}{', …' if rest[_MOST_NAMED:] else ''}" if named else " not listed"
        noun = "use" if all(own.is_sure for own in rest) else "possible use"
        yield f"{' ' * depth}{counted(len(rest), f'more {noun}' if below.above else noun)}{places}"


def _telling_steps(search: Search, below: Trigger) -> Iterator[tuple[Trigger, list[str]]]:
    """A function that only passes a call on inside one file is named beside the step above it."""
    for step in below.above:
        link, name = step.link, step.above[0].name if step.above else ""
        is_inner = link.file is below.link.file and link.is_sure and not _is_generated(search, link)
        goes_on = step.above and not step.left_out and not step.above[0].is_shown
        if is_inner and goes_on and not _is_in_a_callback(link, name):
            yield from ((own, [*passed, f"{name}:{link.line}"]) for own, passed in _telling_steps(search, step))
        else:
            yield step, []


def _is_in_a_callback(link: Link, holder: str) -> bool:
    """A timer's or a listener's, inside the function that holds the line. That says when it runs."""
    lines = lines_of(link.file.parsed.text)
    around = takewhile(lambda text: holder not in text, (lines[own - 1] for own in openers(lines, link.line)))
    return any("=>" in text or "function" in text for text in around)


def _is_in_a_wrapper(search: Search, link: Link) -> bool:
    """Its name then says enough of where the line is."""
    symbol = symbol_around(search.index, link.file.path, link.line)
    is_thin = len(definition_range(search.index, symbol)) <= MAX_WRAPPER_LINES
    return symbol.kind is Kind.FUNCTION and (is_thin or _is_generated(search, link))


def _function_around(search: Search, link: Link) -> str:
    symbol = symbol_around(search.index, link.file.path, link.line)
    return symbol.name if symbol.kind is Kind.FUNCTION else ""


def _verb(step: Trigger) -> str:
    verb = "shown by" if step.is_shown else "called by" if step.link.use is Use.CALL else "used by"
    return verb if step.link.is_sure else f"possibly {verb}"


def _openings(search: Search, link: Link) -> str:
    """The condition, the callback or the tag that a line is in, which says when it runs."""
    lines, named = lines_of(link.file.parsed.text), symbol_around(search.index, link.file.path, link.line)
    found = [(own, lines[own - 1].strip()) for own in openers(lines, link.line) if own > named.line or not named.name]
    if found and found[0][1].startswith("<"):  # Only a tag whose attribute it is.
        found = [own for own in found[:1] if not own[1].endswith(">")]
    found = [own for own in found if not _SAYS_NOTHING.match(own[1])][:_MOST_OPENINGS]
    return "".join(f" in {number} `{_cut(text, 0, _MAX_OPENING)}`" for number, text in found)


def _quoted(link: Link, word: str = "/") -> str:
    """Of a long line, the part around a word."""
    text = lines_of(link.file.parsed.text)[link.line - 1].strip()
    return _cut(text, max(min(text.find(word) - _MAX_QUOTED // 2, len(text) - _MAX_QUOTED), 0), _MAX_QUOTED)


def _cut(text: str, start: int, length: int) -> str:
    return f"{'…' if start else ''}{text[start : start + length]}{'…' if text[start + length :] else ''}"


def _varied(links: Sequence[Link]) -> list[Link]:
    """The sure ones first, the application's before a shell script's, and one of each file before a second of any."""
    firsts = {link.file.path: link for link in reversed(links)}
    return sorted(
        links, key=lambda own: (not own.is_sure, own.file.language == "bash", own is not firsts[own.file.path])
    )


def callers_above(search: Search, link: Link, place: Places) -> str:
    """One step, on the same line. A generated client's own steps are passed over."""
    (step,) = triggers_of(search, [link], _MOST_BESIDE)
    while len(step.above) == 1 and step.above[0].above and _is_generated(search, step.above[0].link):
        step = step.above[0]
    if not step.above or step.above[0].is_shown:
        return ""
    shown = ", ".join(_named(search, own.link, place) for own in step.above)
    rest = f" and {len(step.left_out)} more" if step.left_out else ""
    return f", {'' if all(own.link.is_sure for own in step.above) else 'possibly '}called by {shown}{rest}"


def _is_generated(search: Search, link: Link) -> bool:
    return search.index.role_at(link.file.path, link.line) is Role.FOREIGN


def _named(search: Search, link: Link, place: Places) -> str:
    symbol = symbol_around(search.index, link.file.path, link.line)
    name = symbol.name if symbol.kind >= Kind.VARIABLE else ""
    return f"{name} {place(link.file.path, link.line)}".lstrip()
