"""A worker that holds a model, so that ending it returns all the model's memory."""

import contextlib
import time
from collections.abc import Callable
from typing import Any, TypeVar

import anyio
from anyio.abc import TaskGroup

from libucksd.base.worker import Worker, WorkerDiedError

T = TypeVar("T")


class ModelWorker:
    """The process starts at the first call. Housekeeping unloads it when it is idle or memory is short."""

    def __init__(self, tasks: TaskGroup) -> None:
        self.used = time.monotonic()
        self._tasks = tasks
        self._turn, self._side_turn = anyio.Lock(), anyio.Lock(fast_acquire=True)
        self._worker: Worker | None = None

    @property
    def busy(self) -> bool:
        return self._turn.locked()

    @property
    def resident(self) -> bool:
        return self._worker is not None

    def unload(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def _unload_if_dead(self) -> None:
        if self._worker and not self._worker.alive:
            self.unload()

    async def _call(
        self,
        task: Callable[[], T],
        silence_s: float,
        on_event: Callable[[Any], None] = lambda _: None,
        *,
        interruptible: bool = True,
    ) -> T:
        """With `_turn` held. Cancelling a task that is not `interruptible` ends the process."""
        try:
            worker = self._worker = self._worker or Worker()
            return await anyio.to_thread.run_sync(
                worker.follow, silence_s, task, on_event, _is_cancelled, abandon_on_cancel=not interruptible
            )
        except InterruptedError:
            await anyio.lowlevel.checkpoint()
            raise
        except (WorkerDiedError, anyio.get_cancelled_exc_class()) as error:
            # An abandoned task's result would be taken for the next one's.
            if isinstance(error, WorkerDiedError) or not interruptible:
                self.unload()
            raise
        finally:
            self.used = time.monotonic()

    async def _call_beside(self, task: Callable[[], T], seconds: float) -> T | None:
        """For a short task with a small result, without `_turn`. None if it fails: `_call` then finds out why."""
        async with self._side_turn:
            worker = self._worker
            if not worker or not worker.alive:
                return None
            with anyio.move_on_after(seconds, shield=True), contextlib.suppress(EOFError, OSError):
                worker.side_line.send(task)
                await anyio.wait_readable(worker.side_line)
                result: T | Exception = worker.side_line.recv()
                return None if isinstance(result, Exception) else result
            worker.close()  # A late result would be taken for the next one's.
            return None


def _is_cancelled() -> bool:
    try:
        anyio.from_thread.check_cancelled()
    except BaseException:
        return True
    return False
