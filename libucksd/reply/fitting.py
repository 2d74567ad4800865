"""Adds a quote to a page, cut to the room that is left."""

from collections.abc import Sequence

from libucksd.reply.page import Quote
from libucksd.reply.page_builder import PageBuilder
from libucksd.reply.quoting import fitted
from libucksd.reply.selection import size_of
from libucksd.search.search import Search


def add_fitted(
    builder: PageBuilder, search: Search, quote: Quote, focus: int, limit: float, *, by_lines: bool = False
) -> Quote | None:
    """The quote as it was added. `by_lines` keeps its first lines, whatever the statements."""
    lines = search.index.excerpt(quote.row).lines
    room = int(limit) - builder.size
    cut, allowance = quote, room
    while not builder.add(cut, limit):
        if allowance <= 0 or not quote.numbers:
            return None
        if cut is not quote:  # Its heading and marks took it over.
            allowance = min(allowance, size_of(lines, cut.numbers)) - (builder.cost(cut) - room)
        cut = _first_lines(quote, lines, allowance) if by_lines else fitted(search, quote, focus, allowance)
    return cut


def _first_lines(quote: Quote, lines: Sequence[str], allowance: int) -> Quote:
    numbers = []
    for number in quote.numbers:
        allowance -= size_of(lines, [number])
        if allowance < 0:
            break
        numbers.append(number)
    return quote._replace(numbers=numbers or quote.numbers[:1])
