"""The model in the daemon's own worker."""

from functools import partial

import anyio

from libucksd.thinking.model_manager import ModelSession
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.providers.provider import Provider
from libucksd.thinking.strategy import Completion, OnText


class LocalProvider(Provider):
    def __init__(self, models: ModelSession, spec: ModelSpec) -> None:
        super().__init__(spec.name, None, anyio.CapacityLimiter(1))
        self._models = models
        self._spec = spec

    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        return await self._models.run([self._spec], partial(calls.chat, self._spec, prompt, max_tokens), on_text)
