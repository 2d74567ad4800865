"""Brings a repo's readable view up to date."""

from pathlib import Path

import anyio
import numpy as np

from libucks_client.protocol import Progress
from libucksd.buckets.registry import Registry
from libucksd.buckets.topics import centroid
from libucksd.buckets.view import Centroid, View
from libucksd.config import Paths
from libucksd.embeddings.keeper import Embeddings
from libucksd.index.postings import Floats

_BATCH = 16
_WORDS = "hashed-tf-idf"  # The centroid's space until there are embeddings.


class ViewKeeper:
    def __init__(self, root: Path) -> None:
        self.problem = ""
        self.progress: Progress | None = None
        self._root = root
        self._view: View | None = None
        self._turn = anyio.Lock()

    async def update(self, registry: Registry, paths: Paths, embeddings: Embeddings | None) -> None:
        async with self._turn:
            if self._view and self._view.paths != paths:
                await anyio.to_thread.run_sync(self._view.remove)
                self._view = None
            view = self._view = self._view or View(self._root, paths)
            try:
                await self._write(view, registry, embeddings)
                self.problem = ""
            except OSError as error:
                cause = "it is a link or a file" if isinstance(error, NotADirectoryError) else error.strerror
                self.problem = f"the view in .libucks/ cannot be written: {cause}"
            finally:
                self.progress = None

    async def _write(self, view: View, registry: Registry, embeddings: Embeddings | None) -> None:
        if embeddings and not await embeddings.are_usable(registry.index):
            embeddings = None
        model = embeddings.embedder.name if embeddings else _WORDS
        outdated = await anyio.to_thread.run_sync(view.outdated, registry, model)
        for start in range(0, len(outdated), _BATCH):
            self.progress = Progress("Writing the view", start, len(outdated))
            numbers = outdated[start : start + _BATCH]
            labels = await anyio.to_thread.run_sync(_labels, registry, numbers)
            embedded = await embeddings.embedder.embed(labels) if embeddings else None
            centroids: dict[int, Centroid] = {}
            if embeddings and embedded:
                for number, label in zip(numbers, embedded, strict=True):
                    chunks: Floats = embeddings.vectors.of(registry.index, registry.members[number])
                    if len(chunks):
                        centroids[number] = Centroid(centroid(chunks, np.frombuffer(label, np.float16)), model)
            await anyio.to_thread.run_sync(_write_buckets, view, registry, numbers, centroids)
        await anyio.to_thread.run_sync(view.finish, registry)


def _labels(registry: Registry, numbers: list[int]) -> list[str]:
    return [registry.bucket(number).label for number in numbers]


def _write_buckets(view: View, registry: Registry, numbers: list[int], centroids: dict[int, Centroid]) -> None:
    for number in numbers:
        if number not in centroids:
            centroids[number] = Centroid(registry.centroid(number), _WORDS)
        view.write_bucket(registry, number, centroids[number])
