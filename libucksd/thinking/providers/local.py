"""The model in the daemon's own worker."""

from collections.abc import Sequence
from functools import partial

import anyio

from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.neural import calls
from libucksd.thinking.prompts import Listing
from libucksd.thinking.providers.provider import Provider, Request


class LocalProvider(Provider):
    def __init__(self, context: ModelContext) -> None:
        super().__init__(context.pair.encoder.name, None, anyio.CapacityLimiter(1))
        self._context = context

    async def answer(self, question: str, listings: Sequence[Listing], max_tokens: int, on_text: OnText) -> Completion:
        spec = self._context.pair.encoder
        task = partial(calls.answer_from_text, spec, question, listings, max_tokens)
        return await self._context.run([spec], task, on_text)

    async def _answer(self, request: Request) -> Completion:
        return await request.charged(self._generate)

    async def _generate(self, request: Request) -> Completion:
        spec = self._context.pair.encoder
        task = partial(calls.chat, spec, request.prompt, request.max_tokens)
        return await self._context.run([spec], task, request.on_text)
