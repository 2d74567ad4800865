"""Hides text from a parser, so that what is left keeps its place."""

from collections.abc import Iterable

_SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


def blank(text: bytes) -> bytes:
    return text.translate(_SPACES)


def without_lines(source: bytes, hidden: Iterable[int]) -> bytes:
    """Lines are counted from 0, as the parser does."""
    lines = source.split(b"\n")
    for row in hidden:
        lines[row] = blank(lines[row])
    return b"\n".join(lines)


def without_nulls(source: bytes) -> bytes:
    """A grammar's scanner may take one for the end, and then never move on."""
    return source.replace(b"\0", b" ")
