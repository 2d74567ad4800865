"""What each kind of question is given to work from, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from libucksd.graph.graph import Graph
from libucksd.index.index import Index
from libucksd.notes.finder import NoteMatch
from libucksd.search.corpus import Corpus
from libucksd.search.question import Question
from libucksd.search.ranking import Ranking


@dataclass(frozen=True)
class Search:
    """A question that has been ranked against a corpus."""

    corpus: Corpus
    question: Question
    ranking: Ranking
    notes: Sequence[NoteMatch]
    max_tokens: int

    @property
    def index(self) -> Index:
        return self.corpus.index

    @property
    def graph(self) -> Graph:
        return Graph(self.index, self.corpus.within, self.ranking.scores, self.corpus.parsers)

    @property
    def max_hits(self) -> int:
        """The reply has no room for more lines."""
        return max(self.max_tokens // 12, 24)


class Hit(NamedTuple):
    row: int
    line: int  # The one that matters, or 0.
    why: str


class Backfill(Enum):
    """How much of the budget that the hits leave may go to chunks that merely rank well."""

    NONE = auto()
    SHORT = auto()
    FULL = auto()


class Findings(NamedTuple):
    remark: str = ""  # For the reply's opening line.
    bodies: Sequence[Hit] = ()  # To be quoted with the code around them.
    lines: Sequence[Hit] = ()  # To be quoted as one line each, under their declarations.
    backfill: Backfill = Backfill.FULL
    is_partial: bool = False  # There may be more lines than these.
    wants_map: bool = False
