"""Embedding models that have a published ONNX build, and so need no torch."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from libucksd.base.worker import one_line_errors
from libucksd.embeddings.onnx_model import NETWORK, TOKENIZER, save_tokenizer


class Build(NamedTuple):
    """Of a model that takes the mean of its tokens' states."""

    repo: str
    revision: str
    file: str
    max_tokens: int


_MINILM = Build("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", "onnx/model_quantized.onnx", 256)
PUBLISHED = {"all-MiniLM-L6-v2": _MINILM, "sentence-transformers/all-MiniLM-L6-v2": _MINILM}


@one_line_errors()
def download(build: Build, folder: Path) -> None:
    """Runs in a worker that then ends. A revision that is in Hugging Face's cache needs no network."""
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    network, tokenizer = (
        hf_hub_download(build.repo, name, revision=build.revision) for name in (build.file, TOKENIZER)
    )
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        shutil.copyfile(network, draft / NETWORK)
        save_tokenizer(Tokenizer.from_file(tokenizer), build.max_tokens, draft)
        draft.rename(folder)
