"""The questions "list the routes" and "which route leads to this function"."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, islice

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.changes.reach import Node, Step, Visit, Walk
from libucksd.index.index import File
from libucksd.index.symbols import Symbol, definition_range
from libucksd.routes.paths import fixed_segments, is_under
from libucksd.routes.route import ANY, Route
from libucksd.routes.table import RouteTable, routes_of
from libucksd.search.intents.definitions import first_symbol, symbol_lead
from libucksd.search.intents.findings import Backfill, Findings, Match
from libucksd.search.intents.listing import undefined
from libucksd.search.intents.routes.clients import Places, client_lines, spelling_lines
from libucksd.search.intents.routes.guards import guards
from libucksd.search.intents.routes.lines import (
    by_file,
    caveats,
    handler_name,
    handler_span,
    labels,
    looked_at,
    one_line,
    prefix_counts,
)
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use
from libucksd.source.terms import count_terms, is_searchable, split, term

_OPENING_CHARS = 450
_MOST_NAMESAKES = 4
_MOST_LINES, _MOST_DETAILED = 25, 10
_LEAST_SCORE, _SURE_SCORE = 0.6, 0.9  # Roughly, the share of a description's words that a route has.
_NEARLY = 0.8  # Of the best score.
_MOST_WITH_CLIENTS = 5
_ASKS_FOR_CLIENTS = lazy_regex(r"(?i)\b(?:clients?|front.?end|ui|call(?:s|ed|ers?)|use[sd])\b")


def is_allowed(search: Search, route: Route) -> bool:
    """By where it is registered, or by where its handler is."""
    return any(search.corpus.within[search.index.live[file.path]] for file in _files_of(route))


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    method, prefix, file, words = subjects
    terms = {term(word) for word in split(words.replace("'s", "")) if is_searchable(word)}

    def is_wanted(route: Route) -> bool:
        is_there = is_under(route.path, prefix) and (not file or any(file in own.path for own in _files_of(route)))
        return is_there and (not method or route.method in (method, ANY)) and is_allowed(search, route)

    def chosen(table: RouteTable) -> list[Route]:
        routes = list(filter(is_wanted, table.routes))
        by_path = [own for own in routes if terms <= count_terms(own.path).keys()]
        return by_path or [own for own in routes if terms <= count_terms(one_line(own)).keys()]

    table = routes_of(search.index, search.corpus.tables)
    narrowing = " ".join(
        filter(None, (method, prefix and f"under {prefix}", file and f"in {file}", words and f"with “{words}”"))
    )
    if routes := chosen(table):
        title = (
            f"{len(routes):,} of {len(table.routes):,} routes"
            if len(routes) < len(table.routes)
            else counted(len(routes), "route")
        )
        return _listed(search, table, routes, f"{title} ({', '.join(table.frameworks)}){narrowing and ', '}{narrowing}")
    if words:  # It was a search in words after all.
        return None
    aside = routes_of(search.index, search.corpus.tables, aside=True)
    if routes := chosen(aside):
        title = f"No such routes are served; {len(routes):,} are in tests and examples"
        if len(routes) <= _MOST_LINES or narrowing or search.corpus.narrowing:
            return _listed(search, aside, routes, title)
        counts = Counter(route.file.path for route in routes).most_common(_MOST_LINES)
        return Findings(
            f"{title}, most in these files; a `path` lists them",
            preface=[f"{path} {count}" for path, count in counts],
            matches=_matches(routes),
        )
    remark = " | ".join([f"No routes {narrowing or 'found'}: {looked_at(table)}", *caveats(table, ())])
    preface = [f"By prefix: {prefix_counts(table.routes)}"] if table.routes else []
    return Findings(remark, preface=preface, backfill=Backfill.NONE if preface else Backfill.LEADS, matches=[])


def _files_of(route: Route) -> list[File]:
    return [route.file, *([route.handler.file] if route.handler else [])]


def _listed(search: Search, table: RouteTable, routes: Sequence[Route], title: str) -> Findings:
    """In full if that fits, or else without handlers, or else as many as fit below a count for each prefix."""
    room, remarks = CHARS_PER_TOKEN * search.max_tokens - _OPENING_CHARS, [title]
    lines = list(_in_detail(search, table, routes)) if len(routes) <= _MOST_DETAILED else []
    if not lines or _fitting(lines, room) < len(lines):
        lines = list(by_file(routes))
    if _fitting(lines, room) < len(lines):
        lines = labels(sorted(routes, key=lambda route: route.path))
        if _fitting(lines, room) < len(lines):
            counts = f"By prefix: {prefix_counts(routes)}"
            total, lines = len(lines), [counts, *lines[: _fitting(lines, room - len(counts))]]
            remarks.append(f"{len(lines) - 1:,} of their {total:,} paths are shown")
        remarks.append("for handlers, ask for one, or for the routes under a prefix")
    if any(route.is_a_mount for route in routes):
        remarks.append("a catch-all may lead to routes that were not read")
    return Findings(" | ".join([*remarks, *caveats(table, routes)]), preface=lines, matches=_matches(routes))


def _in_detail(search: Search, table: RouteTable, routes: Sequence[Route]) -> Iterator[str]:
    """A line for each route, with its handler's place and its guards, and for a few routes one for its client."""
    place, guarded = Places(), [guards(search.index, route) for route in routes]
    shared = [own for own in guarded[0] if all(own in others for others in guarded)] if routes[1:] else []
    if shared:
        yield f"All behind {' '.join(shared)}"
    registered = (own for own in routes if not own.handler or own.handler.file is not own.file or own.action)
    for path, own in groupby(dict.fromkeys((one.file.path, one.line) for one in registered), lambda one: one[0]):
        yield f"Registered at {place(path, ','.join(str(line) for _, line in own))}"
    for route, names in zip(routes, guarded, strict=True):
        file, line = (route.handler.file, route.handler.lines.start) if route.handler else (route.file, route.line)
        where = place(file.path, route.symbol.line if route.symbol else line)
        parts = [route.label, handler_name(route), where, *_hooks(search, route)]
        yield " ".join(filter(None, [*parts, *(own for own in names if own not in shared)]))
        if len(routes) <= _MOST_WITH_CLIENTS or _ASKS_FOR_CLIENTS.search(search.question.text):
            yield from (f" {own}" for own in client_lines(search, spelling_lines(search, table, [route]), 1, place))


def _hooks(search: Search, route: Route) -> list[str]:
    """What an inherited action of Django REST framework calls in the repo's own class."""
    if not route.symbol or route.symbol.kind is not Kind.TYPE or not route.action:
        return []
    hooks = search.graph.inherited([route.symbol], f"perform_{route.action.removeprefix('partial_')}")
    return [f"with {own.name}:{own.line}" for own in hooks if search.index.file(own.row) in _files_of(route)]


def by_guard(search: Search, _: Sequence[str]) -> Findings | None:
    """The routes under the guards that they share. Those with none come first, since a cut takes the last."""
    table, groups = routes_of(search.index, search.corpus.tables), dict[str, list[Route]]()
    routes = [own for own in table.routes if is_allowed(search, own)]
    if not routes:
        return None
    for route in routes:
        groups.setdefault(" ".join(guards(search.index, route)), []).append(route)
    lines = [
        f"{names or 'No guard seen'} ({len(own)}): {'; '.join(labels(own[start : start + _MOST_LINES]))}"
        for names, own in sorted(groups.items())
        for start in range(0, len(own), _MOST_LINES)
    ]
    remark = (
        f"{counted(len(routes), 'route')} by the middleware, wrappers and decorators that sound like guards;"
        " checks in handlers, base classes and settings are not seen"
    )
    return Findings(" | ".join([remark, *caveats(table, routes)]), preface=lines, matches=_matches(routes))


def _fitting(lines: Sequence[str], room: int) -> int:
    return bisect_right(list(accumulate(len(line) + 1 for line in lines)), room)


def _matches(routes: Iterable[Route]) -> list[Match]:
    return list(dict.fromkeys(Match(route.file, route.line, True) for route in routes))


def described(search: Search, subjects: Sequence[str]) -> Findings | None:
    """The routes whose paths and handlers fit the words best. Unless one clearly does, the ranker's reply follows."""
    index, table = search.index, routes_of(search.index, search.corpus.tables)
    terms = {term(word) for word in split(subjects[0]) if is_searchable(word)}
    if not table.routes or not terms:
        return None
    scores = {}
    for route in (own for own in table.routes if is_allowed(search, own)):
        words = count_terms(f"{' '.join(fixed_segments(route.path))} {handler_name(route)}").keys()
        shared = len(terms & words)
        scores[route] = shared / len(terms) + shared / (len(words) + 1) / 2
    for row, probability in islice(rank(search).of_rows.items(), _MOST_LINES):
        for route in scores.keys() & table.serving(index.file(row), index.chunk(row).line):
            scores[route] += probability
    best = sorted(scores, key=lambda route: -scores[route])[:_MOST_NAMESAKES]
    likely = [route for route in best if scores[route] >= max(_LEAST_SCORE, _NEARLY * scores[best[0]])]
    if not likely:
        return None
    preface, first = ["Likeliest routes:", *map(one_line, likely)], likely[0].handler
    if first and scores[likely[0]] >= _SURE_SCORE:
        return Findings(spans=[handler_span(index, first)], preface=preface, backfill=Backfill.LEADS)
    return Findings(preface=preface, backfill=Backfill.FULL)


def leading_to(search: Search, names: Sequence[str]) -> Findings | None:
    index, table = search.index, routes_of(search.index, search.corpus.tables)
    if not table.routes or not (named := first_symbol(search, names)):
        return None
    if not named.symbols:
        return undefined(search, named.name)
    symbols = [own for own in named.symbols if index.role_of[own.row] == Role.SOURCE] or named.symbols
    own = [route for symbol in symbols for route in _served_in(search, table, symbol) if is_allowed(search, route)]
    if own:
        return _listed(search, table, list(dict.fromkeys(own)), f"{named.name} serves {counted(len(own), 'route')}")
    walk, seeds = Walk(index, search.graph), symbols[:_MOST_NAMESAKES]
    found = dict(reversed(list(_reaching(search, table, walk, seeds))))
    routes = sorted(found, key=lambda route: (not found[route][0].is_sure, len(found[route]), route.path))
    lines = [f"{one_line(route)}{_way(found[route])}" for route in routes[:_MOST_LINES]]
    remarks = [
        f"{counted(len(routes), 'route')} found to lead to {named.name}"
        if routes
        else f"No route was found to lead to {named.name}: {looked_at(table)}"
    ]
    remarks += [f"the nearest {len(lines)} are shown"] if len(lines) < len(routes) else []
    remarks += [f"the callers of {counted(len(walk.unfollowed), 'definition')} not followed"] if walk.unfollowed else []
    remarks += [f"{len(symbols) - len(seeds)} more of that name not followed"] if len(seeds) < len(symbols) else []
    matches = [Match(route.file, route.line, found[route][0].is_sure) for route in routes]
    leads = [symbol_lead(index, symbol, "Defined") for symbol in seeds]
    return Findings(" | ".join([*remarks, *caveats(table, routes)]), leads=leads, preface=lines, matches=matches)


def _served_in(search: Search, table: RouteTable, symbol: Symbol) -> list[Route]:
    """A class serves what its methods do."""
    if symbol.kind is not Kind.TYPE:
        return table.served_by(symbol)
    file, lines = search.index.file(symbol.row), definition_range(search.index, symbol)
    handled = (route for route in table.routes if route.handler and route.handler.file is file)
    return [route for route in handled if route.handler and route.handler.lines.start in lines]


def _reaching(
    search: Search, table: RouteTable, walk: Walk, seeds: Sequence[Symbol]
) -> Iterator[tuple[Route, list[Node]]]:
    """Each with the functions from its handler's callee down, the nearest first."""
    index, nodes = search.index, dict[Symbol, Node]()

    def onward(visit: Visit) -> Iterator[Step]:
        links = [own for own in visit.links if own.use is not Use.TYPE and not table.serving(own.file, own.line)]
        links = [own for own in links if own.is_sure or len(visit.links) <= _MOST_LINES]
        for symbol, link in walk.referrers(links).items():
            if symbol.kind is Kind.FUNCTION and index.role_of[symbol.row] == Role.SOURCE:
                yield Step(symbol, 1 if link.is_sure else 0.4, link.is_sure)

    for node, links in walk.outward(dict.fromkeys(seeds, 1), onward, least_weight=0.3):
        nodes[node.symbol], chain = node, [node]
        while chain[-1].via:
            chain.append(nodes[chain[-1].via])
        for link in (own for own in links if own.is_sure or node.is_sure):
            first = node._replace(is_sure=node.is_sure and link.is_sure)
            routes = table.serving(link.file, link.line)
            yield from ((route, [first, *chain[1:]]) for route in routes if is_allowed(search, route))


def _way(chain: Sequence[Node]) -> str:
    through = " > ".join(node.symbol.short_name for node in chain[:-1])
    return (f", through {through}" if through else "") + ("" if chain[0].is_sure else " (possible)")
