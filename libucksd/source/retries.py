"""Parses again the files whose parser crashed or ran out of time, since the cause may have passed."""

import time
from collections.abc import Collection
from concurrent.futures import Future, wait
from dataclasses import dataclass

import msgspec

from libucksd.source.chunk import Parsed
from libucksd.source.pool import ParserPool

_PROMPT_TRIES = 3
_LONGEST_PAUSE_SECONDS = 3600
_WAIT_SECONDS = 1  # A try that takes longer goes on in the background.


@dataclass
class _Failure:
    content: bytes
    stand_in: Parsed
    tries: int = 0
    due: float = 0
    running: Future[list[bytes]] | None = None


class Retries:
    """Content is known by its key, which ends in its language."""

    def __init__(self, pool: ParserPool) -> None:
        self._pool = pool
        self._failures: dict[str, _Failure] = {}

    def __bool__(self) -> bool:
        return bool(self._failures)

    def add(self, key: str, content: bytes, stand_in: Parsed) -> None:
        self._failures[key] = _Failure(content, stand_in)

    def stand_ins(self, keys: Collection[str]) -> dict[str, Parsed]:
        return {key: failure.stand_in for key, failure in self._failures.items() if key in keys}

    def recovered(self, in_use: Collection[str]) -> dict[str, bytes]:
        """Start the tries that are due, and return the records of those that have succeeded."""
        self._failures = {key: failure for key, failure in self._failures.items() if key in in_use}
        started = []
        for key, failure in self._failures.items():
            if not failure.running and time.monotonic() >= failure.due:
                failure.running = self._pool.submit([(failure.content, key.partition(":")[2])], alone=False)
                started.append(failure.running)
        wait(started, _WAIT_SECONDS)
        records = {}
        for key, failure in list(self._failures.items()):
            if failure.running and failure.running.done():
                (record,), failure.running = failure.running.result(), None
                failure.tries += 1
                if not msgspec.msgpack.decode(record, type=Parsed).fallback:
                    records[key] = record
                    del self._failures[key]
                elif failure.tries >= _PROMPT_TRIES:
                    failure.due = time.monotonic() + min(2**failure.tries, _LONGEST_PAUSE_SECONDS)
        return records
