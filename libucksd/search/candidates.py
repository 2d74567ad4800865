"""The few files that the ranker looks at closely, with all their chunks."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from libucksd.embeddings.closeness import Closeness
from libucksd.index.arrays import distinct_in_runs, positions_of
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints
from libucksd.search.file_kinds import WantedKinds
from libucksd.search.mentions import Mentions, mentions_of
from libucksd.search.phrases import Words
from libucksd.search.rough import Rough, best_files
from libucksd.search.scores import Rows, Scores
from libucksd.search.search import Search
from libucksd.source.files.roles import Role

_FILES = 40
_OTHER_FILES = 8  # Of the kind that is asked for, and by meaning.
RELATED = 0.75  # A chunk this close to a question may answer it without sharing a word.
TESTS_AND_DOCS = (Role.TEST, Role.DOCS, Role.HISTORY)


class Buckets(NamedTuple):
    """Those that the candidates' chunks are in, numbered from 0."""

    size: int
    of_chunks: Ints
    rows: Ints  # All that are in them, whether or not they are candidates.
    of_rows: Ints


@dataclass(frozen=True)
class Candidates:
    search: Search
    closeness: Closeness | None
    closest: float  # The closeness of the closest chunk.
    mentions: Mentions
    chosen_by: Rough
    files: Ints  # Best first.

    @cached_property
    def index(self) -> Index:
        return self.search.index

    @property
    def scores(self) -> Scores:
        return self.search.scores

    @cached_property
    def sizes(self) -> Ints:
        return self.index.file_sizes[self.files]

    @cached_property
    def starts(self) -> Ints:
        """Where each file's chunks begin in `rows`."""
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def rows(self) -> Ints:
        return self.index.rows_in(self.files)

    @cached_property
    def own_rows(self) -> Rows:
        return Rows(self.rows, len(self.index.alive))

    @cached_property
    def own_files(self) -> Rows:
        return Rows(self.files, len(self.index.files))

    @cached_property
    def rough(self) -> Floats:
        """For each chunk, the plain sum of scores by which these were chosen."""
        return self.chosen_by.at(self.rows)

    @cached_property
    def match(self) -> Floats:
        """For each chunk, how well its text matches the whole question and the title."""
        return self.scores.match(self.rows)

    @cached_property
    def covered(self) -> Floats:
        return self.scores.covered(self.own_rows)

    @cached_property
    def name(self) -> Floats:
        return self.scores.name.at(self.rows)

    @cached_property
    def meaning(self) -> Floats:
        at, places = self.own_rows.find(self.buckets.rows)
        meaning = np.empty(len(self.rows), np.float32)
        meaning[places] = self.meaning_in_buckets[at]
        return known(meaning)

    @cached_property
    def meaning_in_buckets(self) -> Floats:
        assert self.closeness
        return self.closeness.of_rows(self.buckets.rows)

    @cached_property
    def match_in_buckets(self) -> Floats:
        return self.scores.match(self.buckets.rows)

    @cached_property
    def buckets(self) -> Buckets:
        bucket_of = self.search.corpus.registry.bucket_of
        own = bucket_of[self.rows]
        numbers = distinct_in_runs(own)
        return Buckets(len(numbers), numbers.searchsorted(own), *positions_of(numbers, bucket_of))

    @cached_property
    def best_rows(self) -> list[int]:
        """By `rough`. They are the best of the whole repo, since they are no more than the files that it chose."""
        return list(self.index.best(self.rough, _FILES, self.rows).tolist())

    @cached_property
    def best_words(self) -> Words:
        return Words(self.index, self.best_rows)

    def for_chunks(self, of_files: np.ndarray) -> np.ndarray:
        return of_files.repeat(self.sizes)

    def best_in_file(self, of_chunks: Floats) -> Floats:
        return np.maximum.reduceat(of_chunks, self.starts)

    def sum_in_file(self, of_chunks: Floats | Ints) -> Floats:
        return np.add.reduceat(of_chunks.astype(float), self.starts)


def candidates_of(search: Search, closeness: Closeness | None) -> Candidates:
    index, mentions, welcome = search.index, mentions_of(search), _welcome(search.question.kinds)
    rough = Rough(search, mentions, welcome, max(_FILES, search.max_tokens // 200))
    files, allowed = rough.best_files(), search.corpus.within & index.live_files
    if asked := search.question.kinds.asked:
        files += rough.best_files_of(asked, _OTHER_FILES)
    closest = 0.0
    if closeness:
        rows = closeness.nearest(allowed[index.file_of] if search.corpus.narrowing else None)
        near = closeness.of_rows(rows)
        rows, related, closest = rows[near >= RELATED], near[near >= RELATED], float(near.max(initial=0))
        files += best_files(index, rows, related * welcome[index.role_of[rows]], _OTHER_FILES)
    noted = (int(index.file_of[note.row]) for note in search.notes if note.row is not None)
    files += [file for file in noted if allowed[file]]
    return Candidates(search, closeness, closest, mentions, rough, np.array(list(dict.fromkeys(files)), int))


def known(closeness: Floats) -> Floats:
    """What has no vector yet is taken to be as close as most."""
    is_unknown = np.isnan(closeness)
    if not is_unknown.any():
        return closeness
    return np.where(is_unknown, 0 if is_unknown.all() else np.median(closeness[~is_unknown]), closeness)


def _welcome(kinds: WantedKinds) -> Floats:
    """For each role. Otherwise tests and docs, which repeat a question's words the most, would crowd out the code."""
    welcome = np.full(len(Role), 0.5 if kinds.asked else 1.0)
    welcome[list(TESTS_AND_DOCS)] = 0.5
    welcome[list(kinds.asked | kinds.mentioned)] = 1
    return welcome
