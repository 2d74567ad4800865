"""Follows references outward from some definitions, nearest first, for a bounded amount of work."""

import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from libucksd.changes.definitions import definition_at
from libucksd.changes.entries import entered_type, events_made_for
from libucksd.changes.tags import tag_uses
from libucksd.graph.graph import Graph
from libucksd.graph.links import Link, one_a_line
from libucksd.graph.texts import whole_text
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, rows_that_may_hold
from libucksd.source.chunk import Kind
from libucksd.source.names import last_part
from libucksd.source.references.table import Use
from libucksd.source.syntax.languages import BY_NAME

# Work is counted in the files that may spell a name, so that one question always has one answer.
FILES_FOR_A_NAME, _FILES_IN_ALL = 300, 4000
CPU_SECONDS = 4  # For names that are few but slow to resolve.
_FILES_FOR_A_RARE_NAME = 40  # It gets twice the time, so that one slow name does not cost all the quick ones.


class Node(NamedTuple):
    """A definition that was reached."""

    symbol: Symbol
    depth: int
    weight: float  # How much of a change is likely to get this far, from 1 down.
    origin: Symbol
    via: Symbol | None = None  # What it refers to.
    is_sure: bool = True  # Every step was.


class Step(NamedTuple):
    symbol: Symbol
    share: float = 1  # Of the weight.
    is_sure: bool = True


class Visit(NamedTuple):
    node: Node
    links: list[Link]  # The lines that refer to it.


Onward = Callable[[Visit], Iterable[Step]]


class Walk:
    def __init__(self, index: Index, graph: Graph) -> None:
        self.index, self.graph = index, graph
        self.unfollowed: list[Node] = []
        self.went_by_types = False  # The uses of a type stood for those of its entry method.
        self._files_left, self._deadline = _FILES_IN_ALL, time.thread_time() + CPU_SECONDS

    def outward(
        self,
        seeds: Mapping[Symbol, float],
        onward: Onward,
        least_weight: float = 0,
        most_depth: float = math.inf,
        further: Graph | None = None,
    ) -> Iterator[Visit]:
        """Each definition once, at its least distance, and at one distance the weightiest first.

        `further` is a narrowed graph, for all but the seeds.
        """
        level = {symbol: Node(symbol, 0, weight, symbol) for symbol, weight in seeds.items()}
        seen = set[Symbol]()
        while level:
            seen.update(level)
            nodes, level = sorted(level.values(), key=lambda node: -node.weight), {}
            for node in nodes:
                graph = further if node.depth else None
                links = None
                if node.depth < most_depth:
                    links = self.users(node.symbol, is_asked_for=not node.depth, graph=graph)
                if links is None:
                    self.unfollowed.append(node)
                    links = self._calls_beside_its_type(node.symbol) if node.depth < most_depth else []
                visit = Visit(node, links)
                yield visit
                for symbol, share, is_sure in onward(visit):
                    weight = node.weight * share
                    known = level[symbol].weight if symbol in level else -math.inf
                    if symbol not in seen and weight >= least_weight and weight > known:
                        is_sure = is_sure and node.is_sure
                        level[symbol] = Node(symbol, node.depth + 1, weight, node.origin, node.symbol, is_sure)

    def users(self, symbol: Symbol, *, is_asked_for: bool = True, graph: Graph | None = None) -> list[Link] | None:
        """None if that would take too long. A job or a listener is used where it, or its event, is made."""
        graph = graph or self.graph
        links = self._references(graph, symbol, is_asked_for=is_asked_for)
        owner = entered_type(self.index, symbol)
        if owner and (of_owner := self._references(graph, owner, is_asked_for=is_asked_for)) is not None:
            self.went_by_types |= links is None or is_asked_for
            own_file = self.index.file(owner.row)
            made = [link for link in of_owner if link.use is not Use.IMPORT and link.file is not own_file]
            links = [*(links or ()), *made]
        return links if links is None else one_a_line([*links, *events_made_for(self.index, graph, symbol)])

    def _references(self, graph: Graph, symbol: Symbol, *, is_asked_for: bool) -> list[Link] | None:
        """The first name may be as common as it likes."""
        files = len(np.unique(self.index.file_of[rows_that_may_hold(self.index, symbol.name)]))
        is_first = is_asked_for and self._files_left == _FILES_IN_ALL
        most = self._files_left if is_asked_for else min(self._files_left, FILES_FOR_A_NAME)
        deadline = self._deadline + (CPU_SECONDS if files <= _FILES_FOR_A_RARE_NAME else 0)
        if not is_first and (files > most or time.thread_time() > deadline):
            return None
        self._files_left -= max(files, 1)
        links = [link for target in graph.targets([symbol]) for link in graph.users(target)]
        return one_a_line([*plausible(self.index, symbol, links), *tag_uses(self.index, symbol)])

    def _calls_beside_its_type(self, method: Symbol) -> list[Link]:
        """Some of the uses of a name that is too common to follow: the sure calls in files that spell its type."""
        if method.kind is not Kind.FUNCTION or not method.scope:
            return []
        files = np.unique(self.index.file_of[rows_that_may_hold(self.index, last_part(method.scope))]).tolist()
        if len(files) > min(_FILES_FOR_A_RARE_NAME, self._files_left) or time.thread_time() > self._deadline:
            return []
        self._files_left -= len(files)
        call, links = f"{method.name}(", []
        for file in (self.index.files[number] for number in files):
            sites = self.graph.sites_of(file, method.name) if call.encode() in whole_text(file) else ()
            for site in sorted(sites, key=lambda site: site.line):
                is_its = method in map(self.graph.symbol, site.callees)
                if is_its and call in lines_of(file.parsed.text)[site.line - 1]:
                    links.append(Link(file, site.line, Use.CALL, True))
        return links

    def referrers(self, links: Iterable[Link]) -> dict[Symbol, Link]:
        """The definitions that the lines are in, each with its first. An import passes nothing on."""
        found: dict[Symbol, Link] = {}
        for link in links:
            if link.use is not Use.IMPORT and (symbol := definition_at(self.index, link.file.path, link.line)):
                found.setdefault(symbol, link)
        return found


def is_a_constructor(index: Index, symbol: Symbol) -> bool:
    return symbol.name in BY_NAME[index.file(symbol.row).language].constructors.split()


def plausible(index: Index, symbol: Symbol, links: list[Link]) -> list[Link]:
    """All constructors have one name, so a guess at it counts only in a file that names the type too."""
    if not is_a_constructor(index, symbol):
        return links
    name = re.escape(last_part(symbol.scope).encode())
    owner = re.compile(rb"%s\b(?<!\w%s)" % (name, name))  # One that begins with the name is found many times faster.
    files = {file for file in {link.file for link in links if not link.is_sure} if owner.search(whole_text(file))}
    return [link for link in links if link.is_sure or link.file in files]
