"""A bucket's Librarian: it offers the passages worth quoting from its chunks, and reasons over them for prose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from libucksd.index.index import Index
from libucksd.index.symbols import line_range, parts_of
from libucksd.reply.page import Quote
from libucksd.reply.quoting import core, least_chars, unit_of
from libucksd.reply.selection import best_line
from libucksd.reply.windows import window
from libucksd.search.central_agent import Route
from libucksd.search.form import is_keywords
from libucksd.search.intents.findings import Hit
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.thinking.strategy import Evidence, Representation, ThinkingStrategy

_PART_CHARS = 700
_LEAST_TOKENS = 60  # A shorter passage costs this much all the same, with its heading and the reader's attention.


class Offer(NamedTuple):
    quote: Quote
    probability: float  # That it is needed.
    focus: int = 0  # A line that must be kept if it is cut.


def worth(probability: float, chars: int) -> float:
    """Probability for each token."""
    return probability / max(chars / CHARS_PER_TOKEN, _LEAST_TOKENS)


@dataclass(frozen=True)
class Librarian:
    route: Route
    bucket: int

    def offers(self, cutoff: float) -> list[Offer]:
        """Its chunks that could be worth `cutoff`. The route's first is offered whatever it is worth."""
        route, offers = self.route, []
        search, ranking, index = route.search, route.ranking, route.search.index
        assert ranking
        units = dict.fromkeys(unit_of(index, row) for row in self._own(route.rows))
        for unit in units:
            probability = min(sum(ranking.of_rows[row] for row in unit), 1)
            row = route.rows[0] if route.rows[0] in unit else max(unit, key=ranking.of_rows.__getitem__)
            focus = ranking.candidates.mentions.frame_lines.get(row, 0)
            if row == route.rows[0] or _may_be_worth(index, row, probability, cutoff):
                offers.append(Offer(_passage(search, row, focus), probability, focus))
        return [offer for offer in offers if offer.quote.numbers]

    def evidence(self, offers: Sequence[Offer]) -> list[Evidence]:
        """For those of the offers that are its own."""
        search, evidence = self.route.search, []
        own = set(self._own(offer.quote.row for offer in offers))
        fingerprint = search.corpus.registry.fingerprint(self.bucket)
        for quote, probability, _ in offers:
            if quote.row in own:
                excerpt = search.index.excerpt(quote.row)
                code, is_named = excerpt.code(quote.numbers), excerpt.chunk.name in search.question.names
                evidence.append(Evidence(excerpt.path, code, excerpt.whole_code(), fingerprint, probability, is_named))
        return evidence

    async def reason(self, strategy: ThinkingStrategy[Representation], offers: Sequence[Offer]) -> Representation:
        return await strategy.reason(self.route.search.question.text, self.evidence(offers))

    def _own(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if self.route.search.corpus.registry.bucket_of[row] == self.bucket]


def _may_be_worth(index: Index, row: int, probability: float, cutoff: float) -> bool:
    """Most are ruled out whatever their size, which spares measuring them."""
    return worth(probability, 0) >= cutoff and worth(probability, least_chars(index, row)) >= cutoff


def _passage(search: Search, row: int, focus: int) -> Quote:
    """Keywords point at a line. In a long component, the blocks around its chunk would be most of the passage."""
    index = search.index
    is_a_part = index.chunk(row).kind >= Kind.VARIABLE and parts_of(index, row) != unit_of(index, row)
    if not is_a_part or not is_keywords(search.question):
        return core(search, row, focus, "match")
    line = best_line(index.excerpt(row).lines, line_range(index, [row]), search.scores.term_weights)
    return window(index, Hit(row, line, "match"), _PART_CHARS)


def librarians_of(route: Route, offers: Sequence[Offer]) -> list[Librarian]:
    """Those whose offers these are."""
    buckets = route.search.corpus.registry.bucket_of[[offer.quote.row for offer in offers]].tolist()
    return [Librarian(route, bucket) for bucket in dict.fromkeys(buckets)]
