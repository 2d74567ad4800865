"""An embedding model as a folder with an ONNX network and its tokenizer."""

from pathlib import Path
from typing import Any

import numpy as np

from libucksd.index.postings import Floats

NETWORK, TOKENIZER = "model.onnx", "tokenizer.json"


class OnnxModel:
    """One text at a time: that needs no padding, and a vector then depends on nothing but its text."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.enable_cpu_mem_arena, options.enable_mem_pattern = 1, False, False
        self._session = onnxruntime.InferenceSession(str(folder / NETWORK), options, ["CPUExecutionProvider"])
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))

    def __call__(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        masks = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: masks.get(name, ids) for name in self._inputs})[0]
        # A published network gives a state for each token. An exported one has pooled them already.
        vector = states.reshape(-1, states.shape[-1]).mean(axis=0)
        return np.asarray(vector / max(np.linalg.norm(vector), 1e-9))


def save_tokenizer(tokenizer: Any, max_tokens: int, folder: Path) -> None:
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    tokenizer.save(str(folder / TOKENIZER))
