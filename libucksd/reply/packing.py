"""Fills a page for a route: what was asked for, then the Librarians' bodies, then signatures."""

from itertools import islice

from libucksd.buckets.registry import Registry
from libucksd.reply.librarian import best_line
from libucksd.reply.page import Page, heading
from libucksd.reply.signatures import signatures
from libucksd.search.central_agent import Route
from libucksd.search.file_order import order_files

_MIN_BODY_CHARS = 500
_MIN_ROOM = 150
_SIGNATURE_CHARS, _CITED_CHARS = 100, 160


class Quoter:
    def __init__(self, registry: Registry, route: Route) -> None:
        self.page = Page(registry)
        self.body_chars = 0
        self.left_out = route.lead.partial  # Whether some of what was asked for did not fit.
        self._registry, self._index, self._route = registry, registry.index, route
        self._ranking, self._weights = route.inquiry.ranking, route.weights

    def fill(self, budget: int, rest_budget: int) -> None:
        """What merely matches the question is added only up to `rest_budget`."""
        self._add_lead(budget)
        lead_paths = self.page.paths()
        files = order_files(self._index, self._ranking.scores, self._route.rows, self._weights.further_chunks)
        if self._route.rows:
            limit = min(budget, self.page.size + rest_budget)
            share = max(int(limit * self._weights.body_share), min(limit, _MIN_BODY_CHARS))
            self._add_bodies(share)
            self.body_chars = self.body_chars if lead_paths else self.page.size
            self._add_signatures(limit, files)
        self.page.put_first([*lead_paths, *files])

    def _add_lead(self, budget: int) -> None:
        lead, page = self._route.lead, self.page
        spots = [spot for spot in lead.bodies if self._route.inquiry.allows(spot.row)]
        # Keep room for the lines, but never so much that the first body has too little.
        limit = max(budget - 90 * len(lead.lines), budget * 3 // 5, min(budget, _MIN_BODY_CHARS))
        for number, (row, line, why) in enumerate(spots):
            is_main = not number or line == spots[0].line
            self._add_body(row, limit, limit if is_main else max(limit // 4, _MIN_BODY_CHARS), why, line, first=is_main)
        self.body_chars = page.size
        for row, line, why in lead.lines:
            if self._route.inquiry.allows(row):
                numbers = filter(None, (self._index.chunk(row).line, line))
                self.left_out |= not page.add(row, numbers, budget, why, chars=_CITED_CHARS)

    def _add_bodies(self, limit: int) -> None:
        rows, scores, weights, quoted = self._route.rows, self._ranking.scores, self._weights, 0
        for row in rows:
            if quoted and (limit - self.page.size < _MIN_ROOM or scores[row] < weights.body_floor * scores[rows[0]]):
                break
            share = int(weights.first_body * limit / (1 + 0.3 * quoted))
            quoted += self._add_body(row, limit, max(share, _MIN_BODY_CHARS), "match")

    def _add_body(self, row: int, limit: int, share: int, why: str, focus: int = 0, *, first: bool = False) -> bool:
        librarian, path = self._route.librarians.get(int(self._registry.bucket_of[row])), self._index.file(row).path
        room = limit - self.page.size - (0 if self.page.has(path) else len(heading(path))) - 5
        if not librarian or row in librarian.quoted or (room < _MIN_ROOM and self.page.size):
            return False
        numbers = librarian.select(row, self._ranking.term_weights, min(room, share), focus)
        if added := self.page.add(row, numbers, limit, why, first=first):
            librarian.quoted[row] = numbers
        return added

    def _add_signatures(self, limit: int, files: dict[str, int]) -> None:
        index, page, chars, misses = self._index, self.page, _SIGNATURE_CHARS, 0
        for path, row in islice(files.items(), self._weights.listed_files):
            if not page.has(path):  # Text with no name is cited by its most telling line.
                line = index.chunk(row).line or best_line(index.excerpt(row), self._ranking.term_weights)
                page.add(row, [line], limit, "match", chars=chars)
        for row in self._route.rows[: self._weights.telling_lines]:
            # A match that its name does not explain is cited by its most telling line too.
            if not self._ranking.signals["name"][row] and row not in page.rows():
                lines = (index.chunk(row).line, best_line(index.excerpt(row), self._ranking.term_weights))
                page.add(row, filter(None, lines), limit, "match", chars=chars)
        for row, line, _, why in signatures(index, self._route, page):
            if (
                self._route.inquiry.allows(row)
                and (misses := misses + (not page.add(row, [line], limit, why, chars=chars))) > 8
            ):
                break
