"""A question is a short read. On an AMD processor, oneDNN multiplies so few rows in a third less time than MKL."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

_TOKENS = range(4, 256)  # For fewer or more, MKL is as fast.


def speed_up_short_reads(network: Any) -> None:
    if torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        plain: list[Any] = [layer for layer in network.modules() if type(layer) is nn.Linear]  # Not the quantized.
        for layer in plain:
            if layer.weight.is_cpu and layer.weight.dtype == torch.float32:
                layer.forward = partial(_linear, layer)


def _linear(layer: nn.Linear, rows: Tensor) -> Tensor:
    if rows.shape[:-1].numel() in _TOKENS:
        return nn.functional.linear(rows.to_mkldnn(), layer.weight, layer.bias).to_dense()
    return nn.functional.linear(rows, layer.weight, layer.bias)
