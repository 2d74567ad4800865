"""Keeps a repo's vectors up with its chunks, in the background."""

from collections.abc import Callable, Sequence

import anyio
import numpy as np

from libucks_client.protocol import Progress
from libucksd.embeddings.embedder import Embedder
from libucksd.embeddings.vectors import Similarities, Vectors, items_of
from libucksd.index.index import Index
from libucksd.index.postings import Ints
from libucksd.index.store import Store
from libucksd.source.describing import description_of, keywords_of

_BATCH = 16  # Small, because a question waits for the batch under way.
_ROUND = 512
_LOOKUP = 8192


class Embeddings:
    def __init__(self, embedder: Embedder, store: Store) -> None:
        self.embedder = embedder
        self.vectors = Vectors()
        self.progress: Progress | None = None
        self._store = store
        self._turn = anyio.Lock()

    async def similarities(self, index: Index, question: str) -> Similarities | None:
        """None until the vectors and the model are ready: a query never waits for either."""
        vectors = self.vectors
        if vectors.usable(index) and (vector := await self.embedder.question(question)) is not None:
            return await anyio.to_thread.run_sync(vectors.similarities, index, vector)
        return None

    async def catch_up(self, current: Callable[[], Index]) -> None:
        """Return when every chunk has a vector, or the model has proved unavailable."""
        async with self._turn:
            try:
                while len(rows := self.vectors.missing(index := current())):
                    rows = await anyio.to_thread.run_sync(self._recall, index, rows)
                    if not await self._compute(index, rows, current):
                        return
            finally:
                self.progress = None

    def _recall(self, index: Index, rows: Ints) -> Ints:
        """Take what the store has, and return one item for each text that is left."""
        items = items_of(index)[0]
        keys = np.unique(items[rows]).tolist()
        for start in range(0, len(keys), _LOOKUP):
            stored = self._store.vectors(self.embedder.name, keys[start : start + _LOOKUP])
            self.vectors = self.vectors.extended(stored, index)
        rows = self.vectors.missing(index)
        return rows[np.sort(np.unique(items[rows], return_index=True)[1])]

    async def _compute(self, index: Index, rows: Ints, current: Callable[[], Index]) -> bool:
        for start in range(0, len(rows), _ROUND):
            texts = await anyio.to_thread.run_sync(_texts, index, rows[start : start + _ROUND])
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


def _texts(index: Index, items: Ints) -> dict[int, str]:
    def text(item: int) -> str:
        if item < len(index.alive):
            return keywords_of(index.excerpt(item))
        return description_of([index.excerpt(row) for row in index.rows_of(index.files[item - len(index.alive)].path)])

    return dict(zip(items_of(index)[0][items].tolist(), map(text, items.tolist()), strict=True))


async def similarities_across(repos: Sequence[tuple[Embeddings | None, Index]], question: str) -> Similarities | None:
    """Only if every repo has them from one model, or one repo would gain on the others."""
    if len({embeddings and embeddings.embedder for embeddings, _ in repos}) > 1:
        return None
    found = []
    for embeddings, index in repos:
        similarities = await embeddings.similarities(index, question) if embeddings else None
        if similarities is None:
            return None
        found.append(similarities)
    return Similarities(*map(np.concatenate, zip(*found, strict=True)))
