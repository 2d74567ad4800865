"""Model-written titles and prose for a repo's buckets, within the tokens that the user has allowed."""

import math
import re
import time
from collections.abc import Callable

import anyio

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd.buckets.registry import Registry
from libucksd.thinking import prompts
from libucksd.thinking.fact_check import MARK, FactCheck
from libucksd.thinking.providers.cached import CachedProvider
from libucksd.thinking.providers.provider import AllowanceSpentError, Spend

_MAX_TOKENS = 120
_AT_ONCE = 4
_RETRY_SECONDS = 60
_SPENT = "summaries are paused: their tokens are spent; allow more with `libucks init --summaries`"


class Summaries:
    def __init__(self, spend: Spend) -> None:
        self.problem = ""
        self.progress: Progress | None = None
        self._spend = spend
        self._turn = anyio.Lock()
        self._retry_at = math.inf

    @property
    def may_retry(self) -> bool:
        return time.monotonic() > self._retry_at

    def pause(self, cause: LibucksError) -> None:
        self.problem, self._retry_at = f"summaries are paused: {cause}", time.monotonic() + _RETRY_SECONDS

    def resume(self) -> None:
        """The user has acted, so the cause of a pause may be gone."""
        self._retry_at = math.inf

    async def update(self, current: Callable[[], Registry], provider: CachedProvider) -> bool:
        """Whether any bucket got a summary. The prompt holds no bodies, so an edit to one costs nothing."""
        async with self._turn:
            if time.monotonic() < self._retry_at < math.inf:
                return False
            registry, self._retry_at = current(), math.inf
            problem = ""  # The last one stands until this try has ended.
            due = await anyio.to_thread.run_sync(_unsummarized, registry)
            queue = list(due)

            async def work() -> None:
                nonlocal problem
                while queue and current() is registry:
                    self.progress = Progress("Writing summaries", len(due) - len(queue), len(due))
                    try:
                        await self._summarize(registry, queue.pop(), provider)
                    except AllowanceSpentError:
                        problem = _SPENT
                    except LibucksError as error:
                        self.pause(error)
                        problem = self.problem
                        queue.clear()  # The calls under way are paid for, so they may finish.

            try:
                async with anyio.create_task_group() as tasks:
                    for _ in range(_AT_ONCE):
                        tasks.start_soon(work)
            finally:
                self.progress = None
            self.problem = problem
            return any(registry.bucket(number).summarized for number in due)

    async def _summarize(self, registry: Registry, number: int, provider: CachedProvider) -> None:
        bucket = registry.bucket(number)
        completion = await provider.complete(prompts.summary(bucket.prose), _MAX_TOKENS, self._spend)
        text = await anyio.to_thread.run_sync(FactCheck(registry.index).marked, completion.text.strip())
        title, _, prose = text.partition("\n")
        label = re.sub(r"(?i)^\W*(?:title|topic)\W+", "", title).strip(" #*\"'.")
        if not prose.strip() or len(label) > 100 or MARK in label:  # It did not give a usable title.
            label, prose = bucket.label, f"{title}\n{prose}"
        registry.keep_summary(number, label, prose.strip("-\n "))


def _unsummarized(registry: Registry) -> list[int]:
    """The largest last, which is where the queue is taken from."""
    due = [number for number in registry.members if not registry.bucket(number).summarized]
    return sorted(due, key=lambda number: registry.bucket(number).tokens)
