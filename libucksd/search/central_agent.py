"""Routes a question: scores all chunks, sees what it asks for exactly, then picks the buckets that hold the best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.buckets.registry import Registry
from libucksd.embeddings.vectors import Similarities
from libucksd.notes.finder import NoteFinder, NoteMatch
from libucksd.reply.librarian import Librarian
from libucksd.search.intents.findings import Inquiry, Lead, Rest
from libucksd.search.intents.literals import mention_lead, place_lead
from libucksd.search.intents.overview import overview_lead
from libucksd.search.intents.symbols import symbol_lead
from libucksd.search.question import Question
from libucksd.search.ranking import rank
from libucksd.search.weights import RankingWeights
from libucksd.source.syntax.references import Reference, Search

_CANDIDATES = 100


class Route(NamedTuple):
    question: Question
    weights: RankingWeights
    inquiry: Inquiry
    lead: Lead
    rows: list[int]  # The best chunks of any bucket, best first.
    librarians: dict[int, Librarian]  # Those of the `top_k` buckets.
    notes: NoteFinder
    matching_notes: list[NoteMatch]


class CentralAgent(NamedTuple):
    registry: Registry
    references: Callable[[list[Search]], list[list[Reference]]]
    why_absent: Callable[[str], str | None]
    own_path: Callable[[str], str | None]
    notes: NoteFinder
    weights: RankingWeights = RankingWeights()

    def route(
        self, text: str, top_k: int, max_tokens: int, similarities: Similarities | None, within: NDArray[np.bool]
    ) -> Route:
        """A bucket is as good as its best chunk: choosing by centroid alone misses far more."""
        registry, index, question = self.registry, self.registry.index, Question.parse(text)
        notes = self.notes.matching(question.words)
        noted = {note.row: note.match for note in reversed(notes) if note.row is not None}
        ranking = rank(index, question, similarities, self.weights, within, noted)
        inquiry = Inquiry(
            index, ranking, within, max(max_tokens // 12, 24), self.references, self.why_absent, self.own_path
        )
        leads = (find(inquiry, text) for find in (overview_lead, place_lead, symbol_lead, mention_lead))
        lead = next(filter(None, leads), Lead())
        count = max(_CANDIDATES, max_tokens // 20)
        rows = [] if lead.rest is Rest.NOTHING else index.best(ranking.scores, count).tolist()
        buckets = list(dict.fromkeys(registry.bucket_of[[spot.row for spot in lead.bodies] + rows].tolist()))[:top_k]
        librarians = {bucket: Librarian(registry, bucket) for bucket in buckets}
        return Route(question, self.weights, inquiry, lead, rows, librarians, self.notes, notes)
