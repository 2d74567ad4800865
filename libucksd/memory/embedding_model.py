"""The sentence-transformers model. Runs in a worker, so that unloading it returns all its memory."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

from libucks_client.errors import LibucksError

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

# On Linux a thread has a priority of its own, so questions keep theirs.
_background = ThreadPoolExecutor(1, initializer=os.nice, initargs=(19,))


def load(name: str, device: str) -> None:
    try:
        _background.submit(_encode, name, device, ["warm up"], 1).result()
    except Exception as error:
        raise LibucksError((str(error).strip() or type(error).__name__).splitlines()[0][:300]) from None


def embed(name: str, device: str, texts: list[str], threads: int, urgent: bool) -> list[bytes]:
    """One unit vector of float16 for each text."""
    if urgent:
        return _encode(name, device, texts, threads)
    return _background.submit(_encode, name, device, texts, threads).result()


def _encode(name: str, device: str, texts: list[str], threads: int) -> list[bytes]:
    model = _model(name, device)
    import torch

    torch.set_num_threads(threads)
    vectors = model.encode(texts, normalize_embeddings=True, show_progress_bar=False, convert_to_numpy=True)
    return [vector.astype("float16").tobytes() for vector in vectors]


@cache
def _model(name: str, device: str) -> "SentenceTransformer":
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    from sentence_transformers import SentenceTransformer

    chosen = None if device == "auto" else device
    try:
        return SentenceTransformer(name, device=chosen, local_files_only=True)
    except Exception:  # Not downloaded, or only in part.
        return SentenceTransformer(name, device=chosen)
