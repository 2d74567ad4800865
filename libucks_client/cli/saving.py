"""Writes a command's output to a file that the user has named, without destroying what is there."""

import errno
import os
import stat
import sys
from collections.abc import Callable
from pathlib import Path

import typer

from libucks_client.errors import LibucksError, printable
from libucks_client.files import replace_content


def is_standard_output(path: Path) -> bool:
    return str(path) in ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def save(path: Path, content: bytes, loss: Callable[[bytes], str], *, force: bool) -> None:
    """`loss` says what replacing a file with this content would lose, or "" if nothing."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return replace_content(path, content)
    if stat.S_ISFIFO(mode) or stat.S_ISCHR(mode):
        return _send(path, content)
    if not stat.S_ISREG(mode):
        raise LibucksError(f"{path} is not a regular file; name a file to write")
    if not force and (present := path.read_bytes()).strip() and (lost := loss(present)):
        question = printable(f"{path} {lost}. Replace it?")
        if not (sys.stdin.isatty() and typer.confirm(question, err=True)):
            raise LibucksError(f"{path} was left alone: it {lost}; name another file, or replace it with --force")
    replace_content(path, content)


def _send(path: Path, content: bytes) -> None:
    """A pipe or a device is written to, never replaced."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    except OSError as error:
        if error.errno == errno.ENXIO:
            raise LibucksError(f"nothing is reading from {path}; start its reader first") from None
        raise
    os.set_blocking(descriptor, True)
    with open(descriptor, "wb") as stream:
        stream.write(content)
