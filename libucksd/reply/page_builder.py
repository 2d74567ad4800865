"""Adds quotes to a page for as long as it stays within a size."""

from libucksd.buckets.registry import Registry
from libucksd.reply.page import Page, Quote, file_lines, heading


class PageBuilder:
    def __init__(self, registry: Registry) -> None:
        self.size = 0
        self._registry = registry
        self._quotes: list[Quote] = []
        self._files: dict[str, tuple[list[Quote], int]] = {}  # Each one's quotes, and their size together.
        # A quote is weighed several times before it is added. Each is kept here, so that its id stays its own.
        self._costs: dict[tuple[int, int], tuple[Quote, int]] = {}

    def cost(self, quote: Quote) -> int:
        """In characters. Lines that are quoted already cost nothing."""
        index = self._registry.index
        path = index.file(quote.row).path
        quotes, size = self._files.get(path, ([], 0))
        key = (id(quote), len(quotes))
        if key not in self._costs:
            lines = file_lines(index, [*quotes, quote])
            self._costs[key] = (quote, len(heading(path)) + sum([len(text) + 1 for text, _ in lines]) - size)
        return self._costs[key][1]

    def numbers(self, row: int) -> set[int]:
        """The lines that are quoted from its file."""
        quotes, _ = self._files.get(self._registry.index.file(row).path, ([], 0))
        return {number for quote in quotes for number in quote.numbers}

    def add(self, quote: Quote, limit: float) -> bool:
        if not quote.numbers or self.size + (cost := self.cost(quote)) > limit:
            return False
        path = self._registry.index.file(quote.row).path
        quotes, size = self._files.get(path, ([], 0))
        self._files[path] = ([*quotes, quote], size + cost)
        self._quotes.append(quote)
        self.size += cost
        return True

    def build(self) -> Page:
        return Page(self._registry, tuple(self._quotes))
