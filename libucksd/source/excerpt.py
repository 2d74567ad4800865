"""A chunk with its text."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from libucksd.source.chunk import Chunk, Kind
from libucksd.source.syntax.comments import documentation_in
from libucksd.source.terms import IDENTIFIER

_DOCSTRING = re.compile(r"""\s*[ru]?("{3}|'{3})""")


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

    def whole_code(self) -> str:
        """A later part of a long definition keeps its declaration."""
        numbers = list(range(self.chunk.start, self.chunk.end + 1))
        if 0 < self.chunk.line < self.chunk.start:
            numbers.insert(0, self.chunk.line)
        return self.code(numbers)


def docstring_tail(excerpt: Excerpt) -> range:
    """The lines of a chunk's docstring or leading comment that come after its first paragraph."""
    _, chunk, lines = excerpt
    if chunk.kind < Kind.VARIABLE or not excerpt.declares:
        return range(0)
    first = next((n for n in range(chunk.line, min(chunk.end, chunk.line + 40)) if lines[n - 1].endswith(":")), 0) + 1
    if first > 1 and (opening := _DOCSTRING.match(lines[first - 1])) and lines[first - 1].count(opening[1]) == 1:
        last = next((n for n in range(first + 1, chunk.end + 1) if opening[1] in lines[n - 1]), chunk.end + 1)
    else:
        first = last = chunk.start
        while last < chunk.line - 1 and documentation_in(lines[last]) is not None:
            last += 1
    gap = next((n for n in range(first + 1, last) if not IDENTIFIER.search(lines[n - 1])), last)
    return range(min(gap, first + 4), last)
