"""The latent strategy: Librarians hand over hidden states, and a trained receiver writes the answer."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.paths import Home
from libucks_client.protocol import Check, ModelStatus
from libucksd.config import Config
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import missing_extra, require_runnable
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Channels, Encoded, LatentHandover, Pair
from libucksd.thinking.strategy import Evidence, ThinkingStrategy, faults, listings_of
from libucksd.thinking.weights import TrainedWeights, find_weights, weights_folder


class Latents(NamedTuple):
    evidence: Sequence[Evidence]
    encoded: list[Encoded]


@dataclass(frozen=True)
class LatentStrategy(ThinkingStrategy[Latents]):
    context: ModelContext
    max_tokens: int
    weights: TrainedWeights
    channels: Channels

    @classmethod
    async def create(cls, context: ModelContext, max_tokens: int) -> Self:
        require_runnable(context.pair)
        model = context.config.model
        return cls(
            context, max_tokens, find_weights(context.weights_folder, model), Channels(model.hybrid, latent=True)
        )

    @staticmethod
    def statuses(context: ModelContext, buckets: Iterable[str]) -> list[ModelStatus]:
        try:
            weights = find_weights(context.weights_folder, context.config.model)
            trained = ModelStatus(as_unicode(weights.folder), "adapter", "trained")
        except LibucksError as error:
            trained = ModelStatus("none", "adapter", "unavailable", str(error))
        return [*context.manager.statuses(context.pair), trained]

    @staticmethod
    def checks(config: Config, home: Home, root: Path | None) -> Iterator[Check]:
        yield from faults("language model", missing_extra(Pair.of(config.model)))
        if root:
            try:
                yield Check("weights", "ok", as_unicode(find_weights(weights_folder(home, root), config.model).folder))
            except LibucksError as error:
                yield from faults("weights", str(error))

    async def encode(self, evidence: Sequence[Evidence]) -> Latents:
        encoder = self.context.pair.encoder
        task = partial(calls.encode, encoder, [item.quoted for item in evidence], self.channels.latent)
        return Latents(evidence, await self.context.run([encoder], task))

    async def decode(self, question: str, representations: Sequence[Latents], on_text: OnText) -> Completion:
        listings = listings_of(item for own in representations for item in own.evidence)
        pair, handover = self.context.pair, LatentHandover([own.encoded for own in representations], listings)
        # One call selects this repo's weights and generates, so no other repo's can come between.
        task = partial(calls.receive, pair, self.weights, question, handover, self.channels, self.max_tokens)
        return await self.context.run(pair, task, on_text)
