"""The latent strategy: Librarians hand over hidden states, and a trained receiver writes the answer."""

from collections.abc import Sequence
from functools import partial

from libucksd.thinking.model_manager import ModelSession
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Channels, Encoded, Pair
from libucksd.thinking.strategy import Completion, Evidence, OnText, ThinkingStrategy
from libucksd.thinking.weights import TrainedWeights


class LatentStrategy(ThinkingStrategy[list[Encoded]]):
    def __init__(
        self, models: ModelSession, pair: Pair, weights: TrainedWeights, channels: Channels, max_tokens: int
    ) -> None:
        self._models = models
        self._pair = pair
        self._weights = weights
        self._channels = channels
        self._max_tokens = max_tokens

    async def encode(self, evidence: Sequence[Evidence]) -> list[Encoded]:
        texts = [item.quoted for item in evidence]
        task = partial(calls.encode, self._pair.encoder, texts, self._channels.latent)
        return await self._models.run([self._pair.encoder], task)

    async def decode(self, question: str, representations: Sequence[list[Encoded]], on_text: OnText) -> Completion:
        # One call selects this repo's weights and generates, so no other repo's can come between.
        inputs = (question, list(representations), self._channels, self._max_tokens)
        return await self._models.run(self._pair, partial(calls.receive, self._pair, self._weights, *inputs), on_text)
