"""For a route that is not in the table, or that has no client: the lines whose strings end as its path does."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from libucksd.graph.links import Link
from libucksd.index.index import File, lines_of
from libucksd.routes.callers import requests_in
from libucksd.routes.candidates import files_with_segment
from libucksd.routes.paths import fixed_segments, is_fixed, segments_of, without_other_hosts
from libucksd.routes.route import Route
from libucksd.routes.table import RouteTable
from libucksd.search.intents.listing import allowed
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.languages import BY_NAME

_MOST_SEGMENTS, _FEW_LINES, _MAX_LINE_CHARS = 3, 8, 400
_PLACEHOLDER = r"[^/\s]{1,60}"


class Ending(NamedTuple):
    text: str = ""
    links: tuple[Link, ...] = ()


def lines_ending_like(search: Search, table: RouteTable, path: str) -> Ending:
    """The longest endings first. A group may hold the rest of a path, so shorter ones count while they are few."""
    fixed = [own for own in fixed_segments(path) if not own.isdigit()]
    if not fixed:
        return Ending()
    segments = segments_of(path)
    last = max(at for at, own in enumerate(segments) if own == fixed[-1])
    patterns = [re.escape(own) if own in fixed else _PLACEHOLDER for own in segments]
    tail = "".join(f"/{own}" for own in patterns[last + 1 :][:_MOST_SEGMENTS])
    files = _code_with(search, fixed[-1])
    found, text = dict[Link, None](), ""
    for first in range(max(last + 1 - _MOST_SEGMENTS, 0), last + 1):
        if segments[first] not in fixed:
            continue
        # A lone word needs its slash, or any key would do.
        opening = "/" if first == last and not tail else """[/"'`^]"""
        pattern = re.compile(rf"""{opening}{"/".join(patterns[first : last + 1])}{tail}/?[$?"'`]""")
        links = allowed(search, [link for file in files for link in _lines_with(table, file, pattern)])
        if found and len(links) > _FEW_LINES:
            break
        if set(links) - found.keys():
            found, text = found | dict.fromkeys(links), "/" + "/".join(segments[first:])
    return Ending(text, tuple(found))


def unclaimed_endings(search: Search, table: RouteTable, path: str) -> Ending:
    """Lines with its last two segments that spell no route, as when the rest of a URL is in variables."""
    last = [own for own in segments_of(path) if own][-2:]
    if len(last) < 2 or not all(map(is_fixed, last)):
        return Ending()
    text = "/".join(last)
    pattern = re.compile(rf"""(?<![\w.-]){re.escape(text)}/?[?"'`]""")
    links = [link for file in _code_with(search, last[-1]) for link in _lines_with(table, file, pattern)]
    links = [own for own in links if not any(requests_in(table, own.file, range(own.line, own.line + 1)))]
    return Ending(text, tuple(allowed(search, links)))


def _code_with(search: Search, word: str) -> list[File]:
    index, files = search.index, files_with_segment(search.index, word)
    return [own for own in files if index.roles[index.live[own.path]] in (Role.SOURCE, Role.TEMPLATE)]


def may_register(links: Sequence[Link], known: Sequence[Route]) -> bool:
    """Where the path has `known` routes for other methods, a line in another language than theirs is a client."""
    kins = {BY_NAME[own.file.language].kin for own in known}
    return any(not known or BY_NAME[link.file.language].kin in kins for link in links)


def _lines_with(table: RouteTable, file: File, pattern: re.Pattern[str]) -> list[Link]:
    return [
        Link(file, number, Use.MENTION, False, is_parsed=False)
        for number, text in enumerate(lines_of(file.parsed.text), 1)
        if len(text) <= _MAX_LINE_CHARS and pattern.search(without_other_hosts(text))
        if not is_comment(text) and not table.is_registered_at(file, number)
    ]
