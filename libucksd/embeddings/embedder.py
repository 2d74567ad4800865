"""Loads an embedding model on demand and shares it between repos. Questions go before background work."""

import contextlib
import shutil
import time
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import anyio
import numpy as np
from anyio.abc import TaskGroup
from loguru import logger

from libucks_client.errors import LibucksError
from libucks_client.protocol import ModelStatus
from libucksd.base.extra import require_extra
from libucksd.base.model_worker import ModelWorker
from libucksd.base.worker import WorkerDiedError, WorkerTimeoutError
from libucksd.embeddings import calls
from libucksd.embeddings.export import export
from libucksd.embeddings.published import PUBLISHED, download
from libucksd.embeddings.scale import PROBES, Scale, scale_of
from libucksd.index.postings import Floats
from libucksd.source.pool import PARSERS

_LOAD_SECONDS = 1800
_BATCH_SECONDS = 300
_RETRY_SECONDS = 300
_QUESTION_SECONDS = 5  # Enough to load an ONNX model.
QUESTION_CHARS = 1000


class Embedder(ModelWorker):
    def __init__(self, name: str, device: str, folder: Path, tasks: TaskGroup) -> None:
        """`folder` holds the ONNX form of every model."""
        super().__init__(tasks)
        self.name = name
        self.scale: Scale | None = None  # Known once the model has been loaded.
        self._build = PUBLISHED.get(name)
        own = self._build.revision[:12] if self._build else f"{zlib.crc32(name.encode()):08x}"
        self._spec = calls.EmbeddingSpec(name, device, folder / own)
        self._hurried = 0
        self._loaded = False
        self._failure, self._retry_at = "", 0.0
        self._questions: OrderedDict[str, Floats] = OrderedDict()
        self._begun: dict[str, anyio.Event] = {}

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
        super().unload()
        self._loaded = False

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

    async def _embed(self, texts: list[str], urgent: bool) -> list[bytes]:
        self._unload_if_dead()
        if not self._loaded:
            await self._load()
        waited_for = urgent or self._hurried > 0
        threads = PARSERS if self._hurried else max(PARSERS // 2, 1)
        return await self._call(partial(calls.embed, self._spec, texts, threads, waited_for), _BATCH_SECONDS)

    async def _load(self) -> None:
        spec = self._spec
        if spec.on_cpu and not spec.folder.exists():
            await self._make_onnx()
        if not spec.runs_as_onnx:
            what = "This embedding model" if spec.on_cpu else f"Embedding on {spec.device}"
            require_extra(what, ["sentence_transformers"])
        try:
            task = partial(calls.embed, spec, PROBES if self.scale is None else PROBES[:1], 1, True)
            vectors = await self._call(task, _LOAD_SECONDS, interruptible=False)
        except LibucksError:
            shutil.rmtree(spec.folder, ignore_errors=True)  # It may be damaged. The next try makes it again.
            raise
        self.scale = self.scale or scale_of(np.array([np.frombuffer(vector, np.float16) for vector in vectors]))
        self._loaded, self._failure = True, ""

    async def _make_onnx(self) -> None:
        folder = self._spec.folder
        if self._build:
            task = partial(download, self._build, folder)
        else:
            require_extra("This embedding model", ["sentence_transformers", "onnx"])
            task = partial(export, self.name, folder, self._hurried > 0)
        folder.parent.mkdir(exist_ok=True)
        await self._call(task, _LOAD_SECONDS, interruptible=False)
        self.unload()  # What that imported goes with its process.

    async def question(self, text: str) -> Floats | None:
        """None if the model fails or is too slow. It then goes on loading, for next time."""
        self.used = time.monotonic()
        if text not in self._questions:
            with anyio.move_on_after(_QUESTION_SECONDS):
                await self._begin(text).wait()
        return self._questions.get(text)

    def expect(self, text: str) -> None:
        """Begin on a question that may be asked for. That never loads the model."""
        if self._loaded and text not in self._questions:
            self._begin(text)

    def _begin(self, text: str) -> anyio.Event:
        if text not in self._begun:
            self._begun[text] = anyio.Event()
            self._tasks.start_soon(self._embed_question, text)
        return self._begun[text]

    async def _embed_question(self, text: str) -> None:
        if vector := await self._vector_of(text[:QUESTION_CHARS]):
            self._questions[text] = np.frombuffer(vector, np.float16).astype(np.float32)
            if len(self._questions) > 256:
                self._questions.popitem(last=False)
        self._begun.pop(text).set()

    async def _vector_of(self, question: str) -> bytes | None:
        # A batch has the lowest priority, so on a busy machine a question could wait seconds behind it.
        if self._loaded and self._spec.runs_as_onnx:
            task = partial(calls.embed_question, self._spec, question)
            if vector := await self._call_beside(task, _BATCH_SECONDS):
                return vector
        vectors = await self.embed([question], urgent=True)
        return vectors[0] if vectors else None
