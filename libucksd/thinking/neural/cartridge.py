"""A cartridge holds the cache of each chunk of a bucket, cut to a quarter. This stores them and puts them to use."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from libucks_client.errors import LibucksError
from libucksd.thinking.neural.apart import Held
from libucksd.thinking.neural.attention import Slots
from libucksd.thinking.neural.context import moved
from libucksd.thinking.neural.models import LanguageModel, save_tensors

VERSION = 2
_VERSION_1_TOKENS = 1024  # It has one cache for the whole bucket, whose slots lie within so many positions.


class SmallCache(NamedTuple):
    """The slots of all layers and heads in one list, since each head keeps as many as it needs."""

    keys: Tensor  # slots x width, as if the chunk ended at position 0.
    values: Tensor
    bias: Tensor
    lines: Tensor  # A hash of the line that each came from.
    counts: Tensor  # layers x heads
    tokens: Tensor  # How many the chunk has.


def save(file: Path, caches: Mapping[str, SmallCache]) -> None:
    """`caches` are by their chunks' code."""
    tensors = {_name(code, field): own for code, cache in caches.items() for field, own in cache._asdict().items()}
    save_tensors(file, tensors | {"version": torch.tensor(VERSION)})


def load(file: Path, model: LanguageModel, codes: Sequence[str]) -> dict[str, SmallCache]:
    """Those that it has, by code. Version 1 gives the same one for all."""
    with _opened(file) as saved:
        version, names = saved.get_tensor("version"), set(saved.keys())
        if version == 1:
            found = dict.fromkeys(codes, _of_version_1(saved))
        else:
            held = [code for code in codes if _name(code, "keys") in names]
            found = {code: SmallCache(*(saved.get_tensor(_name(code, f)) for f in SmallCache._fields)) for code in held}
    config = model.network.config
    shape = (config.num_hidden_layers, config.num_key_value_heads)
    if version > VERSION or any(cache.counts.shape != shape for cache in found.values()):
        raise LibucksError(f"the cartridge {file} is for another model or a newer libucks; delete it")
    return found


def is_outdated(file: Path) -> bool:
    with _opened(file) as saved:
        return bool(saved.get_tensor("version") < VERSION)


@contextmanager
def _opened(file: Path) -> Iterator[Any]:
    try:
        with safe_open(file, "pt") as saved:
            yield saved
    except (OSError, SafetensorError) as error:
        raise LibucksError(f"cannot read the cartridge {file} ({error}); delete it") from None


def _name(code: str, field: str) -> str:
    return f"{hashlib.sha256(code.encode(errors='replace')).hexdigest()[:16]}.{field}"


def _of_version_1(saved: Any) -> SmallCache:
    keys, values, bias, counts = map(saved.get_tensor, ("keys", "values", "bias", "counts"))
    no_lines = torch.zeros(len(bias), dtype=torch.int32)
    return SmallCache(keys, values, bias, no_lines, counts, torch.tensor(_VERSION_1_TOKENS))


def held(model: LanguageModel, caches: Sequence[SmallCache], start: int) -> Held:
    """As if their chunks had come one after another, from position `start` on."""
    placed, end = [], start
    for cache in caches:
        end += int(cache.tokens)
        placed.append(cache._replace(keys=moved(model, cache.keys, end)))
    keys, values, bias, lines = (torch.cat(parts) for parts in list(zip(*placed, strict=True))[:4])
    counts = torch.stack([cache.counts for cache in caches])
    layers, heads = counts.shape[1:]
    by_head = torch.arange(layers * heads).repeat(len(counts)).repeat_interleave(counts.ravel()).argsort(stable=True)
    totals, slots = counts.sum(0), []
    for own, numbers in zip(totals, by_head.split(totals.sum(1).tolist()), strict=True):
        used = torch.arange(int(own.max())) < own[:, None]
        source = torch.zeros(used.shape, dtype=torch.long).masked_scatter(used, numbers)
        padded = keys[source], values[source], bias[source].masked_fill(~used, -torch.inf), lines[source]
        slots.append(Slots(*(part.to(model.table.device) for part in padded)))
    return Held(slots, end)
