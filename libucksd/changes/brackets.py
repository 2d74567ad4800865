"""Reads parentheses from text alone, so that it works in any language."""

import re
from collections.abc import Iterable, Iterator

from libucksd.base.patterns import lazy_regex

_STRING = lazy_regex(r""""[^"]{0,200}"|'[^']{0,200}'""")


def without_strings(line: str) -> str:
    return _STRING.sub('""', line)


def open_parentheses(lines: Iterable[str]) -> Iterator[int]:
    """How many are open at the end of each line."""
    depth = 0
    for code in map(without_strings, lines):
        depth += code.count("(") - code.count(")")
        yield depth


def argument_count(lines: Iterable[str], name: str) -> int | None:
    """Of the call of that name which starts on the first line. None if it has no end, or is not the only one."""
    first, *rest = map(without_strings, lines)
    _, *calls = re.split(rf"(?<!\w){re.escape(name)}\(", first)
    if len(calls) != 1:
        return None
    depth, count, is_begun = 0, 0, False
    for character in "".join([*calls, *rest]):
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return count + is_begun
        if character == "," and not depth:
            count, is_begun = count + 1, False
        elif not character.isspace():
            is_begun = True
    return None
