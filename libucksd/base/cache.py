"""Keeps the values that were used last, up to a total size."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class SizedCache(Generic[Key, Value]):
    def __init__(self, most: int, overhead: int = 0) -> None:
        """`overhead` is added to the size of each entry."""
        self._most, self._overhead, self._size = most, overhead, 0
        self._entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Key) -> bool:
        return key in self._entries

    def get(self, key: Key) -> Value | None:
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Key, value: Value, size: int = 1) -> Value:
        size += self._overhead
        with self._lock:
            if replaced := self._entries.pop(key, None):
                self._size -= replaced[1]
            self._entries[key] = (value, size)
            self._size += size
            while self._size > self._most:
                _, (_, freed) = self._entries.popitem(last=False)
                self._size -= freed
        return value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._size = 0
