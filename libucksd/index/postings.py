"""An inverted list in flat arrays."""

import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]

_SHORT_LIST = 30  # Rows. It is quicker to pick so few one by one than to slice them.


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """The numbers of several ranges, one after another."""
    offsets = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    return np.asarray(np.arange(len(offsets)) + offsets)


class Matches(NamedTuple):
    """One item for each row that has one of the terms asked for. A term's rows in one file are together, in order."""

    which: Ints  # The term's position in the question.
    rows: Ints
    counts: Ints


class Postings:
    def __init__(self, terms: Ints, rows: Ints, counts: Ints) -> None:
        # One sort of packed integers is several times as fast as an argsort.
        packed = terms.astype(np.uint64)
        packed <<= np.uint64(32)
        packed |= np.arange(len(terms), dtype=np.uint32)
        packed.sort()
        order, ordered = packed.astype(np.uint32), (packed >> np.uint64(32)).astype(np.uint32)
        firsts = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)])
        self._terms = ordered[firsts]
        self._starts = np.r_[firsts, len(ordered)].astype(np.int32)
        self._rows, self._counts = rows[order], counts[order]
        self._first_row = 0

    def shifted(self, rows: int) -> "Postings":
        shifted = copy.copy(self)
        shifted._first_row += rows
        return shifted

    def frequencies(self, terms: Ints) -> Ints:
        return self._ranges(terms)[1]

    def find(self, terms: Ints) -> Matches:
        starts, sizes = self._ranges(terms)
        held = sizes.nonzero()[0]
        starts, sizes = starts[held], sizes[held]
        lists: list[Ints | slice]
        if sizes.sum() < _SHORT_LIST * len(held):
            lists = [ranges(starts, sizes)]
        else:
            lists = [slice(0), *map(slice, starts.tolist(), (starts + sizes).tolist())]
        # As wide as an index is, or numpy would widen them at each use.
        rows = np.concatenate([self._rows[own] for own in lists], dtype=np.intp)
        if self._first_row:
            rows += self._first_row
        return Matches(held.repeat(sizes), rows, np.concatenate([self._counts[own] for own in lists]))

    def _ranges(self, terms: Ints) -> tuple[Ints, Ints]:
        starts = self._starts[self._terms.searchsorted(terms)]
        return starts, self._starts[self._terms.searchsorted(terms, "right")] - starts
