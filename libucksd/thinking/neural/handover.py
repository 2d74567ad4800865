"""Answers from caches that were made apart. They are questioned apart for lines, and joined for sentences."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import torch

from libucksd.base.question_parts import sides_of
from libucksd.thinking.completion import Completion
from libucksd.thinking.neural import answering, cartridge
from libucksd.thinking.neural.apart import Held, held_whole
from libucksd.thinking.neural.cartridge import SmallCache
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.heads import fetched_shares
from libucksd.thinking.neural.kv_store import KvCache, KvStore, prefix_of, read_alone
from libucksd.thinking.neural.messages import Handed, KvLimits, ModelSpec
from libucksd.thinking.neural.models import language_model
from libucksd.thinking.neural.pointing import attention_apart, hashes_of_tokens

# Each passage's first tokens were read as the start of a text, and draw attention that they do not deserve.
SEAM_TOKENS = 16
_MOST_JOINED = 3  # More confuse the model.
# A passage's lines count by these powers of how likely it makes the question, and of the ranker's probability.
_LIKELIHOOD_POWER, _RANK_POWER = 0.1, 0.5


class _Cached(NamedTuple):
    code: str
    score: float
    cache: KvCache | SmallCache


@torch.inference_mode()
def answer(
    spec: ModelSpec, limits: KvLimits | None, question: str, handed: Sequence[Handed], max_tokens: int
) -> Completion:
    """`handed` has the best first. Without `limits`, no cache is kept or reused."""
    passages = _cached(spec, limits, handed)
    held = [_held(spec, passage) for passage in passages]
    shares = [_line_shares(spec, side, passages, held) for side in sides_of(question)]
    codes = [passage.code for passage in passages]
    context = partial(_joined, spec, passages)
    return answering.from_shares(language_model(spec), question, shares, codes, context, max_tokens)


def _cached(spec: ModelSpec, limits: KvLimits | None, handed: Sequence[Handed]) -> list[_Cached]:
    model, caches = language_model(spec), dict[str, KvCache | SmallCache]()
    for file in dict.fromkeys(own.cartridge for own in handed if own.cartridge):
        caches |= cartridge.load(file, model, [own.code for own in handed if own.cartridge == file])
    for code in (own.code for own in handed if own.code not in caches):
        caches[code] = KvStore(spec, limits).fetch(code) if limits else read_alone(spec, model.passage(code))
    return [_Cached(own.code, own.score, caches[own.code]) for own in handed]


def _held(spec: ModelSpec, passage: _Cached) -> Held:
    model, start, cache = language_model(spec), prefix_of(spec).shape[-2], passage.cache
    if isinstance(cache, SmallCache):
        return cartridge.held(model, [cache], start)
    return held_whole(cache.states, hashes_of_tokens(model, passage.code, cache.ids), start)


def _line_shares(spec: ModelSpec, question: str, passages: Sequence[_Cached], held: Sequence[Held]) -> dict[str, float]:
    """Attention shows the line within a passage. Which passage it is shows in how well each predicts the question."""
    codes, shares = [passage.code for passage in passages], defaultdict[str, float](float)
    attentions, likelihoods = attention_apart(language_model(spec), prefix_of(spec), question, codes, held)
    weights = (_LIKELIHOOD_POWER * likelihoods).softmax(0).tolist()
    for passage, attention, weight in zip(passages, attentions, weights, strict=True):
        for line, share in fetched_shares(spec, attention).items():
            shares[line] += share * weight * passage.score**_RANK_POWER
    return shares


def _joined(spec: ModelSpec, passages: Sequence[_Cached], quoted: Sequence[str]) -> Context:
    """The passages that were quoted, and then the best. The first of them goes last, next to the question."""
    chosen = sorted(passages, key=lambda passage: not any(line in passage.code for line in quoted))[:_MOST_JOINED]
    # Chunks in one cartridge of version 1 share a cache.
    caches = {id(passage.cache): passage.cache for passage in reversed(chosen)}.values()
    context = stitched(spec, [cache for cache in caches if isinstance(cache, KvCache)])
    if small := [cache for cache in caches if isinstance(cache, SmallCache)]:
        context.slots, context.position = cartridge.held(context.model, small, context.position)
    return context


def stitched(spec: ModelSpec, passages: Sequence[KvCache], seam: int = SEAM_TOKENS) -> Context:
    context = Context(language_model(spec), prefix_of(spec))
    start, places, seams = context.position, list[int](), list[int]()
    for number, (ids, states) in enumerate(passages):
        if number:
            places += range(context.position, context.position + len(ids[:seam]))
            seams += ids[:seam]
        context.append(states, start)
    if seams:
        context.reread(places, seams)
    return context
