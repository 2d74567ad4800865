"""The lines of clients, templates and tests that spell a route, by its path or by its name."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from libucksd.base.patterns import lazy_regex
from libucksd.graph.links import Link, one_a_line
from libucksd.graph.modules.layout import text_of
from libucksd.index.index import File, Index, lines_of
from libucksd.routes import protobuf
from libucksd.routes.blocks import openers
from libucksd.routes.candidates import files_with, files_with_segment
from libucksd.routes.paths import fit, fixed_segments
from libucksd.routes.route import ANY, Route
from libucksd.routes.rpc_calls import rpc_calls
from libucksd.routes.table import RouteTable
from libucksd.routes.urls import FILLED, Spelled, spelled_in
from libucksd.source.files.roles import Role, role_of
from libucksd.source.references.table import Use
from libucksd.source.syntax.languages import BY_NAME

_CALLERS = (Role.SOURCE, Role.TEST, Role.EXAMPLE, Role.TEMPLATE)
_MAX_GENERATED_LINE = 300
_ASSIGNED = lazy_regex(r"""\b(\w++)\s*+(?::\s?\w++\s*+)?:?=\s*+["'`]""")


def callers_of(index: Index, table: RouteTable, routes: Collection[Route]) -> list[Link]:
    """A line is sure if it gives the whole path or the name, and no other route could be meant."""
    wanted, links = set(routes), list[Link]()
    for file in _files(index, routes):
        for spelled in _requests_of(index, file):
            if any(_may_mean(spelled, route) for route in wanted):
                meant, is_sure = meant_by(table, file, spelled)
                if wanted.intersection(meant) and not _defines(file, spelled.line, meant):
                    is_sure = is_sure and (_have_one_handler(meant) or wanted.issuperset(meant))
                    links.append(Link(file, spelled.line, Use.CALL, is_sure, is_parsed=False))
            is_a_part = any(_is_its_end(spelled, own) or _is_its_start(file, spelled, own) for own in wanted)
            if is_a_part and _is_unclaimed(table, file, spelled):
                links.append(Link(file, spelled.line, Use.CALL, False, is_parsed=False))
    links = [own for own in links if (own.file.path, own.line) not in table.mounts]
    return one_a_line([*links, *_rpc_callers(index, routes)])


def _is_its_end(spelled: Spelled, route: Route) -> bool:
    """A helper may build the rest, as in `settingsURL(owner, name, "/mirror/sync")`."""
    is_telling = not spelled.is_a_name and not spelled.is_a_link and len(fixed_segments(spelled.text)) > 1
    return is_telling and route.path.endswith(spelled.text) and route.method in (spelled.method or route.method, ANY)


def _is_its_start(file: File, spelled: Spelled, route: Route) -> bool:
    """The line has the last segment as a string of its own, as in `"/stars/" + (isOn ? "remove" : "add")`."""
    start, _, last = route.path.rstrip("/").rpartition("/")
    if spelled.text.removesuffix(FILLED) != f"{start}/" or route.method not in (spelled.method or route.method, ANY):
        return False
    return bool(re.search(rf"""["']{re.escape(last)}["']""", lines_of(file.parsed.text)[spelled.line - 1]))


def _is_unclaimed(table: RouteTable, file: File, spelled: Spelled) -> bool:
    return not table.is_registered_at(file, spelled.line) and not meant_by(table, file, spelled)[0]


def by_another_name(index: Index, table: RouteTable, routes: Collection[Route]) -> list[Link]:
    """Lines that make the same URL from the name of its other writing method, and name no method themselves."""
    paths = {own.path for own in routes if own.method != "GET"}
    others = [own for own in table.routes if own.path in paths and own.method != "GET" and own not in routes]
    names = {own.name for own in others if own.name}
    return [
        Link(file, own.line, Use.CALL, False, is_parsed=False)
        for file in (_files(index, others) if names else ())
        for own in _requests_of(index, file)
        if own.is_a_name and own.text in names and not own.method
    ]


def _requests_of(index: Index, file: File) -> Sequence[Spelled]:
    """A generated client counts where it names its method. Vendored code and bundles do not."""
    role = index.roles[index.live[file.path]]
    if role in _CALLERS:
        return spelled_in(file)
    own_path = file.path.replace("generated/", "")
    if role != Role.FOREIGN or role_of(own_path, BY_NAME[file.language], False) != Role.SOURCE:
        return ()
    lines = lines_of(file.parsed.text)
    requests = (own for own in spelled_in(file) if own.method and not own.is_a_link)
    return [own for own in requests if len(lines[own.line - 1]) <= _MAX_GENERATED_LINE]


def _defines(file: File, line: int, routes: Sequence[Route]) -> bool:
    """Whether the line gives the path to a constant that one of them is registered with."""
    constant = _ASSIGNED.search(lines_of(file.parsed.text)[line - 1])
    if not constant:
        return False
    near = (own for own in routes if own.file.language == file.language)
    registrations = (lines_of(own.file.parsed.text)[own.line - 1] for own in near)
    return any(re.search(rf"""(?<![\w/"'-]){constant[1]}\b(?!\s*=)""", own) for own in registrations)


def _rpc_callers(index: Index, routes: Collection[Route]) -> Iterator[Link]:
    for route in (own for own in routes if own.framework == protobuf.NAME):
        for file in _with_callers(index, files_with(index, route.written)):
            for call in rpc_calls(index, file, range(1, len(lines_of(file.parsed.text)) + 1)):
                if call.proto is route.file and call.rpc == route.written:
                    yield Link(file, call.line, Use.CALL, True, is_parsed=False)


def requests_in(table: RouteTable, file: File, lines: range) -> Iterator[tuple[int, Route, bool]]:
    """The other way round: each line with a route that it spells, and whether it surely means that one."""
    for spelled in spelled_in(file) if table.routes else ():
        if spelled.line in lines:
            meant, is_sure = meant_by(table, file, spelled)
            yield from ((spelled.line, route, is_sure and _have_one_handler(meant)) for route in meant)


def meant_by(table: RouteTable, file: File, spelled: Spelled) -> tuple[list[Route], bool]:
    """With whether nothing had to be assumed about a prefix."""
    if table.is_registered_at(file, spelled.line):
        return [], False
    if spelled.is_a_name:
        named = table.named(spelled.text) or _in_a_blueprint(table, file, spelled.text)
        return [own for own in named if spelled.method and own.method in (spelled.method, ANY)] or named, True
    fits = table.best(spelled.method, spelled.text, may_lack_prefix=not spelled.is_a_link)
    if spelled.is_fetched and fits and fits[0][1].is_a_page:  # A client's base URL sets it apart from the page.
        others = table.fitting(spelled.text, may_lack_prefix=True)
        fits = [own for own in others if not own[1].is_a_page and own[1].method in (spelled.method, ANY)][:1] or fits
    # A placeholder that takes any path would claim every string.
    fits = [(found, route) for found, route in fits if found.fixed]
    if not spelled.method and not spelled.is_rooted:
        fits = [(found, route) for found, route in fits if found.is_exact or found.fixed > 1]
    if any(_is_in_registration(file, spelled.line, route) for _, route in fits):
        return [], False
    is_sure = bool(fits) and fits[0][0].is_exact and fits[0][0].is_whole and not spelled.may_be_elsewhere
    return [route for _, route in fits], is_sure


def _is_in_registration(file: File, line: int, route: Route) -> bool:
    """A registration may have its path on a later line than its first."""
    is_in_handler = route.handler and route.handler.file is file and line in route.handler.lines[1:]
    if route.file is not file or is_in_handler or line < route.line:
        return False
    return route.line in islice(openers(lines_of(file.parsed.text), line), 2)


def _in_a_blueprint(table: RouteTable, file: File, name: str) -> list[Route]:
    """Flask's `.index` is the `index` of the blueprint that is serving."""
    return [own for own in table.routes if own.file is file and own.name.endswith(name)] if name[0] == "." else []


def _have_one_handler(routes: Sequence[Route]) -> bool:
    return len({route.handler or (route.file, route.line) for route in routes}) == 1


def _may_mean(spelled: Spelled, route: Route) -> bool:
    if spelled.is_a_name:
        return route.name.endswith(spelled.text)
    return fit(route.path, spelled.text, may_lack_prefix=True) is not None


def _files(index: Index, routes: Collection[Route]) -> list[File]:
    segments = {own for route in routes for own in fixed_segments(route.path)[-1:]}
    files = [file for own in sorted(segments) for file in files_with_segment(index, own)]
    for name in sorted({re.split("[.:]", route.name)[-1] for route in routes} - {""}):
        stem = name.removesuffix("_path")  # It may be spelled with another ending, as Rails' are.
        pattern = re.compile(rf"""{re.escape(stem)}(?:["']|_path\b|_url\b)""")
        files += [own for own in files_with(index, stem.replace("_", " ")) if pattern.search(text_of(own))]
    return list(dict.fromkeys(files))


def _with_callers(index: Index, files: Collection[File]) -> list[File]:
    return [file for file in files if index.roles[index.live[file.path]] in _CALLERS]
