"""One question put to one corpus."""

from dataclasses import dataclass, replace
from functools import cached_property

from libucksd.embeddings.closeness import Closeness
from libucksd.graph.graph import Graph
from libucksd.graph.keeper import is_begun
from libucksd.index.index import Index
from libucksd.notes.finder import NoteMatch
from libucksd.search.corpus import Corpus
from libucksd.search.form import form_features
from libucksd.search.question import Question
from libucksd.search.scores import Scores
from libucksd.search.weights import SHIPPED, Weights, probability

_MAX_NOTE_WORDS = 100


@dataclass(frozen=True)
class Search:
    corpus: Corpus
    question: Question
    max_tokens: int
    weights: Weights = SHIPPED
    closeness: Closeness | None = None  # Only for an intent that ranks.

    def about(self, text: str) -> "Search":
        """For a part of the question, with what the graph has resolved so far."""
        search = replace(self, question=Question.parse(text))
        vars(search)["graph"] = self.graph
        return search

    @cached_property
    def index(self) -> Index:
        return self.corpus.index

    @cached_property
    def scores(self) -> Scores:
        return Scores(self.index, self.question)

    @cached_property
    def is_a_question(self) -> float:
        """The probability that it asks how something works, and does not report a fault."""
        return probability(self.weights.is_a_question, form_features(self.question.title, self.question.text))

    @cached_property
    def notes(self) -> list[NoteMatch]:
        return self.corpus.notes.matching(self.question.words[:_MAX_NOTE_WORDS])

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.index, self.corpus.tables)

    @cached_property
    def is_graph_begun(self) -> bool:
        """Until it is, what a reply can do without does not wait for tables."""
        return is_begun(self.index, self.corpus.tables)

    @property
    def max_hits(self) -> int:
        """The reply has no room for more lines."""
        return max(self.max_tokens // 8, 24)
