"""A repo's embeddings in memory, keyed by chunk content."""

from collections.abc import Mapping

import numpy as np

from libucksd.memory.index import Index
from libucksd.memory.postings import Floats, Ints

# With fewer embedded than this, dense scores would favour whichever chunks happened to go first.
_USABLE_SHARE = 0.9


class Vectors:
    """Immutable to readers: `extended` writes only past the end of what they can see."""

    def __init__(self, keys: Ints | None = None, table: Floats | None = None) -> None:
        self._keys = np.zeros(0, np.int64) if keys is None else keys
        self._table = np.zeros((0, 0), np.float32) if table is None else table
        self._slots: tuple[Index, Ints] | None = None

    def extended(self, vectors: Mapping[int, bytes], index: Index) -> "Vectors":
        if not vectors:
            return self
        new = np.frombuffer(b"".join(vectors.values()), np.float16).reshape(len(vectors), -1)
        keys, table = self._keys, self._table
        if len(keys) + len(new) > len(table):  # Out of room: also the time to drop what no chunk needs.
            kept = np.flatnonzero(np.isin(keys, index.keys[index.alive]))
            table = np.empty((max(len(kept) + len(new), index.size) * 9 // 8 + 64, new.shape[1]), np.float32)
            if len(kept):
                table[: len(kept)] = self._table[kept]
            keys = keys[kept]
        table[len(keys) : len(keys) + len(new)] = new
        return Vectors(np.r_[keys, np.fromiter(vectors, np.int64)], table)

    def slots(self, index: Index) -> Ints:
        """Each row's place in the table, or -1."""
        cached = self._slots
        if cached is None or cached[0] is not index:
            slots = np.full(len(index.keys), -1)
            if len(self._keys):
                order = np.argsort(self._keys)
                at = order[np.searchsorted(self._keys[order], index.keys).clip(max=len(order) - 1)]
                slots = np.where(self._keys[at] == index.keys, at, -1)
            self._slots = cached = (index, slots)
        return cached[1]

    def missing(self, index: Index) -> Ints:
        return np.flatnonzero((self.slots(index) < 0) & index.alive)

    def usable(self, index: Index) -> bool:
        return len(self._keys) > 0 and len(self.missing(index)) <= (1 - _USABLE_SHARE) * index.size

    def of(self, index: Index, rows: Ints) -> Floats:
        """The vectors of those rows that have one."""
        slots = self.slots(index)[rows]
        return self._table[slots[slots >= 0]]

    def similarities(self, index: Index, question: Floats) -> Floats:
        """Each row's cosine with the question, or NaN where it has no vector yet."""
        return np.asarray(np.r_[self._table[: len(self._keys)] @ question, np.float32("nan")][self.slots(index)])
