"""Gives back the memory and the disk space that are no longer needed."""

import contextlib
import ctypes
import gc
import os
import time

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucksd import config
from libucksd.config import Limits
from libucksd.memory.embedder import Embedder
from libucksd.repo import Repo
from libucksd.repos import Repos
from libucksd.shared import Shared

_TICK_SECONDS = 5
_COLLECT_SECONDS = 3600
_COLLECT_AFTER_BYTES = 32 << 20


def memory_mb() -> int:
    """Resident memory of the daemon and its workers."""
    import psutil

    total, daemon = 0, psutil.Process()
    for process in (daemon, *daemon.children()):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total >> 20


class Housekeeper:
    def __init__(self, repos: Repos, shared: Shared) -> None:
        self._repos = repos
        self._shared = shared
        self._collected: float | None = None
        self._last_use = 0.0
        self._untrimmed = False

    async def run(self) -> None:
        while True:
            await anyio.sleep(min(_TICK_SECONDS, 30 * self._limits().idle_minutes + 0.1))
            try:
                await self._tick()
            except Exception:
                logger.exception("housekeeping failed")

    async def collect(self) -> None:
        """Drop repos whose folders are gone, then content that no repo uses."""
        store = self._shared.store
        for root in await anyio.to_thread.run_sync(store.roots):
            if not os.path.isdir(root):
                await self._repos.unload(root)
                await anyio.to_thread.run_sync(store.forget, root)
        self._collected = time.monotonic()
        await anyio.to_thread.run_sync(store.collect, self._limits().spare_mb << 20)

    def _limits(self) -> Limits:
        try:
            return config.load(self._shared.home).config.daemon
        except LibucksError:  # Every call reports it.
            return Limits()

    async def _tick(self) -> None:
        limits, now, shared = self._limits(), time.monotonic(), self._shared
        held: list[Repo | Embedder] = [*self._repos.loaded.values()]
        held += [embedder for embedder in shared.embedders.values() if embedder.resident]
        held.sort(key=lambda item: item.used)
        last_use = held[-1].used if held else 0.0
        active = last_use > self._last_use or any(item.busy for item in held)
        self._last_use = last_use
        # The repo in use stays whatever the cap, or each query would load it again.
        newest = next((item for item in reversed(held) if isinstance(item, Repo)), None)
        for item in held:
            watched = isinstance(item, Repo) and item.watching
            idle = now - item.used > 60 * limits.idle_minutes and not watched
            crowded = active and item is not newest and await anyio.to_thread.run_sync(memory_mb) > limits.memory_mb
            if (idle or crowded) and not item.busy:
                await self._unload(item)
        del held, newest
        if not any(repo.busy for repo in self._repos.loaded.values()):
            shared.pool.trim(keep=len(self._repos.loaded) if active else min(len(self._repos.loaded), 1))
        grown = shared.store.added_bytes
        if self._collected is None or grown > _COLLECT_AFTER_BYTES or now > self._collected + _COLLECT_SECONDS:
            await self.collect()
        if self._untrimmed or active:
            _release_memory(thorough=self._untrimmed)
            self._untrimmed = False

    async def _unload(self, item: Repo | Embedder) -> None:
        if isinstance(item, Repo):
            await self._repos.unload(item.root)
        else:
            item.unload()
        self._untrimmed = True


def _release_memory(*, thorough: bool) -> None:
    if thorough:
        gc.collect()
    with contextlib.suppress(AttributeError):  # Only glibc holds on to freed pages, and only it has this.
        ctypes.CDLL(None).malloc_trim(0)
