"""Spends a budget: on what was asked for exactly, or on passages by probability for each token, and then on leads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.reply.exact import add_spans, hit_quote
from libucksd.reply.fitting import add_fitted
from libucksd.reply.glimpses import glimpses
from libucksd.reply.leads import ranked_leads
from libucksd.reply.librarian import Librarian, Offer, worth
from libucksd.reply.page import Page, Quote
from libucksd.reply.page_builder import PageBuilder
from libucksd.reply.quoting import core, wholes
from libucksd.reply.windows import add_windows
from libucksd.search.central_agent import Route
from libucksd.search.form import is_a_description, is_keywords
from libucksd.search.search import Search

# The least probability for each token. A passage of 200 tokens must have one chance in ten of being needed.
CUTOFF = 5e-4
# What it is worth to see all of a definition or a small file, as a share of what its best chunk is.
WHOLENESS = 0.2
_WORDS_IN_A_PART = 8
_REPORT_WORDS, _REPORT_EAGERNESS = 40, 1.17
_DESCRIPTION_EAGERNESS, _DESCRIPTION_SHARE = 0.35, 0.36
_KEYWORDS_EAGERNESS = 0.4
_LIKELY = 0.3  # Below this, a description's best chunk is not quoted for being the best.
_ROOM_FOR_LEADS = 0.1
_WEAK_CHARS = 400  # Enough to see whether the best match is one after all.
_LEAST_COPY_TOKENS = 60
_ENTRY_CHARS = 300  # What is kept back for each line of a list, with its heading.


class Packed(NamedTuple):
    page: Page
    offers: Sequence[Offer] = ()  # The passages that were taken, which prose is written from.
    is_cut: bool = False  # Some of what was asked for exactly is left out.


def pack(route: Route, budget: int) -> Packed:
    search, findings = route.search, route.findings
    builder = PageBuilder(search.corpus.registry)
    eagerness = _eagerness(search)
    listed = len(findings.hits) + sum(lead.depth is not None for lead in findings.leads)
    offers, is_cut = add_spans(builder, search, findings.spans, budget - min(_ENTRY_CHARS * listed, budget / 2))
    if route.ranking and route.buckets:
        limit = min(budget * (1 - _ROOM_FOR_LEADS), _WEAK_CHARS * eagerness if route.ranking.is_weak else math.inf)
        limit = min(limit, _DESCRIPTION_SHARE * budget) if _is_described(route) else limit
        offers += _add_offers(builder, route, CUTOFF / _passage_eagerness(search), limit)
        if is_keywords(search.question) and not route.ranking.is_weak:
            add_windows(builder, route, limit)
    passages = _in_file_order(route, builder.build().quotes)
    hits = glimpses(route, passages, _scale(search) ** 0.5) if _is_described(route) else findings.hits
    quotes = [*passages, *(hit_quote(search.index, hit) for hit in hits)]
    leads = [
        *findings.leads,
        *ranked_leads(route, quotes, min(eagerness, _scale(search)) if _is_described(route) else eagerness),
    ]
    page = Page(search.corpus.registry, quotes, leads).shrunk(budget)
    if hits and not offers:
        offers = [Offer(core(search, hit.row, hit.line, hit.why), 1) for hit in hits[:3]]
    lacks_quotes = len(page.quotes) < len(passages) + len(findings.hits)
    lacks_outline = any(lead.depth is not None for lead in leads[len(page.leads) :])
    return Packed(page, offers, is_cut or lacks_outline or findings.is_partial or lacks_quotes)


def _scale(search: Search) -> float:
    return max(search.max_tokens / DEFAULT_TOKENS, 1)


def _is_described(route: Route) -> bool:
    is_ranked = bool(route.buckets and route.ranking and not route.ranking.is_weak)
    return is_ranked and is_a_description(route.search.question)


def _eagerness(search: Search) -> float:
    """What the cut-offs are divided by. A larger budget says that the asker wants more, and a smaller is only a cap.

    One place is enough to start on a fault, but a question of several parts needs them all. A whole report
    costs more to send again than a title does.
    """
    words = len(search.question.words)
    parts = len(search.question.parts) or 1  # The ranker has lifted each one's best chunks already.
    for_a_question = min(max(words / parts / _WORDS_IN_A_PART, 1), 2)
    for_a_fault = _REPORT_EAGERNESS if words > _REPORT_WORDS else 1
    own = search.is_a_question * for_a_question + (1 - search.is_a_question) * for_a_fault
    return math.pow(_scale(search), 1.5) * own


def _passage_eagerness(search: Search) -> float:
    """An agent that retells a fault picks from leads better than the ranker. Its keywords mostly mean one place."""
    if is_a_description(search.question):
        return math.pow(_scale(search), 1.5) * _DESCRIPTION_EAGERNESS
    return math.pow(_scale(search), 1.5) * _KEYWORDS_EAGERNESS if is_keywords(search.question) else _eagerness(search)


def _add_offers(builder: PageBuilder, route: Route, cutoff: float, limit: float) -> list[Offer]:
    search, index, ranking = route.search, route.search.index, route.ranking
    assert ranking
    offers = [offer for bucket in route.buckets for offer in Librarian(route, bucket).offers(cutoff)]
    values = {offer.quote.row: worth(offer.probability, builder.cost(offer.quote)) for offer in offers}
    offers.sort(key=lambda offer: (offer.quote.row != route.rows[0], -values[offer.quote.row]))
    taken: list[Offer] = []
    for offer in offers:
        row = offer.quote.row
        # A copy of a passage says nothing new, and is left to the leads.
        is_copy = index.tokens[row] > _LEAST_COPY_TOKENS and index.keys[row] in index.keys[[t.quote.row for t in taken]]
        if taken and (is_copy or worth(offer.probability, builder.cost(offer.quote)) < cutoff):
            continue
        if not taken and _is_described(route) and offer.probability < _LIKELY / _scale(search):
            continue
        if not taken and (quote := add_fitted(builder, search, offer.quote, offer.focus, limit)):
            taken.append(offer._replace(quote=quote))
        elif taken and builder.add(offer.quote, limit):
            taken.append(offer)
    for at, offer in enumerate(taken):
        for whole in wholes(search, offer.quote.row, "whole"):
            if worth(WHOLENESS * offer.probability, builder.cost(whole)) < cutoff or not builder.add(whole, limit):
                break
            if whole.whole:
                taken[at] = offer._replace(quote=whole)
    return taken


def _in_file_order(route: Route, quotes: Sequence[Quote]) -> Sequence[Quote]:
    """The likeliest file first."""
    if not route.buckets or not route.ranking:
        return quotes
    shares, index = route.ranking.of_files, route.search.index
    return sorted(quotes, key=lambda quote: -shares[int(index.file_of[quote.row])])
