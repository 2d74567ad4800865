"""Spends a budget on a route: what was asked for, then the best chunks' bodies, then signatures."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.reply.librarian import Body, Librarian
from libucksd.reply.page import Page, PageBuilder
from libucksd.reply.selection import best_line
from libucksd.reply.signatures import signatures
from libucksd.search.central_agent import Route
from libucksd.search.file_order import order_files

_MIN_BODY_CHARS = 500
_MIN_ROOM = 150
_SIGNATURE_CHARS, _HIT_CHARS = 100, 160
_MAX_MISSES = 8  # A signature that does not fit may be followed by a shorter one that does.


class Packed(NamedTuple):
    page: Page
    bodies: Sequence[Body] = ()
    essential_size: int = 0  # Of the start of the page, which prose may not displace.
    is_partial: bool = False  # Some of what was asked for is left out.


def pack(route: Route, budget: int, backfill_budget: int) -> Packed:
    """`backfill_budget` is the most that chunks which merely rank well may take."""
    ranking, packer = route.search.ranking, _Packer(route)
    page = packer.page
    packer.add_found_bodies(budget)
    essential_size = page.size
    all_fit = packer.add_found_lines(budget)
    found_paths = list(page.build().files)
    files = order_files(route.search.index, ranking.scores, route.rows, ranking.weights.further_chunks)
    if route.rows:
        limit = min(budget, page.size + backfill_budget)
        packer.add_ranked_bodies(max(int(limit * ranking.weights.body_share), min(limit, _MIN_BODY_CHARS)))
        if not found_paths:
            essential_size = page.size
        packer.add_ranked_lines(limit, files)
        packer.add_signatures(limit)
    is_partial = route.findings.is_partial or not all_fit
    return Packed(page.build([*found_paths, *files]), list(packer.bodies.values()), essential_size, is_partial)


class _Packer:
    def __init__(self, route: Route) -> None:
        self.page = PageBuilder(route.search.corpus.registry)
        self.bodies: dict[int, Body] = {}
        self._route, self._corpus, self._ranking = route, route.search.corpus, route.search.ranking
        self._index, self._weights = route.search.index, route.search.ranking.weights

    def add_found_bodies(self, budget: int) -> None:
        findings = self._route.findings
        hits = [hit for hit in findings.bodies if self._corpus.allows(hit.row)]
        # Keep room for the lines, but never so much that the first body has too little.
        limit = max(budget - 90 * len(findings.lines), budget * 3 // 5, min(budget, _MIN_BODY_CHARS))
        for row, line, why in hits:
            is_main = line == hits[0].line
            self._add_body(row, limit, limit if is_main else max(limit // 4, _MIN_BODY_CHARS), why, line, first=is_main)

    def add_found_lines(self, budget: int) -> bool:
        """Whether they all fit."""
        all_fit = True
        for row, line, why in self._route.findings.lines:
            numbers = filter(None, (self._index.chunk(row).line, line))
            if self._corpus.allows(row) and not self.page.add(row, numbers, budget, why, chars=_HIT_CHARS):
                all_fit = False
        return all_fit

    def add_ranked_bodies(self, limit: int) -> None:
        rows, scores, weights, added = self._route.rows, self._ranking.scores, self._weights, 0
        for row in rows:
            if added and (limit - self.page.size < _MIN_ROOM or scores[row] < weights.body_floor * scores[rows[0]]):
                break
            share = int(weights.first_body * limit / (1 + 0.3 * added))
            if self._add_body(row, limit, max(share, _MIN_BODY_CHARS), "match"):
                added += 1

    def add_ranked_lines(self, limit: int, files: dict[str, int]) -> None:
        """The best files and chunks get a line at least. If a name does not explain the match, the best line does."""
        index, page = self._index, self.page
        for path, row in islice(files.items(), self._weights.listed_files):
            if not page.has(path):
                page.add(row, [index.chunk(row).line or self._best_line(row)], limit, "match", chars=_SIGNATURE_CHARS)
        for row in self._route.rows[: self._weights.listed_chunks]:
            if not self._ranking.signals["name"][row] and row not in page.build().rows:
                numbers = filter(None, (index.chunk(row).line, self._best_line(row)))
                page.add(row, numbers, limit, "match", chars=_SIGNATURE_CHARS)

    def add_signatures(self, limit: int) -> None:
        misses = 0
        for row, line, _, why in signatures(self._route, self.page.build()):
            if self._corpus.allows(row) and not self.page.add(row, [line], limit, why, chars=_SIGNATURE_CHARS):
                misses += 1
            if misses > _MAX_MISSES:
                break

    def _add_body(self, row: int, limit: int, share: int, why: str, focus: int = 0, *, first: bool = False) -> bool:
        bucket = int(self._corpus.registry.bucket_of[row])
        room = limit - self.page.size - self.page.heading_size(self._index.file(row).path) - 5
        if bucket not in self._route.buckets or row in self.bodies or (room < _MIN_ROOM and self.page.size):
            return False
        body = Librarian(self._route.search, bucket).select(row, min(room, share), focus)
        if not self.page.add(row, body.numbers, limit, why, first=first):
            return False
        self.bodies[row] = body
        return True

    def _best_line(self, row: int) -> int:
        return best_line(self._index.excerpt(row), self._ranking.term_weights)
