"""What the embedder's worker runs."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from libucksd.base.worker import one_line_errors
from libucksd.embeddings.export import stock_model
from libucksd.embeddings.onnx_model import NETWORK, OnnxModel


class EmbeddingSpec(NamedTuple):
    name: str
    device: str
    folder: Path  # Where its ONNX form is kept.

    @property
    def on_cpu(self) -> bool:
        return self.device in ("auto", "cpu")

    @property
    def runs_as_onnx(self) -> bool:
        return self.on_cpu and (self.folder / NETWORK).exists()


@one_line_errors()
def embed(spec: EmbeddingSpec, texts: list[str], threads: int, urgent: bool) -> list[bytes]:
    """One unit vector of float16 for each text."""
    pool, model = _pool(threads, urgent), _model(spec)
    if isinstance(model, OnnxModel):
        vectors = list(pool.map(model, texts))
    else:
        vectors = pool.submit(model.encode, texts, normalize_embeddings=True, show_progress_bar=False).result()
    return [vector.astype(np.float16).tobytes() for vector in vectors]


@one_line_errors()
def embed_question(spec: EmbeddingSpec, text: str) -> bytes:
    """With an ONNX model that is loaded, which may be at work on a batch meanwhile."""
    model: OnnxModel = _model(spec)
    return model(text).astype(np.float16).tobytes()


@cache
def _pool(threads: int, urgent: bool) -> ThreadPoolExecutor:
    # On Linux a thread has a priority of its own, so questions keep theirs.
    return ThreadPoolExecutor(threads, initializer=os.nice, initargs=(0 if urgent else 19,))


@cache
def _model(spec: EmbeddingSpec) -> Any:
    return OnnxModel(spec.folder) if spec.runs_as_onnx else stock_model(spec.name, spec.device)
