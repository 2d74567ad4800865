"""The plain sum of scores that chooses candidates. It is added up only for files that could be among the best."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from libucksd.index.arrays import run_starts
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints
from libucksd.search.mentions import Mentions
from libucksd.search.scores import Sparse, relative
from libucksd.search.search import Search
from libucksd.source.files.roles import Role

_DIGITS = 9  # Sums are rounded, so that the order in which terms were added up breaks no tie.
_MARGIN = 1 - 1e-6


class Rough:
    """`welcome` is what a chunk's sum is multiplied by, for each role. `count` files are wanted."""

    def __init__(self, search: Search, mentions: Mentions, welcome: Floats, count: int) -> None:
        self._index, self._scores, self._welcome, self._count = search.index, search.scores, welcome, count
        self._allowed = search.corpus.within & search.index.live_files
        self._name = search.scores.name.relative()
        self._definitions, self._frames = Sparse.of(mentions.definitions), Sparse.of(mentions.frames)
        named = search.scores.file_name.relative()
        self._of_files = relative(search.scores.whole_file) / 2
        self._of_files[named.rows] += named.values
        self._of_files[list(mentions.paths)] += list(mentions.paths.values())

    def at(self, rows: Ints) -> Floats:
        """As shares of the repo's highest."""
        return self._shares(self._sums(rows, self._welcome))

    def best_files(self) -> list[int]:
        """By their best chunks."""
        rows, sums = self._leading
        return best_files(self._index, rows, self._shares(sums), self._count)

    def best_files_of(self, roles: Collection[Role], count: int) -> list[int]:
        rows, sums = self._contenders(count, self._welcome * [role in roles for role in Role])
        return best_files(self._index, rows, self._shares(sums), count)

    def _shares(self, sums: Floats) -> Floats:
        return (sums / (self._leading[1].max(initial=0) or 1)).round(_DIGITS)

    @cached_property
    def _leading(self) -> tuple[Ints, Floats]:
        return self._contenders(self._count, self._welcome)

    def _sums(self, rows: Ints, welcome: Floats) -> Floats:
        index, files = self._index, self._index.file_of[rows]
        sums = self._scores.words(rows) + self._name.at(rows) / 2
        sums += (np.minimum(self._definitions.at(rows), 1) + self._frames.at(rows)) / 2
        return np.asarray((sums + self._of_files[files]) * (self._allowed[files] * welcome[index.role_of[rows]]))

    @cached_property
    def _ceilings(self) -> Floats:
        """For each file, what none of its chunks' sums exceeds before `welcome`."""
        index, ceilings = self._index, self._scores.most_words + self._of_files
        for rows, values in (self._name, self._definitions, self._frames):
            files = index.file_of[rows]
            starts = run_starts(files)
            ceilings[files[starts]] += np.minimum(np.maximum.reduceat(values, starts), 1) / 2
        return np.asarray(ceilings * (self._allowed & (index.file_sizes > 0)))

    def _contenders(self, count: int, welcome: Floats) -> tuple[Ints, Floats]:
        """The rows and sums of some files, among which are the `count` best."""
        index, of_files = self._index, welcome.copy()
        of_files[Role.SOURCE] = max(welcome[Role.SOURCE], welcome[Role.TEST])  # It may have tests inside.
        ceilings = self._ceilings * of_files[index.roles]
        # The sums of the most promising files show what another's ceiling must reach.
        rows = index.rows_in(_highest(ceilings, count))
        best = np.maximum.reduceat(self._sums(rows, welcome), run_starts(index.file_of[rows]))
        least = np.sort(best)[-count] * _MARGIN if len(best) >= count else 0
        rows = index.rows_in(np.flatnonzero(ceilings > least))
        return rows, self._sums(rows, welcome)


def best_files(index: Index, rows: Ints, scores: Floats, count: int) -> list[int]:
    """By their best chunks. `scores` are of `rows`, which are in order."""
    starts = run_starts(index.file_of[rows])
    return list(index.file_of[index.best(np.maximum.reduceat(scores, starts), count, rows[starts])].tolist())


def _highest(values: Floats, count: int) -> Ints:
    """The positions of at least `count` of the highest, or of all that are positive."""
    at = np.flatnonzero(values > values.max(initial=0) / 2)  # Most often enough, and far fewer to compare.
    if len(at) < count:
        at = np.flatnonzero(values)
    return at[np.argpartition(values[at], -count)[-count:]] if len(at) > count else at
