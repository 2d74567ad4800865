"""Routes a question: scores all chunks, then picks the buckets that hold the best ones."""

from typing import NamedTuple

from libucksd.agents.librarian import Librarian
from libucksd.memory.postings import Floats
from libucksd.memory.question import Question
from libucksd.memory.ranking import Ranking, rank
from libucksd.memory.registry import Registry
from libucksd.memory.weights import Weights

_CANDIDATES = 100


class Route(NamedTuple):
    question: Question
    weights: Weights
    ranking: Ranking
    rows: list[int]  # The best chunks of any bucket, best first.
    librarians: dict[int, Librarian]  # Those of the `top_k` buckets.


class CentralAgent:
    def __init__(self, registry: Registry, weights: Weights | None = None) -> None:
        self._registry = registry
        self._weights = weights or Weights()

    def route(self, text: str, top_k: int, similarities: Floats | None, max_tokens: int) -> Route:
        """A bucket is as good as its best chunk: choosing by centroid alone misses far more."""
        registry, question = self._registry, Question.parse(text)
        ranking = rank(registry.index, question, similarities, self._weights)
        rows = registry.index.best(ranking.scores, max(_CANDIDATES, max_tokens // 20))
        buckets = list(dict.fromkeys(registry.bucket_of[rows].tolist()))[:top_k]
        librarians = {bucket: Librarian(registry.index, bucket) for bucket in buckets}
        return Route(question, self._weights, ranking, rows.tolist(), librarians)
