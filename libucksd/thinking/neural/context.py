"""What a model has read so far, as a key/value cache that others' caches can be added to."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from transformers import DynamicCache

from libucksd.thinking.neural.attention import Slots
from libucksd.thinking.neural.models import LanguageModel


class Context:
    """A cache travels as one tensor: (keys, values) x layers x heads x tokens x width."""

    def __init__(self, model: LanguageModel, start: Tensor | None = None) -> None:
        self.model = model
        self.position = 0  # Of the next token.
        self.slots: Sequence[Slots] = ()
        self._cache: Any = DynamicCache()
        if start is not None:
            self.append(start, 0)

    def read(self, embeddings: Tensor, keep: int = 1, **options: Any) -> Tensor:
        """The logits after each of the last `keep` tokens."""
        positions = torch.arange(self.position, self.position + len(embeddings), device=embeddings.device)
        self.position += len(embeddings)
        network, slots = self.model.network, [self.slots] if self.slots else ()
        hidden = network.base_model(
            inputs_embeds=embeddings[None], position_ids=positions[None], cache=self._cache, slots=slots, **options
        ).last_hidden_state
        logits: Tensor = network.get_output_embeddings()(hidden[0, -keep:])
        return logits

    def append(self, states: Tensor, encoded_at: int) -> None:
        """Add tokens that were read elsewhere, from position `encoded_at` on."""
        keys = moved(self.model, states[0], self.position - encoded_at)
        for layer, (own_keys, own_values) in enumerate(zip(keys, states[1], strict=True)):
            self._cache.update(own_keys[None], own_values[None], layer)
        self.position += states.shape[-2]

    def reread(self, places: list[int], ids: list[int]) -> None:
        """Work out the cache of the tokens at `places` anew, in the light of all before them, in one pass."""
        table, seen = self.model.table, self.position
        own = torch.tensor(places, device=table.device)
        earlier = torch.arange(seen, device=table.device) < own[:, None]
        earlier[:, own] = False
        mask = torch.cat([earlier, own <= own[:, None]], 1)
        self.model.network.base_model(
            inputs_embeds=table[ids][None], position_ids=own[None], attention_mask=mask[None, None], cache=self._cache
        )
        for layer in self._cache.layers:
            for part in (layer.keys, layer.values):
                part[:, :, own] = part[:, :, seen:].clone()
        self._cache.crop(-len(places))

    def forget(self, tokens: int) -> None:
        self._cache.crop(-tokens)
        self.position -= tokens

    def last(self, tokens: int) -> Tensor:
        layers = [(layer.keys[0, :, -tokens:], layer.values[0, :, -tokens:]) for layer in self._cache.layers]
        return torch.stack([torch.stack(part) for part in zip(*layers, strict=True)])


def moved(model: LanguageModel, keys: Tensor, by: int) -> Tensor:
    """Rotary positions add up, so one more rotation gives the keys that `by` positions later would have had."""
    if not by:
        return keys
    angles = (by * model.network.base_model.rotary_emb.inv_freq.cpu().double()).repeat(2)
    cos, sin = (part.float().to(keys.device) for part in (angles.cos(), angles.sin()))
    first, second = keys.chunk(2, -1)
    rotated: Tensor = keys * cos + torch.cat([-second, first], -1) * sin
    return rotated.to(keys.dtype)
