"""What every provider promises: a deadline, a bound on concurrency, and failures of one line."""

from abc import ABC, abstractmethod
from typing import Any

import anyio

from libucks_client.errors import LibucksError
from libucksd.thinking.completion import Completion, OnText
from libucksd.thinking.context import ModelContext
from libucksd.thinking.prompts import SYSTEM


class EmptyReplyError(LibucksError):
    def __init__(self, model: str, tokens: int) -> None:
        super().__init__(f"{model} gave an empty reply")
        self.tokens = tokens  # What the server says that it has charged.


class Provider(ABC):
    def __init__(self, model: str, timeout_s: float | None, limiter: anyio.CapacityLimiter) -> None:
        self.model = model
        self._timeout_s = timeout_s
        self._limiter = limiter

    async def complete(self, prompt: str, max_tokens: int, on_text: OnText = lambda _: None) -> Completion:
        async with self._limiter:
            with anyio.move_on_after(self._timeout_s) as deadline:
                completion = await self._generate(prompt, max_tokens, on_text)
        if deadline.cancelled_caught:
            raise LibucksError(f"{self.model} did not answer within {self._timeout_s:g} s")
        if not completion.text.strip():
            raise EmptyReplyError(self.model, completion.tokens)
        # A server that does not count is charged by length, so that a cap on tokens still holds.
        return completion._replace(tokens=completion.tokens or (len(prompt) + len(completion.text)) // 3)

    @abstractmethod
    async def _generate(self, prompt: str, max_tokens: int, on_text: OnText) -> Completion:
        """Never from a shortened prompt: one that does not fit is an error."""


class RemoteProvider(Provider):
    """All calls to servers share one limit on how many run at once."""

    def __init__(self, model: str, context: ModelContext) -> None:
        context.remote_calls.total_tokens = context.config.text.concurrency
        super().__init__(model, context.config.text.timeout_s, context.remote_calls)


def chat_messages(prompt: str) -> list[Any]:
    return [{"role": "system", "content": SYSTEM}, {"role": "user", "content": prompt}]
