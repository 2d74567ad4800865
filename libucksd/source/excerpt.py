"""A chunk with its text."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import Chunk
from libucksd.source.syntax.comments import documentation_in
from libucksd.source.terms import IDENTIFIER

_DOCSTRING = lazy_regex(r"""\s*[ru]?("{3}|'{3})""")


class Excerpt(NamedTuple):
    """A chunk with the lines of its whole file."""

    path: str
    chunk: Chunk
    lines: Sequence[str]

    @property
    def body(self) -> Sequence[str]:
        return self.lines[self.chunk.start - 1 : self.chunk.end]

    @property
    def declares(self) -> bool:
        return self.chunk.start <= self.chunk.line <= self.chunk.end

    def code(self, numbers: Iterable[int]) -> str:
        return textwrap.dedent("\n".join(self.lines[number - 1] for number in numbers)).strip("\n")

    def whole_numbers(self) -> list[int]:
        """A later part of a long definition keeps its declaration."""
        numbers = list(range(self.chunk.start, self.chunk.end + 1))
        if 0 < self.chunk.line < self.chunk.start:
            numbers.insert(0, self.chunk.line)
        return numbers

    def whole_code(self) -> str:
        return self.code(self.whole_numbers())


def docstring_tail(lines: Sequence[str], definition: range, declared: int) -> range:
    """The lines of a docstring or leading comment that come after its first paragraph."""
    end = definition[-1]
    first = next((n for n in range(declared, min(end, declared + 60)) if lines[n - 1].endswith(":")), 0) + 1
    if first > 1 and (opening := _DOCSTRING.match(lines[first - 1])) and lines[first - 1].count(opening[1]) == 1:
        last = next((n for n in range(first + 1, end + 1) if opening[1] in lines[n - 1]), end + 1)
    else:
        first = last = definition.start
        while last < declared - 1 and documentation_in(lines[last]) is not None:
            last += 1
        # Only a line that closes the comment is worth keeping.
        if last < declared and IDENTIFIER.search(lines[last - 1]) and "*/" not in lines[last - 1]:
            last += 1
    text = next((n for n in range(first, last) if IDENTIFIER.search(lines[n - 1])), first)
    gap = next((n for n in range(text + 1, last) if not IDENTIFIER.search(lines[n - 1])), last)
    return range(min(gap, text + 4), last)
