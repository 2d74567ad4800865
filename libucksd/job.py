"""Work that a client waits for."""

from collections.abc import Callable

from libucks_client.protocol import Progress


class Job:
    """The server asks `progress` now and then, and passes on what it says."""

    def __init__(self) -> None:
        self.progress: Callable[[], Progress | None] = lambda: None

    def report(self, progress: Progress) -> None:
        self.progress = lambda: progress
