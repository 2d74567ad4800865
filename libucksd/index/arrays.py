"""Operations on long arrays that cost less than a sort or a copy of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from libucksd.index.postings import Ints

_LOW_BITS = 0xFFFF


@dataclass
class _Buffer:
    array: NDArray[Any]
    used: int


class Growing:
    """An immutable array that is extended along its last axis. The longer one shares the shorter one's memory."""

    def __init__(self, values: NDArray[Any], buffer: _Buffer | None = None) -> None:
        self.values, self._buffer = values, buffer

    def extended(self, more: NDArray[Any]) -> "Growing":
        """One thread at a time may call this. The items' type is that of `more`."""
        start, buffer = self.values.shape[-1], self._buffer
        end = start + more.shape[-1]
        # If it has been extended before, what follows it in the buffer is another's.
        if buffer is None or buffer.used != start or end > buffer.array.shape[-1]:
            buffer = _Buffer(np.empty((*more.shape[:-1], end + end // 4 + 64), more.dtype), start)
            buffer.array[..., :start] = self.values
        buffer.array[..., start:end] = more
        buffer.used = end
        return Growing(buffer.array[..., :end], buffer)


def distinct(values: Ints) -> Ints:
    """In order. For a few hundred values, `np.unique` takes several times as long."""
    ordered = np.sort(values)
    return np.asarray(ordered[run_starts(ordered)])


def distinct_in_runs(values: Ints) -> Ints:
    """The same, for many values that mostly repeat the one before."""
    return distinct(values[run_starts(values)])


def run_lengths(starts: Ints, total: int) -> Ints:
    lengths = np.empty(len(starts), int)
    lengths[:-1], lengths[-1:] = starts[1:], total
    return np.asarray(lengths - starts)


def run_starts(*columns: Ints) -> Ints:
    """Where each run begins in which no column changes."""
    is_first = np.zeros(len(columns[0]), bool)
    is_first[:1] = True
    for column in columns:
        is_first[1:] |= column[1:] != column[:-1]
    return is_first.nonzero()[0]


def positions_of(wanted: Ints, values: Ints) -> tuple[Ints, Ints]:
    """Where in `values` the few `wanted` ones are, and which of them each is. `wanted` is sorted and has no repeats."""
    may_be_wanted = np.zeros(_LOW_BITS + 1, bool)
    may_be_wanted[wanted & _LOW_BITS] = True
    at = may_be_wanted.take(values.astype(np.uint16)).nonzero()[0]
    found = values[at]
    which = wanted[:-1].searchsorted(found)
    is_wanted = wanted[which] == found
    return at[is_wanted], which[is_wanted]
