"""Lets tasks sleep until something has changed."""

import anyio


class Notifier:
    def __init__(self) -> None:
        self._event = anyio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event = anyio.Event()

    def next_event(self) -> anyio.Event:
        """Take this before looking at what may change, and no change is missed."""
        return self._event
