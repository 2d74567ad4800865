"""The daemon's life once it holds the lock: logging, serving, and a prompt exit."""

import gc
import os
import signal
import socket
import sys
from functools import partial

import anyio
from loguru import logger

from libucks_client import __version__
from libucks_client.errors import LibucksError
from libucks_client.paths import Home
from libucksd import config
from libucksd.base.worker import Worker, close_all_workers
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers import handle
from libucksd.rpc.listener import notify, still_holds
from libucksd.rpc.server import Server

_LOCK_CHECK_SECONDS = 5


def run(home: Home, lock: int, listener: socket.socket, workers: list[Worker]) -> None:
    _start_logging(home)
    gc.freeze()
    gc.set_threshold(3000, 10, 30)  # A full collection stops every query for 50 ms or more, so it should be rare.
    gc.enable()
    sys.setswitchinterval(0.001)  # A query's thread should not wait long behind one that is indexing.
    anyio.run(_serve, home, lock, listener, workers, backend_options={"use_uvloop": True})


def _start_logging(home: Home) -> None:
    try:
        settings = config.load(home).config
    except LibucksError:  # Every call reports it, until it is mended.
        settings = config.Config()
    logger.remove()
    # Without `diagnose`, a traceback shows no variables, and so no source text.
    path = config.home_path(home, settings.paths.log_file)
    logger.add(path, level="INFO", rotation="2 MB", retention=3, diagnose=False, errors="backslashreplace")
    home.current_log.unlink(missing_ok=True)
    home.current_log.symlink_to(path)
    if sys.stderr.isatty():
        logger.add(sys.stderr, level="INFO", diagnose=False)


async def _serve(home: Home, lock: int, listener: socket.socket, workers: list[Worker]) -> None:
    async with anyio.create_task_group() as tasks:
        daemon = Daemon(home, tasks, workers)
        tasks.start_soon(Server(listener, partial(handle, daemon)).run)
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            logger.info("libucksd {} started, pid {}", __version__, os.getpid())
            notify("READY=1")
            while still_holds(home, lock):
                with anyio.move_on_after(_LOCK_CHECK_SECONDS):
                    await anext(signals)
                    break
        notify("STOPPING=1")
        logger.info("stopping")
        # Every change is one transaction, so work under way is simply abandoned.
        close_all_workers()
        daemon.close()
        os._exit(0)
