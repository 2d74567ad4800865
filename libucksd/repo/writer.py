"""A repo's one writer: it reconciles for all who need that, keeps the notes on their code, and publishes a snapshot."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucksd.base.notifier import Notifier
from libucksd.base.turns import Turns
from libucksd.buckets.registry import Registry
from libucksd.config import Settings
from libucksd.notes.keeper import Notes
from libucksd.notes.tracker import NO_NOTES
from libucksd.repo.reconcile import Reconciler
from libucksd.search.corpus import Snapshot

# A long job publishes this often, which bounds how long any one publication takes.
_STEP_SECONDS = 12
_FORGOTTEN = "the repo was forgotten while it was being indexed; ask again"


@dataclass
class _Step:
    wanted: anyio.Event = field(default_factory=anyio.Event)
    done: anyio.Event = field(default_factory=anyio.Event)
    snapshot: Snapshot | None = None
    error: Exception = field(default_factory=lambda: LibucksError(_FORGOTTEN))


class Writer:
    def __init__(
        self, root: Path, reconciler: Reconciler, notes: Notes, settings: Callable[[], Settings], turns: Turns
    ) -> None:
        self.reconciler = reconciler
        self.registry = Registry()  # The latest.
        self.published = Notifier()
        self.busy = False
        self._root, self._notes, self._settings, self._turns = root, notes, settings, turns
        self._next = _Step()
        self._deadlines: list[float] = []
        self._closed = False

    def hint(self) -> None:
        self._next.wanted.set()

    async def current(self, patience_s: float | None = None) -> Snapshot:
        """One that has every edit finished before this call, or else counts it as pending."""
        deadline = math.inf if patience_s is None else time.monotonic() + patience_s
        self._deadlines.append(deadline)
        try:
            while True:
                # A step under way may have looked before the edit, so wait for one that has yet to begin.
                step = self._next
                step.wanted.set()
                await step.done.wait()
                if not step.snapshot:
                    raise step.error
                if not step.snapshot.registry.pending or time.monotonic() >= deadline:
                    return step.snapshot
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
        self._next.done.set()
        self.reconciler.close()
        self.registry = Registry()  # A repo is a cycle of references, and its memory should not wait for that.

    async def _take(self, step: _Step) -> None:
        end = time.monotonic() + _STEP_SECONDS

        def should_stop() -> bool:
            return self._closed or time.monotonic() >= min([end, *self._deadlines])

        self.busy = True
        try:
            write = partial(self._write, self._settings(), should_stop)
            step.snapshot = await self._turns.run(write, time.monotonic(), abandon_on_cancel=True)
        except Exception as error:
            step.error = error
            if not isinstance(error, LibucksError):
                logger.exception("reconciling failed")
        else:
            registry = step.snapshot.registry
            if registry is not self.registry:
                self.registry = registry
                self.published.notify()
            if registry.pending:
                self.hint()
        finally:
            self.busy = False
            step.done.set()

    def _write(self, settings: Settings, should_stop: Callable[[], bool]) -> Snapshot:
        registry = self.reconciler.step(settings.config, should_stop)
        # While files are pending, a note's code would seem to be gone.
        notes = NO_NOTES if registry.pending else self._notes.follow(registry.index)
        return Snapshot(self._root, settings, registry, notes)
