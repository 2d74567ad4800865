"""A file's scopes, and which one a place is in."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

from libucksd.source.references.table import FILE_SCOPE, Enclosure

END = 2**31 - 1
_MAX_DEPTH = 200  # Deeper ones are taken for part of the scope around them.


class Opening(NamedTuple):
    start: int
    end: int
    enclosure: Enclosure
    node: int  # Its id.

    @classmethod
    def of(cls, node: Node, enclosure: Enclosure, last: Node | None = None) -> "Opening":
        return cls(node.start_byte, (last or node).end_byte, enclosure, node.id)


class Scopes:
    def __init__(self, openings: Sequence[Opening]) -> None:
        self.openings = [Opening(0, END, Enclosure.FILE, 0), Opening(0, END, Enclosure.FILE, 0)]
        self.parents = [FILE_SCOPE, FILE_SCOPE]
        self.of_node: dict[int, int] = {}
        self._borders, self._beyond = [0], [FILE_SCOPE]  # Each position at which the scope changes, and the new one.
        around = [FILE_SCOPE]
        for opening in sorted(openings, key=lambda own: (own.start, -own.end, own.enclosure)):
            self._close(around, opening.start)
            if len(around) < _MAX_DEPTH and opening.node not in self.of_node:
                self.of_node[opening.node] = len(self.openings)
                self._borders.append(opening.start)
                self._beyond.append(len(self.openings))
                self.parents.append(around[-1])
                self.openings.append(opening._replace(end=min(opening.end, self.openings[around[-1]].end)))
                around.append(len(self.openings) - 1)
        self._close(around, END - 1)

    def at(self, position: int) -> int:
        return self._beyond[bisect_right(self._borders, position) - 1]

    def around(self, node: Node) -> int:
        """Not one that the node itself opens."""
        start, end = node.byte_range
        for scope in self.outward(self.at(start)):
            own = self.openings[scope]
            is_as_large = (own.start, own.end) == (start, end) and own.enclosure is Enclosure.BLOCK
            if own.start < start or (own.end > end and own.node != node.id) or is_as_large:
                return scope
        return FILE_SCOPE

    def nearest(self, scope: int, *enclosures: Enclosure) -> int:
        return next((own for own in self.outward(scope) if self.openings[own].enclosure in enclosures), FILE_SCOPE)

    def outward(self, scope: int) -> Iterator[int]:
        while scope != FILE_SCOPE:
            yield scope
            scope = self.parents[scope]
        yield FILE_SCOPE

    def _close(self, around: list[int], position: int) -> None:
        while self.openings[around[-1]].end <= position:
            self._borders.append(self.openings[around.pop()].end)
            self._beyond.append(around[-1])
