"""Redacts some lines of an old file. It runs in a worker too, so it imports little."""

from collections.abc import Sequence

from libucksd.source.secrets import redact
from libucksd.source.syntax.languages import language_of


def redact_lines(data: bytes, path: str, numbers: Sequence[int]) -> list[str]:
    """Only its whole file shows whether a line is a secret."""
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    redacted = redact(text, language_of(path, data)).split("\n")
    return [redacted[number - 1] for number in numbers if number <= len(redacted)]
