"""Keeps what was worked out from a file's content, and drops what has gone longest unused."""

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, limit: int) -> None:
        self._room = limit
        self._kept: OrderedDict[str, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def put(self, key: str, value: T, size: int = 1) -> T:
        with self._lock:
            if key in self._kept:
                self._room += self._kept.pop(key)[1]
            self._kept[key] = value, size
            self._room -= size
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1][1]
        return value
