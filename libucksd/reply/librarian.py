"""A bucket's Librarian: it picks the lines worth quoting from its chunks, and reasons over them for prose."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from libucksd.reply.selection import select_lines
from libucksd.search.intents.findings import Search
from libucksd.thinking.strategy import Evidence, Representation, ThinkingStrategy


class Body(NamedTuple):
    """The lines of a chunk that its Librarian chose."""

    bucket: int
    row: int
    numbers: Sequence[int]


@dataclass(frozen=True)
class Librarian:
    search: Search
    bucket: int

    def select(self, row: int, allowance: int, focus: int) -> Body:
        excerpt = self.search.index.excerpt(row)
        return Body(self.bucket, row, select_lines(excerpt, self.search.ranking.term_weights, allowance, focus))

    def evidence(self, bodies: Iterable[Body]) -> list[Evidence]:
        """For those of the bodies that are its own."""
        ranking, evidence = self.search.ranking, []
        fingerprint = self.search.corpus.registry.fingerprint(self.bucket)
        for bucket, row, numbers in bodies:
            if bucket == self.bucket:
                excerpt, score = self.search.index.excerpt(row), float(ranking.scores[row])
                named = bool(ranking.signals["definition"][row] > 0 and excerpt.chunk.name in ranking.names)
                code, whole = excerpt.code(numbers), excerpt.whole_code()
                evidence.append(Evidence(excerpt.path, code, whole, fingerprint, score, named))
        return evidence

    async def reason(self, strategy: ThinkingStrategy[Representation], bodies: Iterable[Body]) -> Representation:
        return await strategy.reason(self.search.question.text, self.evidence(bodies))
