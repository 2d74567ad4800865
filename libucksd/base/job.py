"""Work that a client waits for."""

import contextlib
import time
from collections.abc import Callable, Iterator

from libucks_client.protocol import Progress

Source = Callable[[], Progress | None]


class Job:
    """The server asks for `progress` now and then, and passes on what it says."""

    def __init__(self) -> None:
        self.arrived = time.monotonic()
        self._reported: Source = lambda: None
        self._sources: list[Source] = []

    @property
    def age(self) -> float:
        return time.monotonic() - self.arrived

    def progress(self) -> Progress | None:
        return next(filter(None, (source() for source in (*reversed(self._sources), self._reported))), None)

    def report(self, progress: Progress) -> None:
        self._reported = lambda: progress

    def report_with(self, source: Source) -> None:
        """For progress that takes work to put in words, and changes more often than it is asked for."""
        self._reported = source

    @contextlib.contextmanager
    def showing(self, source: Source) -> Iterator[None]:
        """Show the progress of shared work while the job waits for it."""
        self._sources.append(source)
        try:
            yield
        finally:
            self._sources.remove(source)
