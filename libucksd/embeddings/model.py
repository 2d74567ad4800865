"""Runs an embedding model in a worker, so that unloading it returns all its memory."""

import contextlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from libucks_client.errors import LibucksError, first_line
from libucksd.index.postings import Floats

GRAPH, TOKENIZER = "model.onnx", "tokenizer.json"


class Source(NamedTuple):
    name: str
    device: str
    folder: Path  # Where its exported graph is kept.

    @property
    def wants_graph(self) -> bool:
        return self.device in ("auto", "cpu")


class Graph:
    """One text at a time: that needs no padding, and a vector then depends on nothing but its text."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena, options.enable_mem_pattern = 1, False, False
        self._session = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))

    def __call__(self, text: str) -> Floats:
        vector = self._session.run(None, {"ids": np.array([self._tokenizer.encode(text).ids])})[0][0]
        return np.asarray(vector / max(np.linalg.norm(vector), 1e-9))


@contextlib.contextmanager
def one_line() -> Iterator[None]:
    """The daemon could not unpickle these libraries' errors without importing them."""
    try:
        yield
    except Exception as error:
        raise LibucksError(first_line(error)) from None


@one_line()
def embed(source: Source, texts: list[str], threads: int, urgent: bool) -> list[bytes]:
    """One unit vector of float16 for each text."""
    pool, model = _pool(threads, urgent), _model(source)
    if isinstance(model, Graph):
        vectors = list(pool.map(model, texts))
    else:
        vectors = pool.submit(model.encode, texts, normalize_embeddings=True, show_progress_bar=False).result()
    return [vector.astype(np.float16).tobytes() for vector in vectors]


@cache
def _pool(threads: int, urgent: bool) -> ThreadPoolExecutor:
    # On Linux a thread has a priority of its own, so questions keep theirs.
    return ThreadPoolExecutor(threads, initializer=os.nice, initargs=(0 if urgent else 19,))


@cache
def _model(source: Source) -> Any:
    if source.wants_graph and (source.folder / GRAPH).exists():
        return Graph(source.folder)
    from libucksd.embeddings.export import stock_model

    return stock_model(source.name, source.device)
