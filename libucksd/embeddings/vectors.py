"""A repo's embeddings in memory, keyed by content: one for each chunk, and one for each file's description."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.embeddings.closeness import Closeness, Embedded
from libucksd.embeddings.scale import Scale
from libucksd.embeddings.table import Table
from libucksd.index.arrays import positions_of
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints
from libucksd.source.files.roles import Role

# With fewer embedded than this, dense scores would favour whichever chunks happened to go first.
_USABLE_SHARE = 0.9


class _Slots(NamedTuple):
    """Places in the table, or -1."""

    of_rows: Ints
    of_files: Ints


def items_of(index: Index) -> tuple[Ints, NDArray[np.bool]]:
    """The key of each row and then of each file, and which of them should have a vector."""
    described = index.live_files & (index.file_sizes > 0) & ~np.isin(index.roles, (Role.DATA, Role.CONFIG))
    return np.r_[index.keys, index.description_keys], np.r_[index.alive, described]


class Vectors:
    """Immutable to readers: `extended` writes only past the end of what they can see."""

    def __init__(self, keys: Ints | None = None, table: Table | None = None, earlier: _Slots | None = None) -> None:
        self._keys = np.zeros(0, np.int64) if keys is None else keys
        self._table = table or Table.of(np.zeros((0, 0)))
        self._earlier = earlier  # Most items are where they were.
        self._looked_up: tuple[Index, Ints, Ints] | None = None

    def extended(self, vectors: Mapping[int, bytes], index: Index) -> "Vectors":
        if not vectors:
            return self
        new = Table.of(np.frombuffer(b"".join(vectors.values()), np.float16).reshape(len(vectors), -1))
        keys, table = self._keys, self._table
        if len(keys) + len(vectors) > len(table.steps):  # Out of room: also the time to drop what nothing needs.
            items, wanted = items_of(index)
            kept = np.flatnonzero(np.isin(keys, items[wanted]))
            table = new.blank(max(len(kept) + len(vectors), int(wanted.sum())) * 9 // 8 + 64)
            if len(kept):
                table.write(0, self._table.at(kept))
            keys = keys[kept]
        table.write(len(keys), new)
        return Vectors(np.r_[keys, np.fromiter(vectors, np.int64)], table, self._earlier)

    def missing(self, index: Index) -> Ints:
        """Positions in `items_of`."""
        return self._look_up(index)[1]

    def usable(self, index: Index) -> bool:
        return len(self._keys) > 0 and len(self.missing(index)) <= (1 - _USABLE_SHARE) * index.size

    def of(self, index: Index, rows: Ints) -> Floats:
        """The vectors of those rows that have one."""
        slots = self._look_up(index)[0][rows]
        return self._table.vectors(slots[slots >= 0])

    def closeness(self, index: Index, question: Floats, scale: Scale) -> Closeness:
        slots, rows = self._look_up(index)[0], len(index.alive)
        return Closeness(
            question, scale, [Embedded(self._table.at(slice(len(self._keys))), slots[:rows], slots[rows:])]
        )

    def _look_up(self, index: Index) -> tuple[Ints, Ints]:
        """Each item's place in the table or -1, and the items that want one."""
        cached = self._looked_up
        if cached is None or cached[0] is not index:
            items, wanted = items_of(index)
            slots = np.where(wanted, self._guess(index, items), -1)
            unplaced = np.flatnonzero((slots < 0) & wanted)
            keys, which = np.unique(items[unplaced], return_inverse=True)
            held, of_held = positions_of(keys, self._keys)
            places = np.full(len(keys), -1)
            places[of_held] = held
            slots[unplaced] = places[which]
            self._earlier = _Slots(*np.split(slots, [len(index.alive)]))
            self._looked_up = cached = (index, slots, unplaced[slots[unplaced] < 0])
        return cached[1:]

    def _guess(self, index: Index, items: Ints) -> Ints:
        """The places of those items that are where they were at the last look, and -1 for the rest."""
        slots, earlier = np.full(len(items), -1), self._earlier
        if earlier is None or not len(self._keys):
            return slots
        for part, known in zip(np.split(slots, [len(index.alive)]), earlier, strict=True):
            part[: len(known)] = known[: len(part)]
        return np.where((slots < len(self._keys)) & (self._keys.take(slots, mode="clip") == items), slots, -1)
