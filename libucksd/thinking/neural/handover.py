"""Answers from caches that were made apart: move the keys, recompute the seams, decode."""

from collections.abc import Sequence
from itertools import accumulate

import torch

from libucksd.thinking.completion import Completion
from libucksd.thinking.neural import answering, cartridge
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.kv_store import KvCache, KvStore, prefix_of, read_alone
from libucksd.thinking.neural.messages import Handover, KvLimits, ModelSpec
from libucksd.thinking.neural.models import language_model
from libucksd.thinking.neural.pointing import Passage

# Each passage's first tokens were read as the start of a text, and draw attention that they do not deserve.
SEAM_TOKENS = 16


@torch.inference_mode()
def answer(spec: ModelSpec, limits: KvLimits | None, question: str, handover: Handover, max_tokens: int) -> Completion:
    """Without `limits`, no cache is kept or reused."""
    model, codes = language_model(spec), handover.passages[::-1]  # The best goes last, next to the question.
    caches = [KvStore(spec, limits).fetch(code) if limits else read_alone(spec, model.passage(code)) for code in codes]
    context = stitched(spec, caches)
    cartridge.insert(context, [cartridge.load(file, model) for file in handover.cartridges])
    starts = accumulate((len(cache.ids) for cache in caches), initial=prefix_of(spec).shape[-2])
    passages = [Passage(code, cache.ids, start) for code, cache, start in zip(codes, caches, starts, strict=False)]
    return answering.from_passages(context, question, [*passages, *map(Passage, handover.packed)], max_tokens)


def stitched(spec: ModelSpec, passages: Sequence[KvCache], seam: int = SEAM_TOKENS) -> Context:
    context = Context(language_model(spec), prefix_of(spec))
    start = context.position
    for number, (ids, states) in enumerate(passages):
        redone = seam if number else 0
        if redone:
            context.read(context.model.table[ids[:redone]])
        context.append(states[..., redone:, :], start + redone)
    return context
