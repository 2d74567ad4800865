"""The workers that scan and parse, shared by all repos."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import ParamSpec, TypeVar

import msgspec
from loguru import logger

from libucks_client.errors import LibucksError
from libucksd.base.priority import give_up_turn, is_answering
from libucksd.base.worker import Worker, WorkerDiedError, WorkerTimeoutError, politely
from libucksd.config import Indexing
from libucksd.source.chunk import Parsed
from libucksd.source.files.scan import Scan, Selection, scan
from libucksd.source.tasks import parse_batch, tabulate_batch

P = ParamSpec("P")
T = TypeVar("T")

PARSERS = min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 8)
_SCAN_SECONDS = 120


class ParserPool:
    def __init__(self, empty_git_dir: Path, workers: Sequence[Worker] = ()) -> None:
        self._empty_git_dir = empty_git_dir
        self._idle = list(workers)
        self.generation = 0  # Of the environment.
        self._lock = threading.Lock()
        self._bulk = ThreadPoolExecutor(PARSERS, "parse")
        self._urgent = ThreadPoolExecutor(PARSERS, "tabulate")

    def selection(self, root: Path, config: Indexing) -> Selection:
        return Selection(root, config.include, config.exclude, 1024 * config.max_file_kb, self._empty_git_dir)

    def scan(self, root: Path, config: Indexing) -> Scan:
        try:
            return self.call(_SCAN_SECONDS, scan, self.selection(root, config))
        except WorkerDiedError as error:
            raise LibucksError(f"listing the files of {root} {error}; try `git status` there") from None

    def submit(self, files: list[tuple[bytes, str]], *, alone: bool) -> Future[list[bytes]]:
        """A batch that is `alone` is an edit that someone waits for, so it does not queue behind large jobs."""
        if files and not alone:
            return self._bulk.submit(self.parse, files, is_bulk=True)
        done: Future[list[bytes]] = Future()
        done.set_result(self.parse(files) if files else [])
        return done

    def parse(self, files: list[tuple[bytes, str]], *, is_bulk: bool = False) -> list[bytes]:
        """Encoded records. A file that defeats its grammar is cut into windows instead."""
        seconds = 5 + sum(len(data) for data, _ in files) // 200_000
        try:
            task = partial(parse_batch, files)
            # Otherwise a low priority would only leave the one who waits for this behind other programs.
            return self.call(seconds, partial(politely, task) if is_bulk and is_answering() else task)
        except Exception as error:
            if len(files) > 1:
                return [record for file in files for record in self.parse([file])]
            reason = f"the {files[0][1]} parser {error if isinstance(error, WorkerDiedError) else 'failed'}"
            logger.warning("{} ({})", reason, type(error).__name__)
        try:
            return self.call(10 * seconds, parse_batch, files, reason)
        except Exception:
            return [msgspec.msgpack.encode(Parsed(skipped=reason, fallback=reason))]

    def tabulate(self, batches: list[list[tuple[bytes, str]]]) -> list[list[bytes]]:
        """Someone waits for these, so they do not queue behind large jobs."""
        give_up_turn()
        return list(self._urgent.map(self._tabulate, batches))

    def _tabulate(self, files: list[tuple[bytes, str]]) -> list[bytes]:
        """A file that defeats its grammar gets no table."""
        try:
            return self.call(10 + sum(len(text) for text, _ in files) // 10_000, tabulate_batch, files)
        except Exception as error:
            if len(files) > 1:
                return [record for file in files for record in self._tabulate([file])]
            logger.warning("the {} parser failed to read references ({})", files[0][1], type(error).__name__)
            return [b""]

    def trim(self, keep: int) -> None:
        with self._lock:
            spare, self._idle = self._idle[keep:], self._idle[:keep]
        for worker in spare:
            worker.close()

    def retire_workers(self) -> None:
        """Later calls get new ones, which have the daemon's environment as it is now."""
        self.generation += 1
        self.trim(keep=0)

    def call(self, timeout: float, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """A worker may be killed for reasons of no call's making, so a crash is tried once more."""
        task = partial(function, *args, **kwargs)
        try:
            return self._call(timeout, task)
        except WorkerTimeoutError:
            raise
        except WorkerDiedError:
            return self._call(timeout, task)

    def _call(self, timeout: float, task: Callable[[], T]) -> T:
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.alive]
            idle, generation = self._idle.pop() if self._idle else None, self.generation
        worker = idle or Worker()
        try:
            return worker.call(timeout, task)
        finally:
            with self._lock:
                if generation == self.generation:
                    self._idle.append(worker)
                else:
                    worker.close()
