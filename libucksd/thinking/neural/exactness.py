"""Checks that a model's caches can be moved. Some architectures rotate their keys otherwise, or not in every layer."""

import math
from functools import cache

import torch
from torch import Tensor

from libucks_client.errors import LibucksError
from libucksd.thinking.neural.apart import Readers, held_whole
from libucksd.thinking.neural.context import Context, moved
from libucksd.thinking.neural.models import LanguageModel

_PASSAGE = 'def load_invoice(settings):\n    limit = settings["MAX_ROWS"]\n    return fetch(limit)'
_QUESTION = "Which settings key does load_invoice read?"
_DISTANCE = 300
_MOST_ERROR = 0.15  # Well above what bfloat16 and quantization cause.


def require_movable_caches(model: LanguageModel) -> None:
    if not _is_exact(model):
        raise LibucksError(f"{model.name} reads a moved cache otherwise than the text; use the text strategy with it")


@cache
def _is_exact(model: LanguageModel) -> bool:
    try:
        return cache_error(model) <= _MOST_ERROR
    except (AttributeError, TypeError, ValueError, IndexError):  # Its caches do not even have the usual form.
        return False


@torch.no_grad()
def cache_error(model: LanguageModel) -> float:
    """The largest relative error, in the logits after a cache, moved or read apart, or in one layer's keys."""
    ids, asked = model.passage(_PASSAGE), model.tokens(_QUESTION)
    here, there, joined = Context(model), Context(model), Context(model)
    there.position = joined.position = _DISTANCE
    here.read(model.table[ids])
    there.read(model.table[ids])
    states = here.last(len(ids))
    if states.shape[-1] != 2 * len(model.network.base_model.rotary_emb.inv_freq):
        return math.inf  # Only a part of each key is rotated.
    joined.append(states, 0)
    cached = joined.read(model.table[asked], keep=len(asked))
    held = held_whole(states[..., 1:, :], [0] * (len(ids) - 1), 1)
    apart = model.network.get_output_embeddings()(Readers(model, states[..., :1, :], [held, held]).read(asked)[1])
    plain = model.network(inputs_embeds=model.table[ids + asked][None], use_cache=False).logits[0, -len(asked) :]
    # One layer that is wrong may hardly show in the logits of so short a text.
    layers = zip(moved(model, states[0], _DISTANCE), there.last(len(ids))[0], strict=True)
    errors = [_error(cached, plain), _error(apart, plain), *(_error(*keys) for keys in layers)]
    return float(torch.stack(errors).max())


def _error(found: Tensor, wanted: Tensor) -> Tensor:
    error: Tensor = (found.float() - wanted.float()).norm() / wanted.float().norm()
    return error
