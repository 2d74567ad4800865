"""Finds, starts and stops the daemon. Whoever holds the lock file is the daemon."""

import contextlib
import fcntl
import os
import signal
import socket
import sys
import time
from collections.abc import Callable

from libucks_client.errors import LibucksError
from libucks_client.paths import Home

ELSEWHERE = "running on another host or in another container"
_START_SECONDS = 20
_STOP_SECONDS = 3


def is_listening(home: Home) -> bool:
    # ZeroMQ would queue the message for a later daemon, so ask the kernel.
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(os.fspath(home.socket))
        except OSError as error:
            return isinstance(error, BlockingIOError)
    return True


def daemon_pid(home: Home) -> int | None:
    try:
        with home.lock.open() as lock:
            for _ in range(50):
                try:
                    fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    return None
                except BlockingIOError:
                    lock.seek(0)
                    if (text := lock.read().strip()).isdigit():
                        return int(text)
                    time.sleep(0.01)  # It has the lock and is about to write.
    except OSError:
        pass
    return None


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.005)
    return True


def is_here(home: Home, pid: int) -> bool:
    """Whether that process has the lock open. A home may be shared with another host or container, and pids are not."""
    import psutil  # Seldom needed, and every query would pay for it.

    lock = os.path.realpath(home.lock)
    try:
        return pid != os.getpid() and any(file.path == lock for file in psutil.Process(pid).open_files())
    except (psutil.Error, OverflowError):
        return False


def stop_daemon(home: Home, only: int | None = None) -> bool:
    """Whether one was running. Signals work on any version, and on a frozen daemon."""
    pid = daemon_pid(home)
    if pid is None or only not in (None, pid):
        return False
    if not is_here(home, pid):
        if wait_until(lambda: daemon_pid(home) != pid, 0.5):  # It was just ending.
            return True
        raise LibucksError(
            f"the daemon of {home.folder} is {ELSEWHERE}; stop it there, or set LIBUCKS_HOME to another folder"
        )
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)
        if wait_until(lambda: daemon_pid(home) != pid, _STOP_SECONDS):
            return True
    raise LibucksError(f"the daemon (pid {pid}) does not stop; it may be stuck on a disk or a network folder")


def ensure_daemon(home: Home) -> None:
    if is_listening(home):
        return
    home.create()
    try:
        with home.start_lock.open("w") as lock:
            # Of clients that arrive together, one starts the daemon and the rest find it running.
            if not wait_until(lambda: try_lock(lock.fileno()), _START_SECONDS):
                raise LibucksError(f"another client is stuck starting the daemon; it holds {home.start_lock}")
            pid = daemon_pid(home)
            if not wait_until(lambda: is_listening(home) or not daemon_pid(home), _STOP_SECONDS):
                stop_daemon(home, only=pid)  # Its socket was deleted.
            if not is_listening(home):
                _spawn(home)
    except OSError as error:
        raise LibucksError(f"the daemon cannot start: {error.filename}: {error.strerror}") from None


def try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _spawn(home: Home) -> None:
    import subprocess  # Seldom needed, and every query would pay for it.
    import threading

    with home.startup_log.open("wb") as log:
        # In its own session, because an MCP host kills the process group of its server.
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "libucksd"],
            cwd="/",
            env=os.environ | {"LIBUCKS_HOME": os.fspath(home.folder)},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # A long-lived client leaves no zombie.
    wait_until(lambda: is_listening(home) or process.returncode, _START_SECONDS)
    if not is_listening(home):
        raise LibucksError(f"the daemon cannot start: {last_words(home)}")


def last_words(home: Home) -> str:
    with contextlib.suppress(OSError, IndexError):
        return home.startup_log.read_text(errors="replace").strip().splitlines()[-1].removeprefix("libucksd: ")
    return f"no reason given; see {home.logs}"
