"""Answers from caches that were made apart: select, move the keys, recompute the seams, decode."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from libucksd.thinking import prompts
from libucksd.thinking.completion import Completion
from libucksd.thinking.neural import cartridge
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.generation import generate
from libucksd.thinking.neural.kv_store import KvCache, KvStore, prefix_of, read_alone
from libucksd.thinking.neural.messages import Handover, KvLimits, ModelSpec
from libucksd.thinking.neural.models import language_model

# Each passage's first tokens were read as the start of a text, and draw attention that they do not deserve.
SEAM_TOKENS = 16
_KEPT_WHEN_UNSURE = 2


@torch.inference_mode()
def answer(spec: ModelSpec, limits: KvLimits | None, question: str, handover: Handover, max_tokens: int) -> Completion:
    """Without `limits`, no cache is kept or reused."""
    model = language_model(spec)
    asked = model.tokens(prompts.asking(question))
    passages = [
        KvStore(spec, limits).fetch(text) if limits else read_alone(spec, model.passage(text))
        for text in handover.passages
    ]
    if not handover.sure and len(passages) > _KEPT_WHEN_UNSURE:
        # The ranking's favourite stays. The others compete on how well they predict the question.
        others = sorted(passages[1:], key=lambda passage: _surprise(spec, passage, asked))
        passages = [passages[0], *others[: _KEPT_WHEN_UNSURE - 1]]
    context = stitched(spec, passages[::-1])  # The best goes last, next to the question.
    cartridge.insert(context, [cartridge.load(file, model) for file in handover.cartridges])
    quotable = [token for passage in passages for token in passage.ids] + asked
    return generate(context, model.table[asked + model.turn()[1]], max_tokens, quotable=quotable)


def stitched(spec: ModelSpec, passages: Sequence[KvCache], seam: int = SEAM_TOKENS) -> Context:
    context = Context(language_model(spec), prefix_of(spec))
    start = context.position
    for number, (ids, states) in enumerate(passages):
        redone = seam if number else 0
        if redone:
            context.read(context.model.table[ids[:redone]])
        context.append(states[..., redone:, :], start + redone)
    return context


def _surprise(spec: ModelSpec, passage: KvCache, asked: list[int]) -> float:
    context = stitched(spec, [passage])
    logits = context.read(context.model.table[asked[:-1]], keep=len(asked) - 1)
    return functional.cross_entropy(logits.float(), torch.tensor(asked[1:], device=logits.device)).item()
