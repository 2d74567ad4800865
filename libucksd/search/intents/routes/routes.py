"""Questions about one route: which handler serves it, and which lines call it."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.graph.links import Link
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import symbol_around
from libucksd.routes.callers import callers_of
from libucksd.routes.paths import HOLE, Fit, fixed_segments, segments_of
from libucksd.routes.route import Handler, Route
from libucksd.routes.table import RouteTable, routes_of
from libucksd.routes.urls import spelled_in
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.findings import Backfill, Findings, Hit, Lead, Match, Span, lead_to
from libucksd.search.intents.listing import allowed, of_links
from libucksd.search.intents.routes.below import steps_below
from libucksd.search.intents.routes.clients import (
    Places,
    callers_above,
    ending_lines,
    requester_lines,
    sent_with,
    spelling_lines,
)
from libucksd.search.intents.routes.guards import default_guard_lines, guard_lines
from libucksd.search.intents.routes.lines import caveats, handler_lead, handler_span, labels, looked_at, one_line
from libucksd.search.intents.routes.mentions import config_links, rule_lines
from libucksd.search.intents.routes.route_list import is_allowed
from libucksd.search.intents.routes.spellings import lines_ending_like, may_register
from libucksd.search.intents.routes.unread import MOST_ENDINGS, below_a_mount, documented, falls_under
from libucksd.search.intents.routes.wordings import Request, speaks_of_routes
from libucksd.search.intents.traces.key_lines import statements
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment

_MOST_QUOTED, _MOST_NEAR, _MOST_CALLERS, _MOST_CLIENTS = 3, 5, 3, 4
_MAX_REGISTRATION_LINES = 5
_MAX_SENDER_LINES = 25
_MAX_PREFIX = 2  # Segments.
_LEAST_LIKENESS = 0.72
_WHOLE_SHARE, _OPENING_SHARE = 0.25, 0.06  # Of the budget: for a handler that is quoted whole, and for a longer one.
_ASKS_FOR_CODE = lazy_regex(r"(?i)(?<![\w/-])(?:show|code|how|why|do|work|returns?)(?![\w/-])")


def handler(search: Search, subjects: Sequence[str]) -> Findings | None:
    request = Request.of(subjects[0])
    table, routes, remarks = _find(search, request)
    if not routes:
        return _missing(search, request)
    if falls_under(request, routes):
        if findings := below_a_mount(search, table, request, routes):
            return findings
        remarks.append(f"only a catch-all: {request} has no route of its own among those read")
    index = search.index
    handlers = list(dict.fromkeys(route.handler for route in routes if route.handler))
    names = labels(routes)
    title = "; ".join(names[:_MOST_QUOTED]) + (f"; {len(names) - _MOST_QUOTED} more" if names[_MOST_QUOTED:] else "")
    if not handlers:
        remarks.append("its handler is not in this repo, or could not be resolved")
    quoted = handlers[:_MOST_QUOTED]
    shown = [route for route in routes if not route.handler or route.handler in quoted][: 2 * _MOST_QUOTED]
    hits = [hit for route in shown for hit in _registration(index, route, quoted)]
    asked_in, asked = _as_asked(table, request, routes)
    links = sent_with(request.method, asked, spelling_lines(search, asked_in, asked))
    preface = [one_line(route) for route in routes if route not in shown]
    preface += guard_lines(search, routes[0]) if len({own.middleware for own in routes}) == 1 else ()
    preface += default_guard_lines(search, routes[0])
    preface += rule_lines(search, routes[0])
    preface += requester_lines(search, asked_in, asked, links, _MOST_CLIENTS)
    return Findings(
        " | ".join([title, *remarks, *caveats(table, routes)]),
        [_quoted(search, own) for own in quoted] + _sending_handler(search, table, links, quoted),
        list(dict.fromkeys(hits)),
        list(_leads(search, links, handlers)),
        preface=preface,
        matches=list(dict.fromkeys(Match(route.file, route.line, not remarks) for route in routes)),
    )


def _as_asked(table: RouteTable, request: Request, routes: list[Route]) -> tuple[RouteTable, list[Route]]:
    """Under a mount, the request stands for a route of its own. The clients of other paths there are not its."""
    if not falls_under(request, routes):
        return table, routes
    path = "/".join("{id}" if segment.isdigit() else segment for segment in request.path.split("/"))
    own = routes[0]._replace(method=request.method or routes[0].method, path=path, handler=None, name="")
    return RouteTable([*table.routes, own], table.frameworks, table.unread, table.is_cut_short, table.mounts), [own]


def _sending_handler(search: Search, table: RouteTable, links: Sequence[Link], quoted: Sequence[Handler]) -> list[Span]:
    """If all that leads here is one short handler, as by a redirect, that is where the URL comes from."""
    clients = [own for own in links if not is_in_a_test(search, own)]
    served = table.serving(clients[0].file, clients[0].line) if len(clients) == 1 else []
    senders = [own.handler for own in served[:1] if own.handler and own.symbol and own.handler not in quoted]
    return [handler_span(search.index, own) for own in senders if len(own.lines) <= _MAX_SENDER_LINES]


def _quoted(search: Search, own: Handler) -> Span:
    """Whoever asks which handler it is needs only the start of a long one."""
    span, room = handler_span(search.index, own), CHARS_PER_TOKEN * search.max_tokens
    lines = lines_of(own.file.parsed.text)[span.lines.start - 1 : span.lines.stop - 1]
    size = sum(len(text) for text in lines if not is_comment(text))
    if size <= _WHOLE_SHARE * room or _ASKS_FOR_CODE.search(search.question.text):
        return span
    return span._replace(most_chars=int(_OPENING_SHARE * room))


def callers(search: Search, subjects: Sequence[str]) -> Findings | None:
    return _callers(search, Request.of(subjects[0]), "lines that spell it", list(Role))


def tests(search: Search, subjects: Sequence[str]) -> Findings | None:
    return _callers(search, Request.of(subjects[0]), "lines of tests that spell it", [Role.TEST])


def _callers(search: Search, request: Request, what: str, roles: Sequence[Role]) -> Findings | None:
    table, routes, remarks = _find(search, request, is_narrowed=False)
    if not routes:
        return _missing(search, request)
    if falls_under(request, routes):
        remarks.append(f"it has no route of its own among those read, and falls under {routes[0].label}")
    table, routes = _as_asked(table, request, routes)
    links = sent_with(request.method, routes, allowed(search, callers_of(search.index, table, routes)))
    links += config_links(search, table, routes)
    links = [link for link in links if search.index.role_at(link.file.path, link.line) in roles]
    # Clients and templates before tests.
    links.sort(key=lambda link: is_in_a_test(search, link))
    findings = of_links(search, f"{'; '.join(labels(routes)[:_MOST_QUOTED])}, {what}", links)
    remarks += [] if links else ["a URL that is put together from parts is not seen"]
    handlers = list(dict.fromkeys(route.handler for route in routes if route.handler))[:_MOST_QUOTED]
    leads = [handler_lead(search.index, own, "Served by") for own in handlers]
    clients, place = [link for link in links if not is_in_a_test(search, link)][:_MOST_CALLERS], Places()
    above = [
        f"{symbol_around(search.index, link.file.path, link.line).name}{own}"
        for link in clients
        if (own := callers_above(search, link, place))
    ]
    in_tests = [link for link in links if is_in_a_test(search, link)]
    if roles != [Role.TEST] and len(in_tests) > _MOST_CALLERS:
        above += _by_file(in_tests)
        findings = findings._replace(hits=[own for own in findings.hits if search.index.role_of[own.row] != Role.TEST])
    remark = " | ".join([findings.remark, *remarks, *caveats(table, routes)])
    return findings._replace(remark=remark, leads=leads, preface=[*findings.preface, *above])


def _by_file(in_tests: Sequence[Link]) -> Iterator[str]:
    lines: dict[tuple[bool, str], list[str]] = {}
    for link in in_tests:
        lines.setdefault((link.is_sure, link.file.path), []).append(str(link.line))
    for (is_sure, path), own in lines.items():
        yield f"{'In' if is_sure else 'Possibly in'} tests: {path}:{','.join(own)}"


def _find(search: Search, request: Request, *, is_narrowed: bool = True) -> tuple[RouteTable, list[Route], list[str]]:
    """The table that has the routes, and whatever had to be assumed to find them."""
    is_plain = not speaks_of_routes(search.question.text)
    if is_plain and _is_a_file(search, request.path):
        return RouteTable((), (), 0, False), [], []
    for aside in (False, True):
        table = routes_of(search.index, search.corpus.tables, aside=aside)
        fits = table.best(request.method, request.path, may_lack_prefix=True)
        fits = [own for own in fits if not own[0].is_a_catch_all or own[1].path == request.path]
        fits = fits or _below_a_prefix(table, request)
        fits = [(fit, route) for fit, route in fits if not is_narrowed or is_allowed(search, route)]
        if fits and (fits[0][0].fixed or not is_plain):
            remarks = ["only in tests and examples"] if aside else []
            if not fits[0][0].is_exact and not fits[0][0].is_a_catch_all:
                is_open = HOLE in fits[0][1].path
                remarks.append("its end fits" if is_open else f"No exact route for {request}: this differs by a prefix")
            return table, [route for _, route in fits], remarks
        if is_plain or table.fitting(request.path):
            break
    return table, [], []


def _below_a_prefix(table: RouteTable, request: Request) -> list[tuple[Fit, Route]]:
    """A proxy or the server's config may put one before every path."""
    segments = segments_of(request.path)
    for count in range(1, min(len(segments), _MAX_PREFIX + 1)):
        if table.has_prefix("/".join(segments[:count])):
            break
        fits = table.best(request.method, "/" + "/".join(segments[count:]))
        if fits and fits[0][0].fixed and fits[0][0].is_whole:
            return [(fit._replace(is_exact=False), route) for fit, route in fits]
    return []


def _is_a_file(search: Search, path: str) -> bool:
    folder = path.strip("/") + "/"
    is_a_folder = path.endswith("/") and any(own.startswith(folder) for own in search.index.live)
    return is_a_folder or bool(
        re.search(r"\.\w+(?::[\d-]+)?$", path) and paths_like(search.corpus, path.partition(":")[0])
    )


def _missing(search: Search, request: Request) -> Findings | None:
    if not speaks_of_routes(search.question.text):
        return None
    table = routes_of(search.index, search.corpus.tables)
    known = [route for fit, route in table.fitting(request.path) if fit.is_whole]
    near = known or _alike(table, request)
    ending = lines_ending_like(search, table, request.path)
    # A line that spells it may register it through a helper or a router that is not known.
    is_sure = table.routes and not (table.unread or table.is_cut_short or may_register(ending.links, known))
    in_a_document, leads = documented(search, request)
    is_sure = is_sure and not in_a_document
    verdict = "No such route" if is_sure else "Not among the routes that could be read, but it may exist"
    remark = " | ".join([f"{verdict}: {request}; {looked_at(table)}", *caveats(table, near)])
    preface = ["Nearest:", *map(one_line, near[:_MOST_NEAR])] if near else []
    catching = [route for fit, route in table.best(request.method, request.path) if fit.is_a_catch_all]
    preface[:0] = [f"A catch-all takes it: {one_line(route)}" for route in catching[:1]]
    preface += in_a_document
    if ending.links and not is_sure:
        preface.append(f"Lines with a path that ends in {ending.text}, tests and known routes aside:")
        preface += ending_lines(search, ending.links, MOST_ENDINGS)
    backfill = Backfill.NONE if table.routes or leads else Backfill.LEADS
    return Findings(remark, preface=preface, leads=leads, backfill=backfill, matches=[])


def _alike(table: RouteTable, request: Request) -> list[Route]:
    asked = SequenceMatcher(
        b="/".join(own for own in fixed_segments(request.path) if not own.isdigit()), autojunk=False
    )
    likeness = {}
    for route in table.routes:
        asked.set_seq1("/".join(fixed_segments(route.path)))
        if asked.quick_ratio() >= _LEAST_LIKENESS and (ratio := asked.ratio()) >= _LEAST_LIKENESS:
            likeness[route] = (ratio, route.method == request.method)
    return sorted(likeness, key=lambda route: likeness[route], reverse=True)


def _registration(index: Index, route: Route, quoted: Sequence[Handler]) -> Iterator[Hit]:
    """The first few lines of its statement."""
    if route.via:
        yield Hit(index.row_at(route.via[0].path, route.via[1]), route.via[1], "registration")
    lines = lines_of(route.file.parsed.text)
    numbers = range(route.line, min(route.line + _MAX_REGISTRATION_LINES, len(lines) + 1))
    for number in next((own.lines for own in statements(lines, numbers) if route.line in own.lines), numbers[:1]):
        if any(own.file is route.file and number in own.lines for own in quoted):
            return
        yield Hit(index.row_at(route.file.path, number), number, "registration")


def _leads(search: Search, links: Sequence[Link], handlers: Sequence[Handler]) -> Iterator[Lead]:
    """The main steps below the one handler, and a test."""
    index = search.index
    if len(handlers) == 1 and (symbol := handlers[0].symbol) and symbol.kind is Kind.FUNCTION:
        yield from steps_below(search, symbol, handlers[0].lines)
    in_tests = [link for link in links if is_in_a_test(search, link)]
    # A line that names no method may only list the path.
    in_tests.sort(key=lambda link: not any(own.method for own in spelled_in(link.file) if own.line == link.line))
    for link in in_tests[:1]:
        title = "Tested in" if link.is_sure else "Possibly tested in"
        title += f" (1 of {counted(len(in_tests), 'line')})" if in_tests[1:] else ""
        lead = lead_to(index, index.row_at(link.file.path, link.line), title)
        yield lead._replace(lines=range(link.line, link.line + 1))
