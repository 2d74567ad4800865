"""The Central Agent routes a question: to what it asks for exactly, or to the buckets with the likeliest chunks."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.embeddings.closeness import Closeness
from libucksd.search.intents.findings import Backfill, Findings
from libucksd.search.ranking import Ranking, rank
from libucksd.search.search import Search

_TOKENS_A_ROW = 50


class Route(NamedTuple):
    search: Search
    findings: Findings
    ranking: Ranking | None = None  # An exact answer needs none.
    rows: Sequence[int] = ()  # The chunks worth weighing: the best file's best one, and then the likeliest.
    buckets: Sequence[int] = ()  # Those whose Librarians offer passages, best first.


def route(search: Search, findings: Findings, closeness: Closeness | None, top_k: int) -> Route:
    if findings.backfill is Backfill.NONE:
        return Route(search, findings)
    ranking = rank(search, closeness)
    if not ranking.of_files:
        return Route(search, findings, ranking)
    first = ranking.best_row(next(iter(ranking.of_files)))
    rows = list(dict.fromkeys([first, *islice(ranking.of_rows, max(search.max_tokens, 2000) // _TOKENS_A_ROW)]))
    if findings.backfill is Backfill.LEADS:
        return Route(search, findings, ranking, rows)
    buckets = dict.fromkeys(search.corpus.registry.bucket_of[rows].tolist())
    return Route(search, findings, ranking, rows, list(buckets)[:top_k])
