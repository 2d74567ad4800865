"""Keeps what was worked out from commits and blobs. Their ids are in every key, so nothing here goes stale."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

_ENTRY_BYTES = 600  # For a key and the objects around a value.


class Cache(Generic[T]):
    """Drops what was used longest ago."""

    def __init__(self, megabytes: int) -> None:
        self._room = megabytes << 20
        self._kept = OrderedDict[Hashable, tuple[T, int]]()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            if key not in self._kept:
                return None
            self._kept.move_to_end(key)
            return self._kept[key][0]

    def put(self, key: Hashable, value: T, size: int) -> T:
        """`size` is in bytes."""
        with self._lock:
            if key not in self._kept:
                self._kept[key] = value, size + _ENTRY_BYTES
                self._room -= size + _ENTRY_BYTES
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1][1]
        return value
