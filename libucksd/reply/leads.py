"""The places that a reply names without quoting: the next likeliest, and what its first passage calls."""

from collections.abc import Iterator, Sequence
from itertools import islice

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.index.index import Index
from libucksd.index.symbols import line_range
from libucksd.reply.page import Quote
from libucksd.reply.selection import without_preamble
from libucksd.search.central_agent import Route
from libucksd.search.form import is_keywords
from libucksd.search.intents.findings import Backfill, Lead, lead_to
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role, is_a_translation

MOST = 9
LEAST_PROBABILITY = 0.015
NEW_FILE = 8  # A file that is not yet named counts this many times its share: it says where else to look.
_MOST_USED = 2
_MOST_FOR_KEYWORDS = 5  # Their reply quotes a little of several more places.
_MOST_BESIDE = 3  # An exact answer or a miss, which must stay short.


def ranked_leads(route: Route, quotes: Sequence[Quote], eagerness: float) -> list[Lead]:
    if not route.ranking or not route.rows:
        return []
    is_main = route.findings.backfill is Backfill.FULL and not route.ranking.is_weak
    # Leads fit where passages do not, and would otherwise make up much of a small reply.
    eagerness *= min(route.search.max_tokens / DEFAULT_TOKENS, 1) ** 1.5
    most = round(MOST * eagerness**0.5) if is_main else _MOST_BESIDE
    most = min(most, round(_MOST_FOR_KEYWORDS * eagerness**0.5)) if is_keywords(route.search.question) else most
    index, covered = route.search.index, dict[int, set[int]]()
    for quote in quotes:
        lines = quote.numbers if is_main else [*quote.numbers, *quote.whole]
        covered.setdefault(int(index.file_of[quote.row]), set()).update(lines)
    rows = _likeliest(route, set(covered), LEAST_PROBABILITY / eagerness)
    leads = list(islice(_new_places(index, rows, covered), most))
    if is_main and quotes and route.search.is_graph_begun:
        leads += islice(_new_places(index, _called_by(route.search, quotes[0]), covered), _MOST_USED)
    return leads


def _likeliest(route: Route, quoted_files: set[int], least: float) -> list[int]:
    ranking = route.ranking
    assert ranking
    values = {row: ranking.of_rows[row] for row in route.rows}
    for file, share in ranking.of_files.items():
        if NEW_FILE * share >= least and file not in quoted_files:
            values[ranking.best_row(file)] = NEW_FILE * share
    rows = [row for row in sorted(values, key=lambda row: -values[row]) if values[row] >= least]
    # A message's translations all match alike, and one of them says enough.
    translations = [row for row in rows if is_a_translation(route.search.index.file(row).relative)]
    return [row for row in rows if row not in translations[1:]]


def _called_by(search: Search, quote: Quote) -> list[int]:
    """The functions that it surely calls, the best match first."""
    index = search.index
    called = search.graph.callees(index.file(quote.row), range(quote.numbers[0], quote.numbers[-1] + 1)).symbols
    rows = [own.row for own in called if own.kind is Kind.FUNCTION and not own.end]
    rows = [row for row in rows if index.role_of.item(row) == Role.SOURCE and search.corpus.allows(row)]
    return sorted(rows, key=lambda row: -search.scores.text[row])


def _new_places(index: Index, rows: Sequence[int], covered: dict[int, set[int]]) -> Iterator[Lead]:
    """`covered` are the lines of each file that the reply has, and it grows with each lead."""
    for row in rows:
        lead, lines = lead_to(index, row), covered.setdefault(int(index.file_of[row]), set())
        if not lines.isdisjoint(lead.lines):
            lead = lead._replace(lines=line_range(index, [row]))
        is_a_bare_class = index.kinds.item(row) == Kind.TYPE and len(lead.lines) <= 2 and lines
        if is_a_bare_class or len(lines.intersection(lead.lines)) > len(lead.lines) / 2:
            continue
        if index.kinds.item(row) != Kind.MODULE or without_preamble(index.excerpt(row).lines, lead.lines):
            lines.update(lead.lines)
            yield lead
