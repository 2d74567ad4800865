"""Holds the language models, once for all repos, in one worker process."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeVar

import anyio
from anyio.abc import TaskGroup
from loguru import logger

from libucks_client.errors import LibucksError, first_line
from libucks_client.protocol import ModelStatus, Progress
from libucksd.base.extra import extra_problem
from libucksd.base.model_worker import ModelWorker
from libucksd.base.worker import WorkerDiedError
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import ModelSpec

T = TypeVar("T")
_SILENCE_SECONDS = 1800


class ModelManager(ModelWorker):
    def __init__(self, tasks: TaskGroup) -> None:
        super().__init__(tasks)
        self.progress: Progress | None = None
        self.training = anyio.Lock()  # Held by a job that keeps state in the worker between its calls.
        self._loads: dict[ModelSpec, anyio.Event] = {}
        self._failures: dict[ModelSpec, str] = {}

    @property
    def busy(self) -> bool:
        return super().busy or self.training.locked()

    def unload(self) -> None:
        super().unload()
        self._loads = {spec: done for spec, done in self._loads.items() if not done.is_set()}

    def statuses(self, wanted: Iterable[ModelSpec] = ()) -> list[ModelStatus]:
        """Of the `wanted` models, and of any others that are in memory."""
        statuses = []
        for spec in dict.fromkeys([*wanted, *self._loads]):
            done, failure = self._loads.get(spec), self._failures.get(spec) or missing_extra([spec])
            if failure:
                state = "unavailable"
            elif done:
                state = "loaded" if done.is_set() else "loading"
            else:
                state = "not loaded"
            statuses.append(ModelStatus(spec.name, "receiver" if spec.receiver else "language", state, failure))
        return statuses

    def statuses_of_failures(self) -> list[ModelStatus]:
        return [status for status in self.statuses(self._failures) if status.reason]

    async def load(self, spec: ModelSpec) -> None:
        """Loading goes on if the caller gives up, so that the next query finds the model ready."""
        self._unload_if_dead()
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
                return await self._call(task, _SILENCE_SECONDS, on_event)
            except WorkerDiedError as error:
                raise LibucksError(f"the model's process {error}, perhaps for lack of memory") from None


def missing_extra(specs: Iterable[ModelSpec]) -> str:
    """What keeps these models from running here, or ""."""
    return extra_problem("a local language model", [module for spec in specs for module in spec.modules])


def require_runnable(specs: Iterable[ModelSpec]) -> None:
    if problem := missing_extra(specs):
        raise LibucksError(problem)
