"""The few files that the ranker looks at closely, with all their chunks."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from libucksd.embeddings.vectors import Closeness
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints
from libucksd.search.file_kinds import WantedKinds
from libucksd.search.mentions import Mentions, mentions_of
from libucksd.search.scores import Scores, relative
from libucksd.search.search import Search
from libucksd.source.files.roles import Role

_FILES = 40
_OTHER_FILES = 8  # Of the kind that is asked for, and by meaning.
RELATED = 0.75  # A chunk this close to a question may answer it without sharing a word.
TESTS_AND_DOCS = (Role.TEST, Role.DOCS, Role.HISTORY)


@dataclass(frozen=True)
class Candidates:
    search: Search
    closeness: Closeness | None
    mentions: Mentions
    rough: Floats  # For every row, the plain sum of scores by which these were chosen.
    files: Ints  # Best first.

    @property
    def index(self) -> Index:
        return self.search.index

    @property
    def scores(self) -> Scores:
        return self.search.scores

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(self.index.first_rows[self.files + 1] - self.index.first_rows[self.files])

    @cached_property
    def starts(self) -> Ints:
        """Where each file's chunks begin in `rows`."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def rows(self) -> Ints:
        offsets = self.for_chunks(self.index.first_rows[self.files] - self.starts)
        return np.asarray(np.arange(len(offsets)) + offsets)

    @cached_property
    def match(self) -> Floats:
        """For every row, how well its text matches the whole question and the title."""
        return relative(relative(self.scores.text) + relative(self.scores.title))

    def for_chunks(self, of_files: np.ndarray) -> np.ndarray:
        return np.repeat(of_files, self.sizes)

    def best_in_file(self, of_chunks: Floats) -> Floats:
        return np.maximum.reduceat(of_chunks, self.starts)

    def sum_in_file(self, of_chunks: Floats | Ints) -> Floats:
        return np.add.reduceat(of_chunks.astype(float), self.starts)


def candidates_of(search: Search, closeness: Closeness | None) -> Candidates:
    index, scores, mentions = search.index, search.scores, mentions_of(search)
    size, file_of = len(index.alive), index.file_of
    of_chunks = relative(scores.text) + relative(scores.title) + relative(scores.name) / 2
    of_chunks += (spread(mentions.definitions, size).clip(max=1) + spread(mentions.frames, size)) / 2
    of_files = relative(scores.file_name) + relative(scores.whole_file) / 2 + spread(mentions.paths, len(index.files))
    allowed = search.corpus.within[file_of] & index.alive
    welcome = allowed * _welcome(search.question.kinds)[index.role_of]
    # Rounded, so that the order in which terms were added up breaks no tie.
    rough = relative((of_chunks + of_files[file_of]) * welcome).round(9)
    files = _best_files(index, rough, max(_FILES, search.max_tokens // 200))
    if asked := search.question.kinds.asked:
        files += _best_files(index, rough * np.isin(index.role_of, list(asked)), _OTHER_FILES)
    if closeness:
        related = np.where(closeness.chunks >= RELATED, closeness.chunks, 0)
        files += _best_files(index, related * welcome, _OTHER_FILES)
    files += [int(file_of[note.row]) for note in search.notes if note.row is not None and allowed[note.row]]
    return Candidates(search, closeness, mentions, rough, np.array(list(dict.fromkeys(files)), int))


def _welcome(kinds: WantedKinds) -> Floats:
    """For each role. Otherwise tests and docs, which repeat a question's words the most, would crowd out the code."""
    welcome = np.full(len(Role), 0.5 if kinds.asked else 1.0)
    welcome[list(TESTS_AND_DOCS)] = 0.5
    welcome[list(kinds.asked | kinds.mentioned)] = 1
    return welcome


def spread(values: Mapping[int, float], size: int) -> Floats:
    dense = np.zeros(size)
    dense[list(values)] = list(values.values())
    return dense


def _best_files(index: Index, scores: Floats, count: int) -> list[int]:
    """By their best chunks."""
    filled = np.flatnonzero(np.diff(index.first_rows))
    if not len(filled):
        return []
    firsts, best = index.first_rows[filled], np.zeros(len(scores))
    best[firsts] = np.maximum.reduceat(scores, firsts)
    return list(index.file_of[index.best(best, count)].tolist())
