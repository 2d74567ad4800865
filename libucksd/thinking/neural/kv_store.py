"""Passages' key/value caches, by model and content, capped in memory and on disk."""

import contextlib
import hashlib
import os
from collections import OrderedDict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor

from libucks_client.files import replace_content
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.exactness import require_movable_caches
from libucksd.thinking.neural.messages import KvLimits, ModelSpec
from libucksd.thinking.neural.models import language_model


class KvCache(NamedTuple):
    ids: list[int]
    states: Tensor  # As read straight after the shared prefix.


@cache
@torch.no_grad()
def prefix_of(spec: ModelSpec) -> Tensor:
    """The cache of what comes before every passage: the system prompt, and the start of the user's turn."""
    model = language_model(spec)
    require_movable_caches(model)  # Every use of caches begins here.
    context = Context(model)
    context.read(model.table[model.turn()[0]])
    return context.last(context.position)


@torch.no_grad()
def read_alone(spec: ModelSpec, ids: list[int]) -> KvCache:
    context = Context(language_model(spec), prefix_of(spec))
    context.model.check_fits(context.position + len(ids))
    context.read(context.model.table[ids])
    return KvCache(ids, context.last(len(ids)))


_in_memory: OrderedDict[str, Tensor] = OrderedDict()


class KvStore:
    def __init__(self, spec: ModelSpec, limits: KvLimits) -> None:
        self._spec, self._limits = spec, limits
        self._model = language_model(spec)

    def fetch(self, text: str, *, keep: bool = True) -> KvCache:
        """The model reads `text` only if it never has. Without `keep`, the cache goes to disk alone."""
        model = self._model
        ids = model.passage(text)
        identity = (model.revision, self._spec.quantization, model.table.dtype, model.turn()[0], ids)
        key = hashlib.sha256(repr(identity).encode()).hexdigest()
        file = self._limits.folder / f"{key}.safetensors"
        states = _in_memory.pop(key, None)
        if states is None:
            try:
                states = load(file.read_bytes())["states"]
            except (OSError, SafetensorError):
                states = read_alone(self._spec, ids).states
                with contextlib.suppress(OSError):  # A full disk costs only time.
                    self._store(file, states)
        with contextlib.suppress(OSError):
            os.utime(file)
        states = states.to(model.table.device)
        if keep:
            _in_memory[key] = states
        while sum(held.nbytes for held in _in_memory.values()) > self._limits.memory_bytes:
            _in_memory.popitem(last=False)
        return KvCache(ids, states)

    def _store(self, file: Path, states: Tensor) -> None:
        """The least recently used make room."""
        content = save({"states": states.cpu().contiguous()})
        room = self._limits.disk_bytes - len(content)
        file.parent.mkdir(exist_ok=True)
        for entry in sorted(os.scandir(file.parent), key=lambda entry: -entry.stat().st_mtime_ns):
            if (room := room - entry.stat().st_size) < 0:
                os.unlink(entry)
        if len(content) <= self._limits.disk_bytes:
            replace_content(file, content, durable=False)
