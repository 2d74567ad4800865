"""How close chunks and files are to a question. It is worked out only for those that the ranker looks at."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.embeddings.scale import Scale
from libucksd.embeddings.table import Table
from libucksd.index.postings import Floats, Ints

_NEAREST = 1000
_FAR = np.iinfo(np.uint16).max


class Embedded(NamedTuple):
    """One repo's vectors, with the slot of each row and of each file, or -1."""

    table: Table
    of_rows: Ints
    of_files: Ints


class Closeness(NamedTuple):
    """On the model's `Scale`, or NaN where there is no vector. Rows and files are numbered through all the repos."""

    question: Floats
    scale: Scale
    repos: Sequence[Embedded]

    def of_rows(self, rows: Ints) -> Floats:
        return self._of(rows, [repo.of_rows for repo in self.repos])

    def of_files(self, files: Ints) -> Floats:
        return self._of(files, [repo.of_files for repo in self.repos])

    def nearest(self, allowed: NDArray[np.bool] | None = None) -> Ints:
        """In order, the rows whose signs are most like the question's. The closest are nearly always among them."""
        # A slot of -1 takes the last distance.
        distances = np.concatenate(
            [np.append(repo.table.distances(self.question), np.uint16(_FAR))[repo.of_rows] for repo in self.repos]
        )
        if allowed is not None:
            distances[~allowed] = _FAR
        most = np.partition(distances, _NEAREST)[_NEAREST] if len(distances) > _NEAREST else _FAR
        return np.flatnonzero(distances <= min(most, _FAR - 1))

    def _of(self, numbers: Ints, slots_in_repos: Sequence[Ints]) -> Floats:
        cosines, start = np.full(len(numbers), np.nan, np.float32), 0
        for repo, all_slots in zip(self.repos, slots_in_repos, strict=True):
            own = np.flatnonzero((numbers >= start) & (numbers < start + len(all_slots)))
            slots = all_slots[numbers[own] - start]
            cosines[own[slots >= 0]] = repo.table.cosines(slots[slots >= 0], self.question)
            start += len(all_slots)
        return self.scale.of(cosines)
