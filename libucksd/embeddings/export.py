"""Turns any sentence-transformers model into int8 ONNX, once. It needs the extra, and runs in a worker that then ends.

ONNX embeds several times as fast as torch does on a CPU, in a quarter of the memory.
"""

import os
import tempfile
import warnings
from functools import cache
from pathlib import Path
from typing import Any

from libucksd.base.worker import one_line_errors
from libucksd.embeddings.onnx_model import NETWORK, OnnxModel, save_tokenizer

_CHECKS = ["where is the config loaded", "Parse JSON, then retry_count += 1 " * 6, "x"]
_SAME = 0.95  # Cosine.


@one_line_errors()
def export(name: str, folder: Path, urgent: bool) -> None:
    """A model that cannot be exported faithfully leaves `folder` empty, and is run as it is."""
    os.nice(0 if urgent else 19)
    model = stock_model(name, "cpu")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        if _exported(model, Path(scratch), draft):
            draft.rename(folder)
    folder.mkdir(exist_ok=True)


def _exported(model: Any, scratch: Path, draft: Path) -> bool:
    import torch
    from onnxruntime.quantization import quantize_dynamic

    class OneText(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, ids: torch.Tensor) -> Any:
            return self.model({"input_ids": ids, "attention_mask": torch.ones_like(ids)})["sentence_embedding"]

    expected = model.encode(_CHECKS, normalize_embeddings=True)
    try:
        ids = model.tokenizer(_CHECKS[0], return_tensors="pt").input_ids
        with warnings.catch_warnings(action="ignore"):
            options: Any = {"input_names": ["ids"], "dynamic_axes": {"ids": {1: "tokens"}}, "opset_version": 17}
            torch.onnx.export(OneText().eval(), (ids,), scratch / NETWORK, dynamo=False, **options)
        # With 7 bits, sums cannot overflow on processors that lack VNNI.
        quantize_dynamic(scratch / NETWORK, draft / NETWORK, per_channel=True, reduce_range=True)
        save_tokenizer(model.tokenizer.backend_tokenizer, model.max_seq_length, draft)
        exported = OnnxModel(draft)
        return all(exported(text) @ vector > _SAME for text, vector in zip(_CHECKS, expected, strict=True))
    except OSError:
        raise
    except Exception:  # Each library has errors of its own for a model that it cannot take.
        return False


@cache
def stock_model(name: str, device: str) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from sentence_transformers import SentenceTransformer

    chosen = None if device == "auto" else device
    try:
        return SentenceTransformer(name, device=chosen, local_files_only=True)
    except Exception:  # Not downloaded, or only in part.
        return SentenceTransformer(name, device=chosen)
