"""The models' attention. It can also attend to caches that are held elsewhere, and tell which keys were needed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "libucks"
_FEW_QUERIES = 8  # On a CPU the fused kernel is slow for so few.

# Given a layer, a row of the batch, and its weights: key heads x their query heads x queries x keys, slots last.
Observer = Callable[[int, int, Tensor], None]


class Slots(NamedTuple):
    """One layer of a passage's cache. A head that needs fewer slots than another has a bias of -inf on the rest."""

    keys: Tensor  # heads x slots x width
    values: Tensor
    bias: Tensor  # heads x slots
    lines: Tensor


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None,
    scaling: float,
    slots: Sequence[Sequence[Slots]] = (),  # For each row, by layer.
    observe: Observer | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    batch, _, length, width = query.shape
    if not slots and not observe and (length > _FEW_QUERIES or not query.is_cpu):
        return sdpa_attention_forward(module, query, key, value, mask, scaling=scaling, **options)
    heads, seen = key.shape[1:3]
    # Qwen2 loses accuracy if its scores are rounded to bfloat16. The fused kernel keeps them in float32 too.
    grouped = query.reshape(batch, heads, -1, width).float() * scaling
    if mask is None:
        mask = torch.ones(length, seen, dtype=torch.bool, device=query.device).tril(seen - length)[None, None]
    scores = (grouped @ key.float().mT).view(batch, heads, -1, length, seen).masked_fill(~mask[:, :, None], -torch.inf)
    outputs = []
    for row, own_scores in enumerate(scores.flatten(2, 3)):
        if slots:
            own = slots[row][module.layer_idx]
            of_slots = grouped[row] @ own.keys.float().mT + own.bias[:, None]
            weights = torch.cat([own_scores, of_slots], -1).softmax(-1)
            outputs.append(weights[..., :seen] @ value[row].float() + weights[..., seen:] @ own.values.float())
        else:
            weights = own_scores.softmax(-1)
            outputs.append(weights @ value[row].float())
        if observe:
            observe(module.layer_idx, row, weights.unflatten(1, (-1, length)))
    return torch.stack(outputs).view(batch, -1, length, width).transpose(1, 2).to(query.dtype), None


AttentionInterface.register(NAME, _attend)
AttentionMaskInterface.register(NAME, sdpa_mask)
