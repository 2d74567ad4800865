"""What every provider promises: a deadline, a bound on concurrency and cost, and failures of one line."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

import anyio

from libucks_client.errors import LibucksError
from libucksd.thinking import prompts
from libucksd.thinking.completion import Completion, OnText

# Takes tokens from an allowance if it has so many, and gives back a negative number of them.
Spend = Callable[[int], bool]
_OVERHEAD_TOKENS = 60  # The system prompt and the chat template.


class EmptyReplyError(LibucksError):
    pass


class AllowanceSpentError(LibucksError):
    pass


class Request(NamedTuple):
    prompt: str
    max_tokens: int
    on_text: OnText
    spend: Spend

    async def charged(self, send: Callable[["Request"], Awaitable[Completion]]) -> Completion:
        """The most that it can cost is set aside first, so that neither concurrency nor a crash can pass a cap."""
        most, spent = len(self.prompt) // 2 + _OVERHEAD_TOKENS + self.max_tokens, 0
        if not self.spend(most):
            raise AllowanceSpentError("the tokens are spent")
        try:
            completion = await send(self)
            # A server that does not count is charged by length.
            spent = completion.tokens or ((len(self.prompt) + len(completion.text)) // 3 if completion.text else 0)
            return completion
        finally:
            self.spend(spent - most)


class Provider(ABC):
    def __init__(self, model: str, timeout_s: float | None, limiter: anyio.CapacityLimiter) -> None:
        self.model = model
        self._timeout_s = timeout_s
        self._limiter = limiter

    async def complete(
        self, prompt: str, max_tokens: int, on_text: OnText = lambda _: None, spend: Spend = lambda _: True
    ) -> Completion:
        async with self._limiter:
            with anyio.move_on_after(self._timeout_s) as deadline:
                completion = await self._answer(Request(prompt, max_tokens, on_text, spend))
        if deadline.cancelled_caught:
            raise LibucksError(f"{self.model} did not answer within {self._timeout_s:g} s")
        if not completion.text.strip():
            raise EmptyReplyError(f"{self.model} gave an empty reply")
        return completion

    async def answer(
        self, question: str, listings: Sequence[prompts.Listing], max_tokens: int, on_text: OnText
    ) -> Completion:
        return await self.complete(prompts.answer(question, prompts.listed(listings)), max_tokens, on_text)

    @abstractmethod
    async def _answer(self, request: Request) -> Completion:
        """Never from a shortened prompt: one that does not fit is an error."""
