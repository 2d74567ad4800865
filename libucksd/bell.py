"""Lets tasks sleep until something has changed."""

import anyio


class Bell:
    def __init__(self) -> None:
        self._event = anyio.Event()

    def ring(self) -> None:
        self._event.set()
        self._event = anyio.Event()

    def next_ring(self) -> anyio.Event:
        """Take this before looking at what may change, and no ring is missed."""
        return self._event
