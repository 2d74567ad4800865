"""Loads an embedding model on demand and shares it between repos. Questions go before background work."""

import contextlib
import shutil
import time
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import anyio
import numpy as np
from anyio.abc import TaskGroup
from loguru import logger

from libucks_client.errors import LibucksError
from libucks_client.protocol import ModelStatus
from libucksd.base.worker import Worker, WorkerDiedError, WorkerTimeoutError
from libucksd.embeddings import export as embedding_export
from libucksd.embeddings import model as embedding_model
from libucksd.index.postings import Floats
from libucksd.source.pool import PARSERS

_LOAD_SECONDS = 1800
_BATCH_SECONDS = 300
_RETRY_SECONDS = 300
_QUESTION_SECONDS = 0.25
_QUESTION_CHARS = 1000


class Embedder:
    def __init__(self, name: str, device: str, graphs: Path, tasks: TaskGroup) -> None:
        self.name = name
        self.used = time.monotonic()
        self._hurried = 0
        self._source = embedding_model.Source(name, device, graphs / f"{zlib.crc32(name.encode()):08x}")
        self._tasks = tasks
        self._worker: Worker | None = None
        self._loaded = False
        self._turn = anyio.Lock()
        self._failure, self._retry_at = "", 0.0
        self._questions: OrderedDict[str, Floats] = OrderedDict()

    @property
    def busy(self) -> bool:
        return self._turn.locked()

    @property
    def resident(self) -> bool:
        return self._worker is not None

    def status(self) -> ModelStatus:
        state = "loaded" if self._loaded else "loading" if self._worker else "not loaded"
        if self._failure and not self._worker:
            return ModelStatus(self.name, "embedding", "unavailable", f"{self._failure} Search is by words alone.")
        return ModelStatus(self.name, "embedding", state)

    @property
    def may_retry(self) -> bool:
        return bool(self._failure) and time.monotonic() > self._retry_at

    @contextlib.contextmanager
    def hurry(self) -> Iterator[None]:
        """Someone waits: give background work every core at full priority, and retry a model that failed."""
        self._hurried, self._retry_at = self._hurried + 1, 0.0
        try:
            yield
        finally:
            self._hurried -= 1

    def unload(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker, self._loaded = None, False

    async def embed(self, texts: list[str], *, urgent: bool = False) -> list[bytes] | None:
        """Vectors as float16, or None if the model cannot be had."""
        async with self._turn:
            if self._failure and not self.may_retry:
                return None
            try:
                try:
                    return await self._embed(texts, urgent)
                except WorkerTimeoutError:
                    raise
                except WorkerDiedError:  # It may have been killed for no fault of the model's.
                    return await self._embed(texts, urgent)
            except Exception as error:
                self.unload()
                reason = f"its process {error}" if isinstance(error, WorkerDiedError) else str(LibucksError(error))
                self._failure, self._retry_at = reason.rstrip(".") + ".", time.monotonic() + _RETRY_SECONDS
                logger.warning("embedding model {} is unavailable: {}", self.name, reason)
                return None
            except BaseException:
                if not self._loaded:  # Cancelled while loading: that reply would answer the next request.
                    self.unload()
                raise
            finally:
                self.used = time.monotonic()

    async def _embed(self, texts: list[str], urgent: bool) -> list[bytes]:
        if self._worker and not self._worker.alive:
            self.unload()
        if not self._loaded:
            await self._load()
        worker = self._worker
        assert worker is not None
        waited_for = urgent or self._hurried > 0
        threads = PARSERS if self._hurried else max(PARSERS // 2, 1)
        return await anyio.to_thread.run_sync(
            lambda: worker.call(_BATCH_SECONDS, embedding_model.embed, self._source, texts, threads, waited_for)
        )

    async def _load(self) -> None:
        source = self._source
        if source.wants_graph and not source.folder.exists():
            await self._start(partial(embedding_export.export, source.name, source.folder, self._hurried > 0))
            self.unload()  # torch's memory goes with it.
        try:
            await self._start(partial(embedding_model.embed, source, ["warm up"], 1, True))
        except LibucksError:
            shutil.rmtree(source.folder, ignore_errors=True)  # It may be damaged. The next try makes it again.
            raise
        self._loaded, self._failure = True, ""

    async def _start(self, task: Callable[[], object]) -> None:
        self._worker = Worker()
        await anyio.to_thread.run_sync(self._worker.call, _LOAD_SECONDS, task, abandon_on_cancel=True)

    async def question(self, text: str) -> Floats | None:
        """The vector of a question, if it can be had at once. Otherwise the model loads for next time."""
        self.used = time.monotonic()
        if text not in self._questions and (self._loaded or not self.busy):
            done = anyio.Event()
            self._tasks.start_soon(self._embed_question, text, done)
            with anyio.move_on_after(_QUESTION_SECONDS if self._loaded else 0):
                await done.wait()
        return self._questions.get(text)

    async def _embed_question(self, text: str, done: anyio.Event) -> None:
        if vectors := await self.embed([text[:_QUESTION_CHARS]], urgent=True):
            self._questions[text] = np.frombuffer(vectors[0], np.float16).astype(np.float32)
            if len(self._questions) > 256:
                self._questions.popitem(last=False)
        done.set()
