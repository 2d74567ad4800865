"""Finds a name in all of its spellings: `gift_wrap`, `giftWrap`, `gift-wrap`, `GIFT_WRAP`, `getGiftWrap`."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File
from libucksd.search.grep import JOINERS, lines_with, may_hold
from libucksd.source.terms import split

_PLURAL = lazy_regex(r"e?s|E?S")
_ESCAPE = lazy_regex(r"(?:\\[bnrt]|%[0-9A-F]{2})\Z")  # As in "\ngift_wrap".


class Fit(IntEnum):
    """How well some text spells the name, the best first."""

    NAME = 0  # It is the name, or whole parts of a longer one.
    WORDS = 1  # "Gift wrap" or `gift.wrap`.
    INSIDE = 2  # `gift_wrapper` or `regiftwrap`.


class Occurrence(NamedTuple):
    file: File
    number: int
    line: str
    start: int
    end: int
    fit: Fit

    @property
    def spelling(self) -> str:
        return self.line[self.start : self.end]


def occurrences(files: Sequence[File], name: str) -> Iterator[Occurrence]:
    """One for each line. A name of one word is not looked for inside others: `id` is in too many."""
    words = _words(name)
    in_lower_case, in_any_case = _pattern(words), _pattern(words, re.IGNORECASE)
    for file in may_hold(files, name if name.isascii() else ""):
        text, lines = file.parsed.whole_source().decode(), None
        # A pattern that ignores case is many times slower.
        for number, _ in lines_with(in_lower_case, text.lower()):
            lines = lines or text.split("\n")
            line = lines[number - 1]
            fits = ((_fit(line, *found.span()), found.span()) for found in in_any_case.finditer(line))
            fit, span = min(fits, default=(None, (0, 0)))
            if fit is not None and (fit is not Fit.INSIDE or len(words) > 1):
                yield Occurrence(file, number, line, *span, fit)


def paths_with(files: Sequence[File], name: str) -> Iterator[str]:
    """The files and folders that are called by it."""
    pattern, seen = _pattern(_words(name), re.IGNORECASE), set[str]()
    for file in files:
        spans = (found.span() for found in pattern.finditer(file.path, len(file.path) - len(file.relative)))
        if end := next((end for start, end in spans if _fit(file.path, start, end) is Fit.NAME), 0):
            path = file.path[: file.path.find("/", end) + 1] or file.path
            if path not in seen:
                seen.add(path)
                yield path


def _words(name: str) -> list[str]:
    """Chinese and the like split into overlapping pairs, and a name of marks alone into nothing."""
    words, unjoined = split(name), name.lower().translate(dict.fromkeys(map(ord, JOINERS)))
    return words if words and "".join(words) == unjoined else [name.lower()]


def _pattern(words: Sequence[str], flags: int = 0) -> re.Pattern[str]:
    return re.compile(f"(?:__|[{re.escape(JOINERS)}])?".join(map(re.escape, words)), flags)


def _fit(line: str, start: int, end: int) -> Fit:
    plural = _PLURAL.match(line, end)
    begins = _is_boundary(line, start) or _ESCAPE.search(line, max(start - 3, 0), start)
    if not begins or not (_is_boundary(line, end) or (plural and _is_boundary(line, plural.end()))):
        return Fit.INSIDE
    return Fit.WORDS if " " in line[start:end] or "." in line[start:end] else Fit.NAME


def _is_boundary(line: str, at: int) -> bool:
    """Whether a part of a name ends here: in `gift|_wrap`, `gift|Wrap`, `HTTP|Server` or `line|2`."""
    before, after, following = line[at - 1 : at] if at else "", line[at : at + 1], line[at + 1 : at + 2]
    if before.isdigit() and after.isdigit():
        return False
    if not _has_case(before) or not _has_case(after):
        return True
    return after.isupper() and (before.islower() or following.islower())


def _has_case(letter: str) -> bool:
    return letter.islower() or letter.isupper()
