"""The cache strategy: Librarians hand over what the model has already read, as key/value caches or a cartridge."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from libucksd.thinking.model_manager import ModelSession
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Handover, KvLimits, ModelSpec
from libucksd.thinking.strategy import Completion, Evidence, OnText, ThinkingStrategy

_MOST = 3  # More caches that were made apart confuse the model.
_RIVAL = 0.75  # Of the best score.


class Offer(NamedTuple):
    """Caches stay in the model's process and are named by their content. Those never chosen are never made."""

    evidence: Sequence[Evidence]
    cartridge: Path | None


class CacheStrategy(ThinkingStrategy[Offer]):
    def __init__(
        self,
        models: ModelSession,
        spec: ModelSpec,
        limits: KvLimits | None,
        cartridge_of: Callable[[str], Path | None],
        max_tokens: int,
    ) -> None:
        self._models = models
        self._spec = spec
        self._limits = limits
        self._cartridge_of = cartridge_of
        self._max_tokens = max_tokens

    async def encode(self, evidence: Sequence[Evidence]) -> Offer:
        return Offer(evidence, self._cartridge_of(evidence[0].bucket))

    async def decode(self, question: str, representations: Sequence[Offer], on_text: OnText) -> Completion:
        chosen, sure = select([item for offer in representations for item in offer.evidence])
        packed = {offer.evidence[0].bucket: offer.cartridge for offer in representations if offer.cartridge}
        cartridges = list(dict.fromkeys(packed[item.bucket] for item in chosen if item.bucket in packed))
        handover = Handover([item.whole for item in chosen if item.bucket not in packed], sure, cartridges)
        task = partial(calls.answer_from_caches, self._spec, self._limits, question, handover, self._max_tokens)
        return await self._models.run([self._spec], task, on_text)


def select(evidence: Sequence[Evidence]) -> tuple[list[Evidence], bool]:
    """The few that are worth reading, best first, and whether the ranking is sure of them."""
    ranked = sorted(evidence, key=lambda item: -item.score)
    if named := [item for item in ranked if item.named]:
        return named[:_MOST], True
    rivals = [item for item in ranked if item.score >= _RIVAL * ranked[0].score]
    return rivals[:_MOST], len(rivals) == 1
