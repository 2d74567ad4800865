"""Cuts a chunk's cache to a quarter by attention matching (arXiv 2602.16284), with no gradient steps.

The model repeats the chunk and answers questions about it. The slots that it attends to most are kept, and least
squares gives them the attention and the values of those that are dropped.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from libucksd.thinking import prompts
from libucksd.thinking.neural.cartridge import SmallCache
from libucksd.thinking.neural.context import Context, moved
from libucksd.thinking.neural.kv_store import prefix_of, read_alone
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import LanguageModel, language_model
from libucksd.thinking.neural.pointing import line_hash, lines_of_tokens
from libucksd.training.self_study import study_questions

_SHRINK = 4.15  # A little over 4, since each slot also has a bias and a line.
_WINDOW = 256  # Tokens that are fitted together. The cost is their square.
_OVERLAP = 8
_RIDGE = 0.1
_LEAST_WEIGHT, _MOST_WEIGHT = 0.3, 20


class Compacted(NamedTuple):
    cache: SmallCache
    # Squared, on a question that was not fitted to: attention's output, and its error before and after fitting.
    errors: Tensor


class _Observed(NamedTuple):
    """Attention to one window, for each head of each layer."""

    products: Tensor  # tokens x tokens: the dot products of their attention over all the queries.
    held_out: Tensor  # queries x tokens


@torch.no_grad()
def compact(spec: ModelSpec, code: str, questions: int) -> Compacted:
    """`questions` is for each window."""
    model = language_model(spec)
    ids, states = read_alone(spec, model.passage(code))
    context = Context(model, prefix_of(spec))
    start = context.position
    context.append(states, start)
    lines = lines_of_tokens(model, code, ids)
    keys, values = moved(model, states[0], -context.position).cpu(), states[1].float().cpu().flatten(0, 1)
    weights, fitted, errors = torch.zeros(values.shape[:2]), values.clone(), torch.zeros(3)
    for at in range(0, len(ids), _WINDOW):
        window = slice(at, min(at + _WINDOW, len(ids)))
        again = [*model.tokens(prompts.REPEAT), *model.turn()[1], *ids[max(at - _OVERLAP, 0) : window.stop]]
        asked = [_exchange(model, *own) for own in study_questions(lines[window], questions + 1)]
        observed = _observe(context, slice(start + at, start + window.stop), again, asked)
        kept = _most_needed(observed.products)
        for head, own in enumerate(kept):
            weights[head, window], fitted[head, window] = _fit(observed.products[head], values[head, window], own)
        errors += _errors(observed.held_out, values[:, window], kept, weights[:, window, None] * fitted[:, window])
    kept = weights.view(keys.shape[:3]) > 0
    hashes = torch.tensor([line_hash(line) for line in lines], dtype=torch.int32).expand(kept.shape)
    own_values, bias = fitted.view(keys.shape)[kept].to(keys.dtype), weights[weights > 0].log().to(keys.dtype)
    return Compacted(
        SmallCache(keys[kept], own_values, bias, hashes[kept], kept.sum(-1), torch.tensor(len(ids))), errors
    )


def _exchange(model: LanguageModel, question: str, answer: str) -> list[int]:
    return model.asked(question) + model.tokens(f"{prompts.BEFORE_THE_ANSWER}{answer}`.\n")


def _observe(context: Context, window: slice, again: list[int], asked: list[list[int]]) -> _Observed:
    """The first of `asked` is held out."""

    def attention(ids: list[int]) -> Tensor:
        layers: list[Tensor] = []

        def observe(_layer: int, _row: int, weights: Tensor) -> None:
            # A view would hold all of it in memory.
            layers.append(weights[..., window].flatten(1, 2).to("cpu", copy=True))

        context.read(context.model.table[ids], observe=observe)
        context.forget(len(ids))
        return torch.cat(layers)

    repeating, answering = attention(again), attention([token for ids in asked[1:] for token in ids])
    return _Observed((repeating.mT @ repeating).baddbmm_(answering.mT, answering), attention(asked[0]))


def _most_needed(products: Tensor) -> Tensor:
    """The heads share one allowance, since most of them hardly look at the code."""
    need = products.diagonal(dim1=1, dim2=2)
    kept = torch.zeros(need.numel(), dtype=torch.bool)
    kept[need.ravel().topk(max(int(need.numel() / _SHRINK), 1)).indices] = True
    return kept.view(need.shape)


def _fit(products: Tensor, values: Tensor, kept: Tensor) -> tuple[Tensor, Tensor]:
    """For one head, what each slot's attention is multiplied by, and its new value."""
    weights, fitted = torch.zeros(len(kept)), values.clone()
    if kept.any():
        among = products[kept][:, kept]
        own = among.diagonal()
        among = among + torch.diag(_RIDGE * own + 1e-3 * own.mean() + 1e-9)
        # How the attention to each dropped slot follows from that to the kept ones.
        mixes = torch.linalg.solve(among, products[kept][:, ~kept])
        weights[kept] = (1 + mixes.sum(1)).clamp(_LEAST_WEIGHT, _MOST_WEIGHT)
        fitted[kept] = (values[kept] + mixes @ values[~kept]) / weights[kept, None]
    return weights, fitted


def _errors(attention: Tensor, values: Tensor, kept: Tensor, weighted: Tensor) -> Tensor:
    missing = [values, values * ~kept[..., None], values - weighted]
    return torch.stack([(attention @ own).square().sum() for own in missing])
