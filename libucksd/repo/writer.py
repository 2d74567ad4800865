"""Runs a repo's reconciler for all who need it, and publishes the result."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucksd.base.notifier import Notifier
from libucksd.buckets.registry import Registry
from libucksd.config import Config
from libucksd.repo.reconcile import Reconciler

# A long job publishes this often, which bounds how long any one publication takes.
_STEP_SECONDS = 12


@dataclass
class _Step:
    wanted: anyio.Event = field(default_factory=anyio.Event)
    done: anyio.Event = field(default_factory=anyio.Event)
    error: Exception | None = None


class Writer:
    def __init__(self, reconciler: Reconciler, config: Callable[[], Config]) -> None:
        self.reconciler = reconciler
        self.registry = Registry()
        self.published = Notifier()
        self.busy = False
        self._config = config
        self._next = _Step()
        self._deadlines: list[float] = []
        self._closed = False

    def hint(self) -> None:
        self._next.wanted.set()

    async def current(self, patience_s: float | None = None) -> Registry:
        """A registry that has every edit finished before this call, or else counts it as pending."""
        deadline = math.inf if patience_s is None else time.monotonic() + patience_s
        self._deadlines.append(deadline)
        try:
            while True:
                # A step under way may have looked before the edit, so wait for one that has yet to begin.
                step = self._next
                step.wanted.set()
                await step.done.wait()
                if step.error:
                    raise step.error
                if not self.registry.pending or time.monotonic() >= deadline:
                    return self.registry
        finally:
            self._deadlines.remove(deadline)

    def close(self) -> None:
        self._closed = True
        self.hint()

    async def run(self) -> None:
        while not self._closed:
            await self._next.wanted.wait()
            if not self._closed:
                step, self._next = self._next, _Step()
                await self._take(step)
        self._next.error = LibucksError("the repo was forgotten while it was being indexed; ask again")
        self._next.done.set()

    async def _take(self, step: _Step) -> None:
        end = time.monotonic() + _STEP_SECONDS

        def should_stop() -> bool:
            return self._closed or time.monotonic() >= min([end, *self._deadlines])

        self.busy = True
        try:
            registry = await anyio.to_thread.run_sync(
                self.reconciler.step, self._config(), should_stop, abandon_on_cancel=True
            )
        except Exception as error:
            step.error = error
            if not isinstance(error, LibucksError):
                logger.exception("reconciling failed")
        else:
            if registry is not self.registry:
                self.registry = registry
                self.published.notify()
            if registry.pending:
                self.hint()
        finally:
            self.busy = False
            step.done.set()
