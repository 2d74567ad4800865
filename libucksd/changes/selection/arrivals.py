"""The lines of tests that reach what was touched: by references, by routes, and through code that names a file."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from libucksd.changes.definitions import definition_at, definitions_in, short_name
from libucksd.changes.reach import Node, Step, Visit, Walk
from libucksd.changes.receivers import likely_calls
from libucksd.changes.selection.controls import VIEWS, waits_for_a_user, works_controls
from libucksd.changes.selection.suite import test_files
from libucksd.changes.touched import Touched
from libucksd.graph.links import Link
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, rows_that_may_hold
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

# The share of its weight that a change keeps at each step.
_A_CALL, _A_POSSIBLE_CALL, _ITS_TYPE = 0.6, 0.3, 0.3
_LEAST_WEIGHT, _MOST_DEPTH = 0.01, 6
_MOST_POSSIBLE = 40  # More lines than this say only that the name is a common one.
_NAMED_BY_PATH = (Role.TEMPLATE, Role.SQL, Role.CONFIG, Role.DATA)
_PASS_IT_ON = (Role.SOURCE, Role.TEST)
_MOST_INCLUDED = 3  # Templates that include each other.


class Request(NamedTuple):
    """A line that spells a route."""

    link: Link
    route: str


# For a path and a line: the requests for the routes whose handlers hold that line.
Requests = Callable[[str, int], list[Request]]


class Arrival(NamedTuple):
    """A line of a test, and how it is reached."""

    link: Link
    node: Node
    weight: float
    route: str = ""
    needs_a_user: bool = False  # The way goes through an event handler.

    def how(self) -> str:
        name, origin = short_name(self.node.symbol.qualified_name), short_name(self.node.origin.qualified_name)
        use = f"{'uses' if self.link.is_sure else 'may use'} {name}"
        first = f"{'requests' if self.link.is_sure else 'may request'} {self.route}" if self.route else use
        if not self.node.depth:
            return first
        if self.needs_a_user:
            return f"{first}, where only a user's action may lead to {origin}"
        return f"{first}, which {'leads' if self.node.is_sure else 'may lead'} to {origin}"


class Reached(NamedTuple):
    by_test: dict[str, list[Arrival]]  # The weightiest first.
    touched: list[Visit]  # The visits to what was touched itself.
    views: list[File]  # The nearest ones whose controls lead there.


def arrivals(walk: Walk, touched: Touched, requests: Requests) -> Reached:
    index, suite = walk.index, test_files(walk.index)
    waiting = set[tuple[Symbol | None, Symbol]]()  # Steps with an event handler on or before them.

    def needs_a_user(node: Node) -> bool:
        return (node.via, node.symbol) in waiting

    def is_in_a_test(link: Link) -> bool:
        return link.file.path in suite and index.role_at(link.file.path, link.line) is Role.TEST

    def onward(visit: Visit) -> Iterator[Step]:
        links = [link for link in _telling(visit) if not is_in_a_test(link)]
        referrers = walk.referrers(link for link in links if index.roles[index.live[link.file.path]] in _PASS_IT_ON)
        own_file, likely = index.file(visit.node.symbol.row), likely_calls(visit.node.symbol, links)
        at_once = walk.referrers(link for link in links if not waits_for_a_user(own_file, link))
        for symbol, link in referrers.items():
            if needs_a_user(visit.node) or symbol not in at_once:
                waiting.add((visit.node.symbol, symbol))
            share = (_A_CALL if link.is_sure or link in likely else _A_POSSIBLE_CALL) / math.sqrt(len(referrers))
            yield Step(symbol, share, link.is_sure and symbol in at_once)
        # A framework calls many methods, and reads many fields, that no line names.
        symbol = visit.node.symbol
        is_hidden = symbol.scope and not (referrers and visit.node.depth)
        if is_hidden and (owner := definitions_in(index, index.file(symbol.row).path).get(symbol.scope)):
            if needs_a_user(visit.node):
                waiting.add((symbol, owner))
            yield Step(owner, _ITS_TYPE if referrers else _A_CALL, False)

    seeds = {symbol: _A_CALL for path in touched.lines for symbol in _namers(index, path)}
    seeds |= dict.fromkeys(touched.symbols, 1.0)
    found: dict[str, list[Arrival]] = defaultdict(list)
    visits = list(walk.outward(seeds, onward, _LEAST_WEIGHT, _MOST_DEPTH))
    for visit in visits:
        node, links = visit.node, _telling(visit)
        # A handler with no name is no definition, so the walk does not come to it.
        places = [(link.file.path, link.line) for link in links]
        handlers = [place for place in places if not definition_at(index, *place)]
        handlers.append((index.file(node.symbol.row).path, node.symbol.line))
        ways = [Request(link, "") for link in links] + [own for place in handlers for own in requests(*place)]
        in_tests = [way for way in ways if is_in_a_test(way.link)]
        if needs_a_user(node):
            in_tests = [way for way in in_tests if not way.route or works_controls(way.link.file)]
        # What many tests use says less about any of them.
        spread = math.sqrt(len({way.link.file for way in in_tests}))
        for link, route in in_tests:
            weight = node.weight * (1 if link.is_sure else _A_POSSIBLE_CALL) / spread
            found[link.file.path].append(Arrival(link, node, weight, route, needs_a_user(node)))
    in_order = {path: sorted(own, key=lambda arrival: -arrival.weight) for path, own in found.items()}
    in_views = {visit.node.symbol for visit in visits if index.file(visit.node.symbol.row).path.endswith(VIEWS)}
    nodes = [visit.node for visit in visits if visit.node.symbol in in_views and needs_a_user(visit.node)]
    behind = {node.symbol for node in nodes}
    views = dict.fromkeys(index.file(node.symbol.row) for node in nodes if node.via not in behind)
    return Reached(in_order, [visit for visit in visits if not visit.node.depth], list(views))


def _telling(visit: Visit) -> list[Link]:
    links = [link for link in visit.links if link.use is not Use.IMPORT]
    if sum(not link.is_sure for link in visit.links) <= _MOST_POSSIBLE:
        return links
    return [*(link for link in links if link.is_sure), *likely_calls(visit.node.symbol, links)[:_MOST_POSSIBLE]]


def _namers(index: Index, path: str) -> Iterator[Symbol]:
    """The definitions that spell the path of a file such as a template, or of a template that includes it."""
    if path not in index.live or index.roles[index.live[path]] not in _NAMED_BY_PATH:
        return
    level, seen = [path], {path}
    for _ in range(_MOST_INCLUDED):
        places = [place for own in level for place in _lines_that_name(index, own)]
        for place in places:
            if index.roles[index.live[place[0]]] == Role.SOURCE and (symbol := definition_at(index, *place)):
                yield symbol
        level = sorted({own for own, _ in places if index.roles[index.live[own]] == Role.TEMPLATE} - seen)
        seen.update(level)


def _lines_that_name(index: Index, path: str) -> Iterator[tuple[str, int]]:
    """As "orders/list.html" or "orders.list" names `templates/orders/list.html`."""
    stem = posixpath.basename(path).partition(".")[0].lstrip("_")
    whole = re.sub(r"[./]_?", "/", f"/{path}") + "/"
    quoted = re.compile(rf"""["']((?:[\w-]{{1,60}}[./]){{0,6}}{re.escape(stem)}(?:\.\w{{1,10}})?)["']""")
    for row in rows_that_may_hold(index, stem).tolist() if stem else ():
        own, chunk, lines = index.excerpt(row)
        for number in range(chunk.start, chunk.end + 1):
            names = quoted.findall(lines[number - 1]) if stem in lines[number - 1] else ()
            if any(name != stem and f"/{name.replace('.', '/')}/" in whole for name in names):
                yield own, number
