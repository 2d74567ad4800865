"""What the graph finds."""

from collections.abc import Iterable
from typing import NamedTuple

from libucksd.graph.source import Declaration
from libucksd.index.index import File
from libucksd.source.references.table import Use


class Link(NamedTuple):
    """A line that refers to something."""

    file: File
    line: int
    use: Use
    is_sure: bool
    is_parsed: bool = True  # Otherwise its use is a guess.


class Target(NamedTuple):
    """One thing that the repo defines, with all of its overloads and parts."""

    declarations: tuple[Declaration, ...]

    @property
    def first(self) -> Declaration:
        return self.declarations[0]


def one_a_line(links: Iterable[Link]) -> list[Link]:
    """The sure ones first, and then by place."""
    found: dict[tuple[str, int], Link] = {}
    for link in sorted(links, key=lambda link: (not link.is_sure, link.file.path, link.line, link.use is not Use.CALL)):
        found.setdefault((link.file.path, link.line), link)
    return list(found.values())
