"""Child processes for work that can crash, hang or hold the GIL."""

import contextlib
import os
import pickle
import select
import signal
import socket
import struct
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, ParamSpec, TypeVar

from libucks_client.errors import LibucksError, first_line
from libucksd.base.priority import give_up_turn

P = ParamSpec("P")
T = TypeVar("T")

_TRANSFER_SECONDS = 20  # For a child that stops in the middle of a message.
_POLITE = 10


class WorkerDiedError(Exception):
    """The child could not start, crashed, was stopped or closed, or ran past its time limit."""


class WorkerTimeoutError(WorkerDiedError):
    pass


class _Event(NamedTuple):
    value: object


@contextlib.contextmanager
def _line() -> Iterator[tuple[Connection, int]]:
    """Our end, and the descriptor to give to the child."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
            ours.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _TRANSFER_SECONDS, 0))
        yield Connection(ours.detach()), theirs.fileno()


class Worker:
    """One child that runs module-level functions, one call at a time.

    It answers what is sent on `side_line` in another thread, so a short task need not wait for a long one.
    """

    def __init__(self, preload: Sequence[str] = ()) -> None:
        """It imports the `preload` modules at once."""
        imports = ", ".join([__name__, *preload])
        try:
            with _line() as (self._connection, main), _line() as (self.side_line, side):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"import {imports}; {__name__}.serve({main}, {side})"],
                    stdin=subprocess.DEVNULL,
                    pass_fds=[main, side],
                )
        except OSError as error:
            raise WorkerDiedError(f"could not start ({error.strerror})") from None
        _workers.add(self)

    @property
    def alive(self) -> bool:
        """A child that a signal has stopped would never answer, so it is ended here."""
        if self._process.poll() is None:
            with contextlib.suppress(ChildProcessError):
                if os.waitpid(self._process.pid, os.WNOHANG | os.WUNTRACED)[0]:
                    self.close()
        return self._process.poll() is None

    def call(self, timeout: float, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return what `function` returns in the child, or raise what it raises."""
        return self.follow(timeout, partial(function, *args, **kwargs), lambda _: None, lambda: False)

    def follow(
        self, timeout: float, task: Callable[[], T], on_event: Callable[[Any], None], unwanted: Callable[[], bool]
    ) -> T:
        """Like `call`, for a task that uses `emit` and `check_interrupt`. `timeout` is the longest silence."""
        give_up_turn()
        interrupted, heard = False, time.monotonic()
        try:
            if not self.alive:
                raise EOFError
            self._connection.send(task)
            while True:
                if not interrupted and (interrupted := unwanted()):
                    self._connection.send_bytes(b"")
                if self._connection.poll(0.1):
                    result: T | Exception | _Event = self._connection.recv()
                    if not isinstance(result, _Event):
                        break
                    on_event(result.value)
                    heard = time.monotonic()
                elif not self.alive:
                    raise EOFError
                elif time.monotonic() > heard + timeout:
                    self.close()
                    raise WorkerTimeoutError(f"took over {timeout:g} s")
        except (EOFError, OSError):
            self.close()
            raise WorkerDiedError("crashed") from None
        if isinstance(result, Exception):
            raise result
        return result

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


_workers: weakref.WeakSet[Worker] = weakref.WeakSet()
_caller: Connection | None = None
_sending = threading.Lock()


def close_all_workers() -> None:
    for worker in list(_workers):
        worker.close()


def _die_with(parent: int) -> None:
    """Linux can end a worker that is too busy to notice. Elsewhere it ends when its call does."""
    if hasattr(os, "pidfd_open"):
        with contextlib.suppress(OSError):
            select.select([os.pidfd_open(parent)], [], [])
            os._exit(0)


def emit(value: object) -> None:
    """In a worker: tell the caller something before the task returns."""
    if _caller:
        with _sending:
            _caller.send(_Event(value))


def check_interrupt() -> None:
    """In a worker: raise if the caller no longer wants the result."""
    if _caller and _caller.poll():
        raise InterruptedError


@contextlib.contextmanager
def one_line_errors() -> Iterator[None]:
    """In a worker: the daemon could not even unpickle a model library's errors without importing it."""
    try:
        yield
    except (LibucksError, InterruptedError):
        raise
    except Exception as error:
        reason = first_line(error)
        if isinstance(error, MemoryError) or "out of memory" in reason.lower() or "allocate memory" in reason:
            reason = "out of memory; choose a smaller model or set quantization"
        raise LibucksError(reason) from None


def politely(task: Callable[[], T]) -> T:
    """In a worker: run it at a low priority. On Linux a thread has its own, so the worker's other calls keep theirs."""
    return _polite_thread().submit(task).result()


@cache
def _polite_thread() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, initializer=_lower_priority)


def _lower_priority() -> None:
    os.nice(_POLITE)
    if sys.platform == "linux":  # A thread that is only nice keeps its core for a while after another has woken.
        with contextlib.suppress(OSError):  # Some sandboxes forbid it.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def serve(main: int, side: int) -> None:
    global _caller
    _caller = Connection(main)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    threading.Thread(target=_answer, args=(Connection(side),), daemon=True).start()
    _answer(_caller)


def _answer(caller: Connection) -> None:
    try:
        while True:
            if request := caller.recv_bytes():  # An empty one was an interrupt.
                try:
                    result = pickle.loads(request)()
                except Exception as error:
                    result = error
                with _sending:
                    caller.send(result)
                del result  # An error's traceback may hold the very memory that ran out.
    except (EOFError, OSError):
        os._exit(0)  # The daemon is gone, however it ended.
