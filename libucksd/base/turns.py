"""Runs work in threads one at a time, but lets none hold up the next for long.

Ranking holds the GIL, so quick questions are done sooner in a queue than side by side. A slow one loses its turn and
goes on beside them.
"""

import asyncio
from collections.abc import Callable
from typing import TypeVar

import anyio

T = TypeVar("T")

_TURN_SECONDS = 0.05


class Turns:
    def __init__(self) -> None:
        self._turn = anyio.Semaphore(1, fast_acquire=True)
        # Slow ones must not use up the threads that other calls need.
        self._threads = anyio.CapacityLimiter(64)

    async def run(self, work: Callable[[], T]) -> T:
        await self._turn.acquire()
        is_held = True

        def give_way() -> None:
            nonlocal is_held
            if is_held:
                is_held = False
                self._turn.release()

        timer = asyncio.get_running_loop().call_later(_TURN_SECONDS, give_way)
        try:
            return await anyio.to_thread.run_sync(work, limiter=self._threads)
        finally:
            timer.cancel()
            give_way()
