"""Decides who the daemon is, and gets it a socket: its own, or one that systemd hands over."""

import contextlib
import os
import socket

from libucks_client.lifecycle import is_listening, stop_daemon, try_lock, wait_until
from libucks_client.paths import Home

_SYSTEMD_FD = 3


def claim(home: Home) -> tuple[int, socket.socket] | None:
    """The held lock and the listening socket, or None if another daemon serves this home."""
    activated = os.environ.pop("LISTEN_PID", "") == str(os.getpid()) and os.environ.pop("LISTEN_FDS", "0") != "0"
    if activated:
        # systemd has taken the socket's path, so no client can reach a daemon that was started before.
        stop_daemon(home)
    lock = os.open(home.lock, os.O_RDWR | os.O_CREAT, 0o600)
    # Clients hold the lock for an instant to see whether anyone else does.
    if not wait_until(lambda: try_lock(lock), 0.3):
        return None
    os.ftruncate(lock, 0)
    os.write(lock, f"{os.getpid()}\n".encode())
    if activated:
        listener = socket.socket(fileno=_SYSTEMD_FD)
        listener.set_inheritable(False)
    elif is_listening(home):  # systemd listens, and will start its own.
        return None
    else:
        with contextlib.suppress(FileNotFoundError):
            home.socket.unlink()
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(os.fspath(home.socket))
        home.socket.chmod(0o600)
        listener.listen(256)
    listener.setblocking(False)
    return lock, listener


def still_holds(home: Home, lock: int) -> bool:
    """False once the home folder has been deleted, when another daemon may take its place."""
    try:
        return os.path.samestat(os.fstat(lock), home.lock.stat())
    except OSError:
        return False


def notify(state: str) -> None:
    """Tell systemd, if it is listening."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
            connection.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)
