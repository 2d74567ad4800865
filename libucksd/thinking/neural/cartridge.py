"""A cartridge: a bucket's cache, cut to a quarter. Its slots stand just before the question, beside any others'."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from libucks_client.errors import LibucksError
from libucksd.thinking import prompts
from libucksd.thinking.neural.attention import Slots
from libucksd.thinking.neural.context import Context, moved
from libucksd.thinking.neural.kv_store import prefix_of, read_alone
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import LanguageModel, language_model
from libucksd.thinking.neural.pointing import line_hash, lines_of_tokens

VERSION = 1
WINDOW = 1024  # A bucket is read in parts of up to so many tokens, so its cost is linear and it needs few positions.
FIRST_POSITION = WINDOW + 64  # Of a question, which leaves room for a window between it and the prefix.
_SHRINK = 4.1  # A little over 4, since each slot also has a bias and a line.
_STRIDE = 256


class Cartridge(NamedTuple):
    """The slots of all layers and heads in one list, since each head keeps as many as it needs."""

    keys: Tensor  # slots x width, as if the question began at position 0.
    values: Tensor
    bias: Tensor
    lines: Tensor  # A hash of the line that each came from.
    counts: Tensor  # layers x heads

    def tensors(self) -> dict[str, Tensor]:
        return self._asdict() | {"version": torch.tensor(VERSION)}


def load(file: Path, model: LanguageModel) -> Cartridge:
    try:
        tensors = _read(file, file.stat().st_mtime_ns)
    except (OSError, SafetensorError) as error:
        raise LibucksError(f"cannot read the cartridge {file} ({error}); delete it") from None
    config = model.network.config
    if tensors["version"] != VERSION or tensors["counts"].shape != (
        config.num_hidden_layers,
        config.num_key_value_heads,
    ):
        raise LibucksError(f"the cartridge {file} is for another model or a newer libucks; delete it")
    return Cartridge(*(tensors[name].to(model.table.device) for name in Cartridge._fields))


@lru_cache(maxsize=6)
def _read(file: Path, _changed: int) -> dict[str, Tensor]:
    tensors = load_file(file)
    return {"lines": torch.zeros(len(tensors["bias"]), dtype=torch.int32)} | tensors  # Release 0.1.0 kept none.


def insert(context: Context, cartridges: Sequence[Cartridge]) -> None:
    """Whatever `context` reads next attends to these too."""
    if not cartridges:
        return
    context.position = max(context.position, FIRST_POSITION)
    keys, values, bias, lines = (torch.cat(parts) for parts in list(zip(*cartridges, strict=True))[:4])
    counts = torch.stack([cartridge.counts for cartridge in cartridges])
    layers, heads = counts.shape[1:]
    head_of = torch.arange(layers * heads, device=counts.device).repeat(len(counts)).repeat_interleave(counts.ravel())
    totals = counts.sum(0)
    widths = totals.amax(1)
    # One gather for all layers, because each gather's gradient is as large as the whole list.
    used = torch.cat(
        [
            (torch.arange(int(w), device=own.device) < own[:, None]).ravel()
            for w, own in zip(widths, totals, strict=True)
        ]
    )
    source = torch.zeros(len(used), dtype=torch.long, device=used.device)
    source[used] = head_of.argsort(stable=True)
    kind = context.model.table.dtype
    padded = (
        moved(context.model, keys, context.position).to(kind).index_select(0, source),
        values.to(kind).index_select(0, source),
        bias.index_select(0, source).masked_fill(~used, -torch.inf),
        lines.index_select(0, source),
    )
    by_layer = zip(*(part.split((heads * widths).tolist()) for part in padded), strict=True)
    context.slots = [Slots(*(part.unflatten(0, (heads, len(part) // heads)) for part in parts)) for parts in by_layer]


@torch.no_grad()
def compact(spec: ModelSpec, chunks: Sequence[str]) -> Cartridge:
    """Where training starts: the slots of the real cache that the model attends to most when it repeats the code."""
    model = language_model(spec)
    start = prefix_of(spec).shape[-2]
    states, needs = [], []
    tokens = [model.passage(chunk) for chunk in chunks]
    for ids in _windows(tokens):
        keys, values = read_alone(spec, ids).states
        needs.append(_need(spec, ids, torch.stack([keys, values])))
        states.append(torch.stack([moved(model, keys, -start - len(ids)), values]))
    need, (keys, values) = torch.cat(needs, -1), torch.cat(states, -2)
    kept = torch.zeros(need.numel(), dtype=torch.bool, device=need.device)
    kept[need.ravel().topk(int(need.numel() / _SHRINK)).indices] = True
    kept = kept.view(need.shape)
    hashes = [line_hash(line) for own in zip(chunks, tokens, strict=True) for line in lines_of_tokens(model, *own)]
    lines = torch.tensor(hashes, dtype=torch.int32, device=need.device).expand(need.shape)
    return Cartridge(keys[kept], values[kept], torch.zeros_like(keys[kept][:, 0]), lines[kept], kept.sum(-1))


def _windows(chunks: list[list[int]]) -> list[list[int]]:
    windows: list[list[int]] = []
    for part in (ids[at : at + WINDOW] for ids in chunks for at in range(0, len(ids), WINDOW)):
        if windows and len(windows[-1]) + len(part) <= WINDOW:
            windows[-1] += part
        else:
            windows.append(part)
    return windows


def _need(spec: ModelSpec, ids: list[int], states: Tensor) -> Tensor:
    """For each layer, head and token, the most attention that it gets."""
    context = Context(language_model(spec), prefix_of(spec))
    model, start = context.model, context.position
    context.append(states, start)
    need = torch.zeros(states.shape[1:4], device=states.device)

    def observe(layer: int, weights: Tensor) -> None:
        need[layer] = need[layer].maximum(weights[0, :, :, start : start + len(ids)].amax(1).float())

    for at in range(0, len(ids), _STRIDE):
        again = [*model.tokens(prompts.REPEAT), *model.turn()[1], *ids[max(at - 8, 0) : at + _STRIDE]]
        context.read(model.table[again], observe=observe)
        context.forget(len(again))
    return need
