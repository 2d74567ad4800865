"""Child processes for work that can crash, hang or hold the GIL."""

import contextlib
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class WorkerDiedError(Exception):
    """The child crashed, was closed, or ran past its time limit."""


class Worker:
    """One child that runs module-level functions, one call at a time."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )
        self._connection = Connection(ours.detach())
        _workers.add(self)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, timeout: float | None, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Return what `function` returns in the child, or raise what it raises."""
        try:
            self._connection.send((function, args, kwargs))
            if not self._connection.poll(timeout):
                self.close()
                raise WorkerDiedError(f"took over {timeout:g} s")
            result: T | Exception = self._connection.recv()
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


def close_all_workers() -> None:
    for worker in list(_workers):
        worker.close()


def _die_with(parent: int) -> None:
    """Linux can end a worker that is too busy to notice. Elsewhere it ends when its call does."""
    if hasattr(os, "pidfd_open"):
        with contextlib.suppress(OSError):
            select.select([os.pidfd_open(parent)], [], [])
            os._exit(0)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with, args=(os.getppid(),), daemon=True).start()
    try:
        while True:
            request = connection.recv_bytes()
            result: Any
            try:
                function, args, kwargs = pickle.loads(request)
                result = function(*args, **kwargs)
            except Exception as error:
                result = error
            connection.send(result)
    except (EOFError, OSError):
        os._exit(0)  # The daemon is gone, however it ended.


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
