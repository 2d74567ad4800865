"""Answers from caches that were made apart: move the keys, recompute the seams, decode."""

from collections.abc import Sequence
from itertools import accumulate

import torch

from libucksd.thinking.completion import Completion
from libucksd.thinking.neural import answering, cartridge
from libucksd.thinking.neural.cartridge import SmallCache
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.kv_store import KvCache, KvStore, prefix_of, read_alone
from libucksd.thinking.neural.messages import Handed, KvLimits, ModelSpec
from libucksd.thinking.neural.models import language_model
from libucksd.thinking.neural.pointing import Passage

# Each passage's first tokens were read as the start of a text, and draw attention that they do not deserve.
SEAM_TOKENS = 16


@torch.inference_mode()
def answer(
    spec: ModelSpec, limits: KvLimits | None, question: str, handed: Sequence[Handed], max_tokens: int
) -> Completion:
    """`handed` has the best first. Without `limits`, no cache is kept or reused."""
    model, handed = language_model(spec), handed[::-1]  # The best goes last, next to the question.
    small: dict[str, SmallCache] = {}
    for file in dict.fromkeys(own.cartridge for own in handed if own.cartridge):
        small |= cartridge.load(file, model, [own.code for own in handed if own.cartridge == file])
    codes = [own.code for own in handed if own.code not in small]
    caches = [KvStore(spec, limits).fetch(code) if limits else read_alone(spec, model.passage(code)) for code in codes]
    context = stitched(spec, caches)
    # Chunks in one cartridge of version 1 share a cache.
    distinct = {id(small[own.code]): small[own.code] for own in handed if own.code in small}
    cartridge.insert(context, list(distinct.values()))
    starts = accumulate((len(cache.ids) for cache in caches), initial=prefix_of(spec).shape[-2])
    passages = [Passage(code, cache.ids, start) for code, cache, start in zip(codes, caches, starts, strict=False)]
    return answering.from_passages(spec, context, question, [*passages, *map(Passage, small)], max_tokens)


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
