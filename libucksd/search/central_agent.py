"""The Central Agent routes a question: to what it asks for exactly, and to the buckets that hold the best chunks."""

from collections.abc import Sequence
from typing import NamedTuple

from libucksd.search.intents.findings import Backfill, Findings, Search
from libucksd.search.intents.table import findings_of

_CANDIDATES = 100


class Route(NamedTuple):
    search: Search
    findings: Findings
    rows: list[int]  # The best chunks of any bucket, best first.
    buckets: Sequence[int]  # Those whose Librarians answer, best first.


def route(search: Search, top_k: int) -> Route:
    """A bucket is as good as its best chunk: choosing by centroid alone misses far more."""
    findings = findings_of(search)
    rows = []
    if findings.backfill is not Backfill.NONE:
        rows = search.index.best(search.ranking.scores, max(_CANDIDATES, search.max_tokens // 20)).tolist()
    buckets = search.corpus.registry.bucket_of[[hit.row for hit in findings.bodies] + rows].tolist()
    return Route(search, findings, rows, list(dict.fromkeys(buckets))[:top_k])
