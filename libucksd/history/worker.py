"""One child process reads history for all questions, side by side, and has the caches.

To start git and read its output takes the GIL dozens of times. In a busy daemon each of those is a wait, and the
patches that follow would hold up other questions in turn.
"""

import contextlib
import importlib
import itertools
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, ParamSpec, TypeVar

from libucksd.base.worker import Worker, WorkerDiedError, emit
from libucksd.history.checkout import NoHistoryError

P = ParamSpec("P")
T = TypeVar("T")

_IDLE_S = 900  # Then it ends, and its memory is free.
_LONGEST_S = 60  # Far beyond git's deadlines.


class _HistoryWorker(Worker):
    """Each call gets a thread in the child, and its result comes back as an event."""

    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[int, Future[Any]] = {}
        self._numbers, self._sending = itertools.count(), threading.Lock()
        self._environment = dict(os.environb)
        self.started = self.submit(_import_all)
        threading.Thread(target=self._listen, daemon=True).start()

    def submit(self, task: Callable[[], T]) -> Future[T]:
        with self._sending:
            number, future = next(self._numbers), Future[T]()
            self._calls[number] = future
            try:
                if self._environment != (environment := dict(os.environb)):  # A client can tell where git's config is.
                    self._environment = environment
                    self._connection.send(partial(_adopt, environment))
                self._connection.send(partial(_begin, number, task))
            except OSError:
                del self._calls[number]
                self.close()
                future.set_exception(WorkerDiedError("crashed"))
        return future

    def _listen(self) -> None:
        try:
            with contextlib.suppress(EOFError, OSError):
                while self._connection.poll(_IDLE_S):
                    if event := self._connection.recv():
                        self._finish(*event.value)
        finally:
            self.close()
            with self._sending:
                for future in self._calls.values():
                    future.set_exception(WorkerDiedError("crashed"))

    def _finish(self, number: int, result: object) -> None:
        future = self._calls.pop(number)  # Not under the lock: a sender may be waiting for the child to be heard.
        if isinstance(result, Exception):
            future.set_exception(result)
        else:
            future.set_result(result)


_worker: _HistoryWorker | None = None
_starting = threading.Lock()


def in_worker(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """No question waits for the worker to start. Until then, and if it dies, the work is done here."""
    task = partial(function, *args, **kwargs)
    with contextlib.suppress(WorkerDiedError):
        worker = _live_worker()
        if worker.started.done():
            try:
                return worker.submit(task).result(_LONGEST_S)
            except TimeoutError:
                worker.close()
                raise NoHistoryError(f"No history: reading it took over {_LONGEST_S} s") from None
    return task()


def _live_worker() -> _HistoryWorker:
    global _worker
    with _starting:
        if not _worker or not _worker.alive:
            _worker = _HistoryWorker()
        return _worker


def _import_all() -> None:
    for name in ("lines", "report", "searches"):
        importlib.import_module(f"{__package__}.{name}")


def _adopt(environment: Mapping[bytes, bytes]) -> None:
    for name in os.environb.keys() - environment.keys():
        del os.environb[name]
    os.environb.update(environment)


def _begin(number: int, task: Callable[[], object]) -> None:
    threading.Thread(target=_run, args=(number, task), daemon=True).start()


def _run(number: int, task: Callable[[], object]) -> None:
    try:
        emit((number, task()))
    except Exception as error:
        emit((number, error))
