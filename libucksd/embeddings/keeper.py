"""Keeps a repo's vectors up with its chunks, in the background."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import anyio
import numpy as np

from libucks_client.protocol import Progress
from libucksd.embeddings.closeness import Closeness
from libucksd.embeddings.embedder import Embedder
from libucksd.embeddings.vectors import Vectors, items_of
from libucksd.index.index import Index
from libucksd.index.postings import Ints
from libucksd.index.store import Store
from libucksd.source.describing import description_of, keywords_of

_BATCH = 16  # Small, because a question to a model that runs in torch waits for the batch under way.
_ROUND = 512
_LOOKUP = 8192


class Meaning(NamedTuple):
    closeness: Closeness | None = None
    is_late: bool = False  # The vectors are ready, but the model did not answer.


class Embeddings:
    def __init__(self, embedder: Embedder, store: Store) -> None:
        self.embedder = embedder
        self.vectors = Vectors()
        self.progress: Progress | None = None
        self._store = store
        self._turn, self._recalling = anyio.Lock(), anyio.Lock()
        self._has_recalled = False

    async def load_model(self, root: Path) -> None:
        """Only if a question is likely to wait for it. A repo's first indexing needs every core."""
        if await anyio.to_thread.run_sync(self._store.may_have_vectors, self.embedder.name, root):
            await self.embedder.embed([], urgent=True)

    async def are_usable(self, index: Index) -> bool:
        """It waits for the stored vectors."""
        if not self._has_recalled:
            await self._recall(index)
        return self.vectors.usable(index)

    async def meaning(self, index: Index, question: str) -> Meaning:
        """A query waits for stored vectors and the model, so that answers repeat, but never for new vectors."""
        if not await self.are_usable(index):
            return Meaning()
        vectors = self.vectors
        vector = await self.embedder.question(question)
        if vector is None or self.embedder.scale is None:
            return Meaning(is_late=True)
        return Meaning(vectors.closeness(index, vector, self.embedder.scale))

    async def catch_up(self, current: Callable[[], Index]) -> None:
        """Return when every chunk has a vector, or the model has proved unavailable."""
        async with self._turn:
            try:
                while len(self.vectors.missing(index := current())):
                    if not await self._compute(index, await self._recall(index), current):
                        return
            finally:
                self.progress = None

    async def _recall(self, index: Index) -> Ints:
        """Take what the store has, and return one item for each text that is left."""
        async with self._recalling:
            left = await anyio.to_thread.run_sync(self._take_stored, index)
            self._has_recalled = True
        return left

    def _take_stored(self, index: Index) -> Ints:
        items, rows = items_of(index)[0], self.vectors.missing(index)
        keys = np.unique(items[rows]).tolist()
        for start in range(0, len(keys), _LOOKUP):
            stored = self._store.vectors(self.embedder.name, keys[start : start + _LOOKUP])
            self.vectors = self.vectors.extended(stored, index)
        rows = self.vectors.missing(index)
        return rows[np.sort(np.unique(items[rows], return_index=True)[1])]

    async def _compute(self, index: Index, rows: Ints, current: Callable[[], Index]) -> bool:
        for start in range(0, len(rows), _ROUND):
            texts = await anyio.to_thread.run_sync(texts_of, index, rows[start : start + _ROUND])
            keys = list(texts)
            computed: dict[int, bytes] = {}
            for at in range(0, len(keys), _BATCH):
                self.progress = Progress("Embedding chunks", start + at, len(rows))
                vectors = await self.embedder.embed([texts[key] for key in keys[at : at + _BATCH]])
                if vectors is None:
                    return False
                computed.update(zip(keys[at : at + _BATCH], vectors, strict=True))
            await anyio.to_thread.run_sync(self._store.add_vectors, self.embedder.name, computed)
            self.vectors = self.vectors.extended(computed, index)
            if abs(current().size - index.size) > _ROUND:  # A different tree: these rows may be of no use.
                break
        return True


def texts_of(index: Index, items: Ints) -> dict[int, str]:
    def text(item: int) -> str:
        if item < len(index.alive):
            return keywords_of(index.excerpt(item))
        return description_of([index.excerpt(row) for row in index.rows_of(index.files[item - len(index.alive)].path)])

    return dict(zip(items_of(index)[0][items].tolist(), map(text, items.tolist()), strict=True))


async def meaning_across(repos: Sequence[tuple[Embeddings | None, Index]], question: str) -> Meaning:
    """Only if every repo has vectors from one model, or one repo would gain on the others."""
    if len({embeddings and embeddings.embedder for embeddings, _ in repos}) > 1:
        return Meaning()
    found = []
    for embeddings, index in repos:
        meaning = await embeddings.meaning(index, question) if embeddings else Meaning()
        if meaning.closeness is None:
            return meaning
        found.append(meaning.closeness)
    return Meaning(found[0]._replace(repos=[repo for own in found for repo in own.repos]))
