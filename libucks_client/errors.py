"""The one error that users see, and text that is safe to show them."""

import os
import re

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


class LibucksError(Exception):
    """Its message is one line that names the cause and the remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())


def first_line(error: BaseException) -> str:
    """What another library's error says, short enough for one of ours."""
    return (str(error).strip() or type(error).__name__).splitlines()[0][:300]


def as_unicode(text: str | os.PathLike[str]) -> str:
    """Spell out the bytes of a name that are not UTF-8."""
    if isinstance(text, str) and text.isascii():
        return text
    return os.fsencode(text).decode(errors="backslashreplace")


def printable(text: str | os.PathLike[str]) -> str:
    """One line that a terminal shows and does not obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], as_unicode(text))
