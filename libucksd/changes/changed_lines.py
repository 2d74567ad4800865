"""Tells the references that are part of a change from those that it left alone."""

from bisect import bisect_left
from collections.abc import Iterator

from libucksd.changes.brackets import open_parentheses
from libucksd.changes.edits import Diff, FileEdits, carried, rows_between
from libucksd.changes.touched import Placer
from libucksd.graph.links import Link
from libucksd.index.index import Index
from libucksd.source.references.table import Use

_MOST_LINES_OF_A_CALL = 40


class ChangedLines:
    """The lines of a diff as the working tree numbers them, though the files may have been edited since."""

    def __init__(self, index: Index, diff: Diff, placer: Placer) -> None:
        self._index, self._placer = index, placer
        self._files = {placer.path(file): file for file in diff.files if file.rows}
        self._places: dict[str, list[float]] = {}

    def has(self, link: Link) -> bool:
        """A call is changed if any line of its arguments is."""
        path = link.file.path
        if path not in self._files:
            return False
        if path not in self._places:
            self._places[path] = sorted(self._placed(self._files[path], link))
        places = self._places[path]
        at = bisect_left(places, link.line)
        return at < len(places) and places[at] <= self._last_line(link)

    def _placed(self, file: FileEdits, link: Link) -> Iterator[float]:
        """A line that is gone lies half way between its neighbours."""
        is_applied = self._placer.is_applied
        side = file.change.new if is_applied else file.change.old
        since = [] if self._placer.is_current(file) else rows_between(side, link.file)
        for row in file.rows:
            if row.is_a_change and (line := carried(since, row.new if is_applied else row.old)):
                yield line if row.sign == ("+" if is_applied else "-") else line - 0.5

    def _last_line(self, link: Link) -> int:
        """Where the parentheses that its line opens are closed."""
        if link.use is not Use.CALL:
            return link.line
        lines = self._index.excerpt(self._index.row_at(link.file.path, link.line)).lines
        depths = open_parentheses(lines[link.line - 1 : link.line + _MOST_LINES_OF_A_CALL])
        return next((number for number, depth in enumerate(depths, link.line) if depth <= 0), link.line)
