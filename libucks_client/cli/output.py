"""Output for the commands: rich on a terminal, plain text in a pipe."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec

from libucks_client.client import Client
from libucks_client.errors import printable
from libucks_client.protocol import Progress

if TYPE_CHECKING:
    from libucks_client.terminal import ProgressBar


class LazyProgress:
    """A progress bar that appears once there is progress to show, and only on a terminal."""

    def __init__(self) -> None:
        self._bar: ProgressBar | None = None

    def __call__(self, progress: Progress | None) -> None:
        if progress and sys.stderr.isatty():
            from libucks_client.terminal import ProgressBar

            self._bar = self._bar or ProgressBar()
            self._bar.update(progress)

    def close(self) -> None:
        if self._bar:
            self._bar.close()


@contextlib.contextmanager
def connect() -> Iterator[Client]:
    with contextlib.closing(LazyProgress()) as progress:
        yield Client(on_progress=progress, from_shell="SHLVL" in os.environ)


def say(text: str) -> None:
    print(printable(text))


def complain(text: str) -> None:
    print(f"libucks: {printable(text)}", file=sys.stderr)


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value).decode()))


def print_table(rows: Sequence[Sequence[str]], header: Sequence[str] = ()) -> None:
    if sys.stdout.isatty():
        from libucks_client.terminal import show_table

        show_table(rows, header)
    else:
        for row in (header, *rows) if header else rows:
            print("\t".join(map(printable, row)))
