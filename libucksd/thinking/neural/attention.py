"""The models' attention. It can also attend to cartridges, and tell which keys were needed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from transformers import AttentionInterface, AttentionMaskInterface
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

NAME = "libucks"
_FEW_QUERIES = 8  # On a CPU the fused kernel is slow for so few.


class Slots(NamedTuple):
    """One layer of a cartridge. A head that needs fewer slots than another has a bias of -inf on the rest."""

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
    slots: Sequence[Slots] = (),
    observe: Callable[[int, Tensor], None] | None = None,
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
    scores, value = scores.flatten(2, 3), value.float()
    if slots:
        own = slots[module.layer_idx]
        scores = torch.cat([scores, grouped @ own.keys.float().mT + own.bias[:, None].float()], -1)
        value = torch.cat([value, own.values.float().expand(batch, -1, -1, -1)], -2)
    weights = scores.softmax(-1)
    if observe:
        observe(module.layer_idx, weights)
    return (weights @ value).view(batch, -1, length, width).transpose(1, 2).to(query.dtype), None


AttentionInterface.register(NAME, _attend)
AttentionMaskInterface.register(NAME, sdpa_mask)
