"""Keeps what a model wrote in the background, so that no text is paid for twice."""

import anyio

from libucksd.config import ProviderName
from libucksd.thinking.completion import Completion
from libucksd.thinking.context import ModelContext
from libucksd.thinking.providers.completions import Completions, completion_key
from libucksd.thinking.providers.provider import Provider, Spend
from libucksd.thinking.providers.table import provider_of


class CachedProvider:
    def __init__(self, provider: Provider, completions: Completions) -> None:
        self.model = provider.model
        self._provider = provider
        self._completions = completions

    def _recall(self, prompt: str) -> str | None:
        return self._completions.get(completion_key(self.model, prompt))

    async def complete(self, prompt: str, max_tokens: int, spend: Spend = lambda _: True) -> Completion:
        """One that is recalled has cost no tokens."""
        if text := await anyio.to_thread.run_sync(self._recall, prompt):
            return Completion(text)
        completion = await self._provider.complete(prompt, max_tokens, spend=spend)
        await anyio.to_thread.run_sync(self._completions.add, {completion_key(self.model, prompt): completion.text})
        return completion


async def cached_provider(context: ModelContext, name: ProviderName) -> CachedProvider:
    return CachedProvider(await provider_of(context, name), context.completions)
