"""Lines outside code that spell a route's path: cron tables, proxies, CI, access rules and docs."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.graph.links import Link
from libucksd.index.index import File, lines_of
from libucksd.routes.candidates import files_with, files_with_segment
from libucksd.routes.paths import HOLE, fixed_segments, is_fixed, segments_of, without_other_hosts
from libucksd.routes.route import Route
from libucksd.routes.table import RouteTable
from libucksd.search.intents.fields.fields import OPENAPI
from libucksd.search.intents.listing import allowed
from libucksd.search.search import Search
from libucksd.source.files.roles import Role, is_a_translation, role_of
from libucksd.source.references.table import Use
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.languages import BY_NAME

_MAX_LINE_CHARS, _MAX_DATA_LINES = 2000, 500
_MOST_ROUTES, _MOST_RULES, _MOST_SIBLINGS = 6, 3, 3
_FILLED = r"""[^/\s"']{1,80}"""
_END = r"/?(?![\w/-]|\.\w)"
# It starts a string, or follows a host or a variable.
_START = r"(?:(?<![\w/.-])|//[\w.:-]{1,80}+|\$\w{1,60}+)"
# A path of one segment is more often a folder, unless the line speaks of HTTP.
_OF_HTTP = lazy_regex(r"""(?i)https?://|\b(?:curl|wget|location|\w{0,20}(?:url|uri|endpoint))\b|\bpath["']?:""")
_OF_ACCESS = lazy_regex(r"(?i)role|auth|secur|access|allow|deny|permi|public")
_ANCHORED = lazy_regex(r"""\^(/[\w/-]++)(\$?)(?=["',\s]|$)""")


def lines_with_path(search: Search, table: RouteTable, routes: Sequence[Route]) -> list[Link]:
    """In any indexed file, by the text alone. Registrations are left out."""
    found = dict[Link, None]()
    for path in list(dict.fromkeys(own.path for own in routes if fixed_segments(own.path)))[:_MOST_ROUTES]:
        parts = [re.escape(own) if is_fixed(own) else _FILLED for own in segments_of(path.removeprefix(HOLE))]
        pattern = re.compile(("" if path.startswith(HOLE) else _START) + f"/{'/'.join(parts)}{_END}")
        last = fixed_segments(path)[-1]
        for file in files_with_segment(search.index, last):
            for number, text in enumerate(lines_of(file.parsed.text), 1):
                is_spelled = last in text and pattern.search(without_other_hosts(text[:_MAX_LINE_CHARS]))
                if is_spelled and not table.is_registered_at(file, number):
                    found[Link(file, number, Use.MENTION, False, is_parsed=False)] = None
    return allowed(search, list(found))


def config_links(search: Search, table: RouteTable, routes: Sequence[Route]) -> list[Link]:
    """Those that may have a request sent or passed on. They name no method, so none is sure."""
    is_telling = all(len(segments_of(own.path)) > 1 for own in routes)
    links = [own for own in lines_with_path(search, table, routes) if is_config(search, own.file)]
    return [own for own in links if not is_comment(_text(own)) and (is_telling or _OF_HTTP.search(_text(own)))]


def is_config(search: Search, file: File) -> bool:
    """JSON and files of no known kind have the role of data, as fixtures and API descriptions do."""
    role = search.index.roles[search.index.live[file.path]]
    if not _may_be_config(search, file) or OPENAPI.search(file.parsed.source()):
        return False
    if role != Role.DATA:
        return True
    folder_role = role_of(posixpath.join(posixpath.dirname(file.relative), "a"), BY_NAME["python"], False)
    is_small = len(lines_of(file.parsed.text)) <= _MAX_DATA_LINES
    return is_small and folder_role is Role.SOURCE and not is_a_translation(file.relative)


def _may_be_config(search: Search, file: File) -> bool:
    return search.index.roles[search.index.live[file.path]] in (Role.CONFIG, Role.MANIFEST, Role.DATA)


def entry_around(link: Link) -> list[str]:
    """The other keys of a small entry in a list, such as a job's schedule."""
    lines, at = lines_of(link.file.parsed.text), link.line - 1

    def is_beside(other: int) -> bool:
        return 0 <= other < len(lines) and _indent(lines[other]) == _indent(lines[at]) > 0

    first = last = at
    while not lines[first].lstrip().startswith("-") and is_beside(first - 1):
        first -= 1
    while is_beside(last + 1) and not lines[last + 1].lstrip().startswith("-"):
        last += 1
    others = [lines[own].strip() for own in range(first, last + 1) if own != at]
    return others if len(others) <= _MOST_SIBLINGS else []


def rule_lines(search: Search, route: Route) -> Iterator[str]:
    """Access rules that pick paths by how they start, as a firewall's `^/admin` does."""
    first = "".join(segments_of(route.path)[:1])
    files = files_with(search.index, first) if first and is_fixed(first) else []
    files = [own for own in files if _may_be_config(search, own) and b"^/" in own.parsed.source()]
    rules = [
        f"{file.path}:{number} `{text.strip()[:160]}`"
        for file in files
        if is_config(search, file)
        for number, text in enumerate(lines_of(file.parsed.text), 1)
        if (found := _ANCHORED.search(text[:_MAX_LINE_CHARS])) and not is_comment(text)
        if _OF_ACCESS.search(text.replace(found[0], ""))
        if (route.path == found[1] if found[2] else route.path.startswith(found[1]))
    ]
    yield from (f"A rule in config covers it: {own}" for own in rules[:_MOST_RULES])
    yield from [f"And {len(rules) - _MOST_RULES} more such rules"] if rules[_MOST_RULES:] else []


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


def _text(link: Link) -> str:
    return lines_of(link.file.parsed.text)[link.line - 1][:_MAX_LINE_CHARS]
