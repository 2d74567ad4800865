"""Spends a budget: on what was asked for exactly, or on passages by probability for each token, and then on leads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.index.index import Index
from libucksd.reply.leads import ranked_leads
from libucksd.reply.librarian import Librarian, Offer, worth
from libucksd.reply.page import Page, Quote
from libucksd.reply.page_builder import PageBuilder
from libucksd.reply.quoting import core, fitted, quote_of, wholes
from libucksd.reply.selection import size_of
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Hit, Span
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.excerpt import docstring_tail
from libucksd.source.names import last_part

# The least probability for each token. A passage of 200 tokens must have one chance in ten of being needed.
CUTOFF = 5e-4
# What it is worth to see all of a definition or a small file, as a share of what its best chunk is.
WHOLENESS = 0.2
_WORDS_IN_A_PART = 8
_ROOM_FOR_LEADS = 0.1
_WEAK_CHARS = 400  # Enough to see whether the best match is one after all.
_LEAST_COPY_TOKENS = 60
_HIT_CHARS = 200
_LEAST_CUT = 200  # Characters.


class Packed(NamedTuple):
    page: Page
    offers: Sequence[Offer] = ()  # The passages that were taken, which prose is written from.
    is_cut: bool = False  # Some of what was asked for exactly is left out.


def pack(route: Route, budget: int) -> Packed:
    search, findings = route.search, route.findings
    builder = PageBuilder(search.corpus.registry)
    eagerness = _eagerness(search)
    limit = budget * (1 - _ROOM_FOR_LEADS) if route.rows or findings.leads or findings.hits else budget
    offers, is_cut = _add_spans(builder, search, findings.spans, limit / 2 if findings.hits else limit)
    if route.ranking and route.buckets:
        limit = min(limit, _WEAK_CHARS * eagerness) if route.ranking.is_weak else limit
        offers += _add_offers(builder, route, CUTOFF / eagerness, limit)
    quotes = [*_in_file_order(route, builder.build().quotes), *(_hit_quote(search.index, hit) for hit in findings.hits)]
    leads = [*findings.leads, *ranked_leads(route, quotes, eagerness)]
    page = Page(search.corpus.registry, quotes, leads).shrunk(budget)
    if findings.hits and not offers:
        offers = [Offer(core(search, hit.row, hit.line, hit.why), 1) for hit in findings.hits[:3]]
    lacks_outline = any(lead.depth is not None for lead in leads[len(page.leads) :])
    return Packed(page, offers, is_cut or lacks_outline or findings.is_partial or len(page.quotes) < len(quotes))


def _eagerness(search: Search) -> float:
    """What the cut-offs are divided by. A larger budget says that the asker wants more, and a smaller is only a cap.

    One place is enough to start on a fault, but a question of several parts needs them all.
    """
    parts = min(max(len(search.question.words) / _WORDS_IN_A_PART, 1), 2)
    return math.pow(max(search.max_tokens / DEFAULT_TOKENS, 1), 1.5) * (1 + search.is_a_question * (parts - 1))


def _add_spans(builder: PageBuilder, search: Search, spans: Sequence[Span], limit: float) -> tuple[list[Offer], bool]:
    """The offers taken, and whether any lines were left out."""
    index, taken, is_cut = search.index, [], False
    for at, span in enumerate(spans):
        quote = _span_quote(search, span)
        later = sum(size_of(index.excerpt(other.row).lines, other.lines) for other in spans[at + 1 :])
        own_limit = limit - min(later, (limit - builder.size) * (1 - 1 / (len(spans) - at)))
        added = _add_fitted(builder, search, quote, span.focus, own_limit, by_lines=span.is_literal)
        if added:
            taken.append(Offer(added, 1))
        is_cut = is_cut or (added != quote and bool(span.lines))
    return taken, is_cut


def _span_quote(search: Search, span: Span) -> Quote:
    index = search.index
    if span.is_literal:
        return Quote(span.row, span.lines, span.why, span.lines)
    if not span.lines:
        around = core(search, span.row, span.focus, span.why)
        whole = next(wholes(search, span.row, span.why), around)
        is_short = size_of(index.excerpt(span.row).lines, whole.numbers) <= 4 * DEFAULT_TOKENS // 2
        return whole if is_short and span.focus in whole.numbers and index.kinds[span.row] == Kind.FUNCTION else around
    # A comment above a definition is not part of it, and gives way beyond its first paragraph.
    lines, chunk = index.excerpt(span.row).lines, index.chunk(span.row)
    tail = docstring_tail(lines, span.lines, span.focus) if span.lines.start < span.focus else range(0)
    folded = tail if len(tail) > 1 and tail.start < span.focus else range(0)
    quote = quote_of(index, span.row, [number for number in span.lines if number not in folded], span.lines, span.why)
    is_owner_known = last_part(chunk.scope) in search.question.owners.get(chunk.name, ())
    return quote._replace(inside="") if is_owner_known and len(search.question.owners) == 1 else quote


def _add_offers(builder: PageBuilder, route: Route, cutoff: float, limit: float) -> list[Offer]:
    search, index, ranking = route.search, route.search.index, route.ranking
    assert ranking
    offers = [offer for bucket in route.buckets for offer in Librarian(route, bucket).offers(cutoff)]
    values = {offer.quote.row: worth(offer.probability, builder.cost(offer.quote)) for offer in offers}
    offers.sort(key=lambda offer: (offer.quote.row != route.rows[0], -values[offer.quote.row]))
    taken: list[Offer] = []
    for offer in offers:
        # A copy of a passage says nothing new, and is left to the leads.
        row = offer.quote.row
        is_copy = index.tokens[row] > _LEAST_COPY_TOKENS and index.keys[row] in index.keys[[t.quote.row for t in taken]]
        if not taken:
            if quote := _add_fitted(builder, search, offer.quote, offer.focus, limit):
                taken.append(offer._replace(quote=quote))
        elif not is_copy and worth(offer.probability, builder.cost(offer.quote)) >= cutoff:
            taken += [offer] if builder.add(offer.quote, limit) else []
    for at, offer in enumerate(taken):
        for whole in wholes(search, offer.quote.row, "whole"):
            if worth(WHOLENESS * offer.probability, builder.cost(whole)) < cutoff or not builder.add(whole, limit):
                break
            if whole.whole:
                taken[at] = offer._replace(quote=whole)
    return taken


def _add_fitted(
    builder: PageBuilder, search: Search, quote: Quote, focus: int, limit: float, *, by_lines: bool = False
) -> Quote | None:
    """The quote as it was added, cut if need be. `by_lines` keeps its first lines, whatever the statements."""
    cut, allowance = quote, int(limit) - builder.size
    lines = search.index.excerpt(quote.row).lines
    while not builder.add(cut, limit):
        if allowance <= 0 or not quote.numbers:
            return None
        allowance = min(allowance, size_of(lines, cut.numbers)) - max(builder.size + builder.cost(cut) - int(limit), 1)
        allowance = max(allowance, int(limit) - builder.size - _LEAST_CUT) if cut is quote else allowance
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


def _in_file_order(route: Route, quotes: Sequence[Quote]) -> Sequence[Quote]:
    """The likeliest file first."""
    if not route.buckets or not route.ranking:
        return quotes
    shares, index = route.ranking.of_files, route.search.index
    return sorted(quotes, key=lambda quote: -shares[int(index.file_of[quote.row])])


def _hit_quote(index: Index, hit: Hit) -> Quote:
    chunk, chars = index.chunk(hit.row), max(hit.column + _HIT_CHARS // 4, _HIT_CHARS)
    if chunk.kind < Kind.VARIABLE:
        return Quote(hit.row, [hit.line], hit.why, chars=chars)
    inside, line = (chunk.scope, chunk.scope_line) if hit.line == chunk.line else (chunk.qualified_name, chunk.line)
    return Quote(hit.row, [hit.line], hit.why, range(0), ".".join(inside.split(".")[-2:]), line, chars)
