"""Gives back the memory and the disk space that are no longer needed."""

import contextlib
import ctypes
import gc
import os
import time
from functools import partial

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucksd import config
from libucksd.base.model_worker import ModelWorker
from libucksd.config import Limits
from libucksd.repo.repo import Repo
from libucksd.repo.repos import Repos
from libucksd.repo.shared import Shared

Held = Repo | ModelWorker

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


def _is_over(limits: Limits) -> bool:
    return memory_mb() > (limits.memory_mb or os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 21)


class Housekeeper:
    def __init__(self, repos: Repos, shared: Shared) -> None:
        self._repos = repos
        self._shared = shared
        self._collected: float | None = None
        self._ticked = 0.0
        self._unloads = 0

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
        gone = [root for root in await anyio.to_thread.run_sync(store.roots) if not os.path.isdir(root)]
        for root in gone:
            await self._repos.unload(root)
            await anyio.to_thread.run_sync(store.forget, root)
        self._collected = time.monotonic()
        await anyio.to_thread.run_sync(store.collect, 0 if gone else self._limits().spare_mb << 20)

    def _limits(self) -> Limits:
        try:
            return config.load(self._shared.home).config.daemon
        except LibucksError:  # Every call reports it.
            return Limits()

    async def _tick(self) -> None:
        active = any(item.busy or item.used > self._ticked for item in self._held())
        self._ticked = time.monotonic()
        if not active or self._shared.tables.has_many_unsaved:
            await anyio.to_thread.run_sync(self._shared.tables.save)
        unloaded = await self._unload_unwanted(active)
        repos = self._repos.loaded.values()
        if not any(repo.busy for repo in repos):
            self._shared.pool.trim(keep=len(repos) if active else min(len(repos), 1))
        due = self._collected is None or self._ticked > self._collected + _COLLECT_SECONDS
        # Collecting reads the whole store and holds its lock, so it waits while a repo is being loaded or indexed.
        is_indexing = any(repo.writer.reconciler.progress for repo in repos)
        if (due or self._shared.store.added_bytes > _COLLECT_AFTER_BYTES) and not is_indexing:
            await self.collect()
        # What an unloaded repo leaves takes a full collection, which would stop every query for a while.
        is_thorough = not active and self._unloads != self._repos.unloads
        if is_thorough:
            self._unloads = self._repos.unloads
            self._shared.tables.clear()
        if is_thorough or unloaded or active:
            await anyio.to_thread.run_sync(partial(_release_memory, thorough=is_thorough))

    def _held(self) -> list[Held]:
        """Least recently used first."""
        models: list[ModelWorker] = [*self._shared.embedders.values(), self._shared.models]
        held: list[Held] = [*self._repos.loaded.values(), *(model for model in models if model.resident)]
        return sorted(held, key=lambda item: item.used)

    async def _unload_unwanted(self, active: bool) -> bool:
        limits, held = self._limits(), self._held()
        # The repo in use stays whatever the cap, or each query would load it again.
        newest = next((item for item in reversed(held) if isinstance(item, Repo)), None)
        crowded = active
        for item in held:
            watched = isinstance(item, Repo) and item.watching
            idle = time.monotonic() - item.used > 60 * limits.idle_minutes and not watched
            crowded = crowded and await anyio.to_thread.run_sync(_is_over, limits)
            if (idle or (crowded and item is not newest)) and not item.busy:
                if isinstance(item, Repo):
                    await self._repos.unload(item.root)
                else:
                    item.unload()
        return len(self._held()) < len(held)


def _release_memory(*, thorough: bool) -> None:
    if thorough:
        gc.collect()
    with contextlib.suppress(AttributeError):  # Only glibc holds on to freed pages, and only it has this.
        ctypes.CDLL(None).malloc_trim(0)
