"""Runs work in threads one at a time, but lets none hold up the next for long.

Ranking holds the GIL, so quick questions are done sooner in a queue than side by side. A slow one loses its turn, goes
on beside them, and gives way to them as background work does.
"""

import asyncio
import heapq
import itertools
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import anyio

from libucksd.base.priority import begin_turn, no_turn_wanted, this_thread

T = TypeVar("T")

_TURN_SECONDS = 0.05


class Turns:
    def __init__(self) -> None:
        self._is_taken = False
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []  # A heap.
        self._tickets = itertools.count()
        # Slow ones must not use up the threads that other calls need.
        self._threads = anyio.CapacityLimiter(64)

    async def run(self, work: Callable[[], T], since: float, *, abandon_on_cancel: bool = False) -> T:
        """A question takes several turns. `since` is when it arrived, which keeps its place in the queue."""
        await self._take(since)
        begin_turn()
        loop, is_held = asyncio.get_running_loop(), True

        def end_turn() -> None:
            nonlocal is_held
            if is_held:
                is_held = False
                self._pass_on()

        def end_turn_from_thread() -> None:
            loop.call_soon_threadsafe(end_turn)

        timer = loop.call_later(_TURN_SECONDS, end_turn)
        try:
            task = partial(_with_allowance, work, end_turn_from_thread)
            return await anyio.to_thread.run_sync(task, limiter=self._threads, abandon_on_cancel=abandon_on_cancel)
        finally:
            timer.cancel()
            end_turn()

    async def _take(self, since: float) -> None:
        if not self._is_taken:
            self._is_taken = True
            return
        given = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (since, next(self._tickets), given))
        try:
            await given
        except asyncio.CancelledError:
            if not given.cancelled():
                self._pass_on()
            raise

    def _pass_on(self) -> None:
        while self._waiting:
            if not (given := heapq.heappop(self._waiting)[2]).cancelled():
                given.set_result(None)
                return
        self._is_taken = False
        no_turn_wanted.set()

    async def run_beside(self, work: Callable[[], T]) -> T:
        """For a question's work that mostly waits."""
        return await anyio.to_thread.run_sync(_with_allowance, work, None, limiter=self._threads)


def _with_allowance(work: Callable[[], T], end_turn: Callable[[], None] | None) -> T:
    this_thread.pauses_after, this_thread.end_turn = time.thread_time() + _TURN_SECONDS, end_turn
    try:
        return work()
    finally:
        this_thread.pauses_after, this_thread.end_turn = 0, None
