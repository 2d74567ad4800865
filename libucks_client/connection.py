"""One request and its replies, over a socket that is kept for the next."""

import atexit
import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import zmq

from libucks_client import calls, protocol
from libucks_client.errors import LibucksError
from libucks_client.lifecycle import ensure_daemon
from libucks_client.paths import Home
from libucks_client.protocol import Progress, Reply, Request

OnProgress = Callable[[Progress | None], None]


class DaemonGoneError(Exception):
    pass


class Connection:
    def __init__(self, home: Home) -> None:
        self._key = (os.getpid(), home.folder)
        self._inode = _inode(home)
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
        self._socket = context.socket(zmq.DEALER)
        self._socket.linger = 0
        self._socket.reconnect_ivl = -1  # A request must not reach a later daemon.
        self._monitor = self._socket.get_monitor_socket(zmq.EVENT_DISCONNECTED | zmq.EVENT_CLOSED)
        self._socket.connect(f"ipc://{home.socket}")

    @classmethod
    def to(cls, home: Home, *, start: bool = True) -> "Connection":
        """An idle one whose daemon lives, or else a new one. With `start`, a daemon is started if need be."""
        with contextlib.suppress(IndexError):
            while (idle := _idle[os.getpid(), home.folder].pop())._monitor.poll(0) or idle._inode != _inode(home):
                idle._close()
            return idle
        if start:
            ensure_daemon(home)
        return cls(home)

    def exchange(self, message: bytes, silence_s: float, on_progress: OnProgress | None) -> Reply:
        try:
            self._socket.send(message, zmq.NOBLOCK)
            reply = self._await_reply(silence_s, on_progress)
        except BaseException as error:
            if self._socket.poll(0, zmq.POLLOUT):
                self._socket.send(encode(calls.Cancel(1), None, 2), zmq.NOBLOCK)
                self._socket.linger = 100
            self._close()
            if isinstance(error, zmq.Again):
                raise DaemonGoneError from None
            raise
        _idle[self._key].append(self)
        return reply

    def _await_reply(self, silence_s: float, on_progress: OnProgress | None) -> Reply:
        poller = zmq.Poller()
        poller.register(self._socket, zmq.POLLIN)
        poller.register(self._monitor, zmq.POLLIN)
        while ready := dict(poller.poll(int(silence_s * 1000))):
            if self._socket not in ready:
                time.sleep(0.05)  # Let a dying daemon release its socket and lock.
                raise DaemonGoneError
            reply = msgspec.msgpack.decode(self._socket.recv(), type=Reply)
            if reply.final:
                return reply
            if on_progress:
                on_progress(reply.progress)
        raise LibucksError("the daemon is not responding; run `libucks daemon stop`, then try again")

    def _close(self) -> None:
        self._socket.disable_monitor()
        self._monitor.close(0)
        self._socket.close()


def _inode(home: Home) -> int | None:
    """A daemon whose socket has been deleted is about to be replaced."""
    with contextlib.suppress(OSError):
        return home.socket.stat().st_ino
    return None


# By process too, since a socket does not survive a fork.
_idle: defaultdict[tuple[int, Path], list[Connection]] = defaultdict(list)


@atexit.register
def _close_idle() -> None:
    for connection in (c for (pid, _), own in _idle.items() if pid == os.getpid() for c in own):
        connection._close()


def encode(call: calls.Call[Any], deadline_s: float | None, request_id: int = 1) -> bytes:
    try:
        message = msgspec.msgpack.encode(
            Request(request_id, msgspec.Raw(msgspec.msgpack.encode(call)), deadline_s=deadline_s)
        )
    except (OverflowError, UnicodeEncodeError) as error:
        raise LibucksError(f"an argument is out of range: {error}") from None
    if len(message) > protocol.MAX_MESSAGE_BYTES:  # ZeroMQ would drop the connection without a word.
        raise LibucksError(f"the request is too long; a question may have {protocol.MAX_QUERY_CHARS:,} characters")
    return message
