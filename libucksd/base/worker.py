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
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, ParamSpec, TypeVar

from libucks_client.errors import LibucksError, first_line

P = ParamSpec("P")
T = TypeVar("T")

_TRANSFER_SECONDS = 20  # For a child that stops in the middle of a message.


class WorkerDiedError(Exception):
    """The child could not start, crashed, was stopped or closed, or ran past its time limit."""


class WorkerTimeoutError(WorkerDiedError):
    pass


class _Event(NamedTuple):
    value: object


class Worker:
    """One child that runs module-level functions, one call at a time."""

    def __init__(self) -> None:
        try:
            ours, theirs = socket.socketpair()
            with ours, theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({theirs.fileno()})"],
                    stdin=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                )
                for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
                    ours.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", _TRANSFER_SECONDS, 0))
                self._connection = Connection(ours.detach())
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


def serve(descriptor: int) -> None:
    global _caller
    _caller = Connection(descriptor)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    try:
        while True:
            if request := _caller.recv_bytes():  # An empty one was an interrupt.
                try:
                    result = pickle.loads(request)()
                except Exception as error:
                    result = error
                with _sending:
                    _caller.send(result)
    except (EOFError, OSError):
        os._exit(0)  # The daemon is gone, however it ended.
