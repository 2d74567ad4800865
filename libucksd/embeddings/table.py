"""Vectors at a byte for each number, with their signs packed apart for a quick pass over them all."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.index.postings import Floats, Ints

_LARGEST_CODE = 127


class Table(NamedTuple):
    """A slot is one vector's place in each array."""

    codes: NDArray[np.int8]
    steps: Floats  # What a vector's codes are multiplied by.
    signs: NDArray[np.uint64]  # A column for each vector.

    @classmethod
    def of(cls, vectors: Floats) -> "Table":
        vectors = vectors.astype(np.float32)
        steps = np.abs(vectors).max(axis=1, initial=1e-9) / _LARGEST_CODE
        return cls(np.rint(vectors / steps[:, None]).astype(np.int8), steps, _signs(vectors))

    def blank(self, size: int) -> "Table":
        """With `size` slots for vectors like these."""
        codes, signs = np.empty((size, self.codes.shape[1]), np.int8), np.empty((len(self.signs), size), np.uint64)
        return Table(codes, np.empty(size, np.float32), signs)

    def at(self, slots: Ints | slice) -> "Table":
        return Table(self.codes[slots], self.steps[slots], self.signs[:, slots])

    def write(self, start: int, other: "Table") -> None:
        slots = slice(start, start + len(other.steps))
        self.codes[slots], self.steps[slots], self.signs[:, slots] = other

    def vectors(self, slots: Ints) -> Floats:
        return np.asarray(self.codes[slots] * self.steps[slots, None])

    def cosines(self, slots: Ints, question: Floats) -> Floats:
        return np.asarray(np.einsum("ij,j", self.codes.take(slots, axis=0), question) * self.steps[slots])

    def distances(self, question: Floats) -> NDArray[np.uint16]:
        """For every slot, how many signs differ from the question's. It grows with the angle between them."""
        distances = np.zeros(len(self.steps), np.uint16)
        for words, asked in zip(self.signs, _signs(question[None]), strict=True):
            distances += np.bitwise_count(words ^ asked)
        return distances


def _signs(vectors: Floats) -> NDArray[np.uint64]:
    bits = np.zeros((len(vectors), -(-vectors.shape[1] // 64) * 64), bool)
    bits[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(bits, axis=1).view(np.uint64).T
