"""Caches that were made apart are questioned apart: each gets its own copy of the question, all in one pass.

So each is read just as its passage alone would be, which joined caches never are.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import DynamicCache

from libucksd.thinking.neural.attention import Observer, Slots
from libucksd.thinking.neural.models import LanguageModel


class Held(NamedTuple):
    """A passage's cache, plain or from a cartridge."""

    layers: Sequence[Slots]
    end: int  # The position after its last token.


def held_whole(states: Tensor, lines: Sequence[int], start: int) -> Held:
    """`states` were read from position `start` on, and `lines` has a hash for each token."""
    heads, tokens = states.shape[2:4]
    bias = states.new_zeros(heads, tokens)
    hashes = torch.tensor(lines, device=states.device).expand(heads, tokens)
    return Held([Slots(keys, values, bias, hashes) for keys, values in zip(*states, strict=True)], start + tokens)


class Readers:
    """A row for each passage. All have read the same prefix, and go on to read the same tokens."""

    def __init__(self, model: LanguageModel, prefix: Tensor, passages: Sequence[Held]) -> None:
        self._model, self._slots = model, [passage.layers for passage in passages]
        self._positions = torch.tensor([[passage.end] for passage in passages], device=prefix.device)
        self._cache: Any = DynamicCache()
        for layer, (keys, values) in enumerate(zip(*prefix, strict=True)):
            self._cache.update(keys.repeat(len(passages), 1, 1, 1), values.repeat(len(passages), 1, 1, 1), layer)

    def read(self, ids: list[int], observe: Observer | None = None) -> Tensor:
        """The last hidden states: rows x tokens x width."""
        positions = self._positions + torch.arange(len(ids), device=self._positions.device)
        self._positions += len(ids)
        hidden: Tensor = self._model.network.base_model(
            inputs_embeds=self._model.table[ids].repeat(len(positions), 1, 1),
            position_ids=positions,
            cache=self._cache,
            slots=self._slots,
            observe=observe,
        ).last_hidden_state
        return hidden
