"""The model in the daemon's own worker."""

from functools import partial

import anyio

from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.neural import calls
from libucksd.thinking.providers.provider import Provider


class LocalProvider(Provider):
    def __init__(self, context: ModelContext) -> None:
        super().__init__(context.pair.encoder.name, None, anyio.CapacityLimiter(1))
        self._context = context

    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        spec = self._context.pair.encoder
        return await self._context.run([spec], partial(calls.chat, spec, prompt, max_tokens), on_text)
