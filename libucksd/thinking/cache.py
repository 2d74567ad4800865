"""The cache strategy: Librarians hand over what the model has already read, as key/value caches or a cartridge."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from libucks_client.paths import Home
from libucks_client.protocol import Check, ModelStatus
from libucksd.config import Config
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import missing_extra, require_runnable
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Handed, KvLimits, Pair
from libucksd.thinking.strategy import Evidence, ThinkingStrategy, faults

_MOST = 6  # Each costs a reading of the question.
_RIVAL = 0.1  # Of the best probability.


class Offer(NamedTuple):
    """Caches stay in the model's process and are named by their content. Those never chosen are never made."""

    evidence: Sequence[Evidence]
    cartridge: Path | None


@dataclass(frozen=True)
class CacheStrategy(ThinkingStrategy[Offer]):
    context: ModelContext
    max_tokens: int
    cartridge_file: Callable[[str], Path] | None  # For a bucket. Without it, none is used.
    limits: KvLimits | None  # Without them, no cache is kept or reused.

    @classmethod
    async def create(cls, context: ModelContext, max_tokens: int) -> Self:
        require_runnable([context.pair.encoder])
        cartridge_file = context.cartridge_file if context.config.cache.cartridges else None
        return cls(context, max_tokens, cartridge_file, context.kv_limits)

    @staticmethod
    def statuses(context: ModelContext, buckets: Iterable[str]) -> list[ModelStatus]:
        trained = [context.cartridge_file(bucket).exists() for bucket in buckets]
        cartridges = ModelStatus(f"{trained.count(True)} of {len(trained)} buckets", "cartridge", "trained")
        return [*context.manager.statuses([context.pair.encoder]), cartridges]

    @staticmethod
    def checks(config: Config, home: Home, root: Path | None) -> Iterator[Check]:
        return faults("language model", missing_extra([Pair.of(config.model).encoder]))

    async def encode(self, evidence: Sequence[Evidence]) -> Offer:
        file = self.cartridge_file(evidence[0].bucket) if self.cartridge_file else None
        return Offer(evidence, file if file and file.exists() else None)

    async def decode(self, question: str, representations: Sequence[Offer], on_text: OnText) -> Completion:
        cartridges = {item: offer.cartridge for offer in representations for item in offer.evidence}
        handed = [Handed(item.whole, cartridges[item], item.score) for item in select(list(cartridges))]
        spec = self.context.pair.encoder
        task = partial(calls.answer_from_caches, spec, self.limits, question, handed, self.max_tokens)
        return await self.context.run([spec], task, on_text)


def select(evidence: Sequence[Evidence]) -> list[Evidence]:
    """The few that are worth reading, best first: the best ranked, and those that the question names."""
    ranked = sorted(evidence, key=lambda item: -item.score)
    return [item for item in ranked if item.score >= _RIVAL * ranked[0].score or item.named][:_MOST]
