"""Holds the language models, once for all repos, in one worker process."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple, TypeVar

import anyio
from anyio.abc import TaskGroup
from loguru import logger

from libucks_client.errors import LibucksError, first_line
from libucks_client.protocol import ModelStatus, Progress
from libucksd.base.job import Job
from libucksd.base.worker import Worker, WorkerDiedError
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.strategy import OnText

T = TypeVar("T")
_SILENCE_SECONDS = 1800


class ModelManager:
    def __init__(self, tasks: TaskGroup) -> None:
        self.used = time.monotonic()
        self.progress: Progress | None = None
        self.holds = 0  # Jobs that keep state in the worker between their calls.
        self._tasks = tasks
        self._worker: Worker | None = None
        self._turn = anyio.Lock()
        self._loads: dict[ModelSpec, anyio.Event] = {}
        self._failures: dict[ModelSpec, str] = {}

    @property
    def busy(self) -> bool:
        return self._turn.locked() or self.holds > 0

    @property
    def resident(self) -> bool:
        return self._worker is not None

    def unload(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None
        self._loads = {spec: done for spec, done in self._loads.items() if not done.is_set()}

    def statuses(self, wanted: Iterable[ModelSpec] = ()) -> list[ModelStatus]:
        """Of the `wanted` models, and of any others that are in memory."""
        statuses = []
        for spec in dict.fromkeys([*wanted, *self._loads]):
            done, failure = self._loads.get(spec), self._failures.get(spec, "")
            state = "unavailable" if failure else "not loaded" if not done else "loaded" if done.is_set() else "loading"
            statuses.append(ModelStatus(spec.name, "receiver" if spec.receiver else "language", state, failure))
        return statuses

    def statuses_of_failures(self) -> list[ModelStatus]:
        return [status for status in self.statuses(self._failures) if status.reason]

    async def load(self, spec: ModelSpec) -> None:
        """Loading goes on if the caller gives up, so that the next query finds the model ready."""
        if self._worker and not self._worker.alive:
            self.unload()
        if spec not in self._loads:
            self._failures.pop(spec, None)
            self._loads[spec] = anyio.Event()
            self._tasks.start_soon(self._load, spec, self._loads[spec])
        await self._loads[spec].wait()
        if failure := self._failures.get(spec):
            raise LibucksError(f"{spec.name} cannot be loaded: {failure}")

    async def _load(self, spec: ModelSpec, done: anyio.Event) -> None:
        def report(progress: Progress) -> None:
            self.progress = progress

        try:
            report(Progress(f"Loading {spec.name}"))
            await self.call(partial(calls.load, spec), report)
        except Exception as error:  # Nothing awaits this task, so an error would end the daemon.
            self._failures[spec] = first_line(error)
            del self._loads[spec]
            logger.warning("{} cannot be loaded: {}", spec.name, first_line(error))
        finally:
            self.progress = None
            done.set()

    async def call(self, task: Callable[[], T], on_event: Callable[..., None]) -> T:
        """Tasks take turns. Cancelling stops the model at its next layer."""
        async with self._turn:
            try:
                worker = self._worker = self._worker or Worker()
                return await anyio.to_thread.run_sync(worker.follow, _SILENCE_SECONDS, task, on_event, _is_cancelled)
            except InterruptedError:
                await anyio.lowlevel.checkpoint()
                raise
            except WorkerDiedError as error:
                self.unload()
                raise LibucksError(f"the model's process {error}, perhaps for lack of memory") from None
            finally:
                self.used = time.monotonic()


def _is_cancelled() -> bool:
    try:
        anyio.from_thread.check_cancelled()
    except BaseException:
        return True
    return False


class ModelSession(NamedTuple):
    """One job's use of the models. Its client sees their downloading and loading."""

    manager: ModelManager
    job: Job

    async def run(self, specs: Iterable[ModelSpec], task: Callable[[], T], on_text: OnText = lambda _: None) -> T:
        with self.job.showing(lambda: self.manager.progress):
            for spec in specs:
                await self.manager.load(spec)
        return await self.manager.call(task, on_text)
