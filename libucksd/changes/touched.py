"""What a change touches, in the terms of the index as it is now."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from libucksd.changes.definitions import definitions_in
from libucksd.changes.edits import Diff, Edit, FileEdits, Verb
from libucksd.changes.hunks import enclosing, trimmed
from libucksd.changes.imports import import_rows
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, definition_range
from libucksd.source.files.roles import Role


class Touched(NamedTuple):
    lines: Mapping[str, Sequence[str]]  # By path: the text of the lines that come or go.
    symbols: Sequence[Symbol]
    places: Sequence[tuple[str, int]] = ()  # Changed lines that are in no definition, as in a handler with no name.
    gone: Sequence[str] = ()  # The names of definitions that it takes away.
    altered: Sequence[str] = ()  # The lines of code that come or go, and the line above each run of them.
    heads: Sequence[str] = ()  # Of the blocks and calls around those.


class Placer:
    """Finds a diff's definitions in the index. An old commit's may have moved, and an unapplied one's are the old."""

    def __init__(self, index: Index, *, is_applied: bool) -> None:
        self._index, self.is_applied = index, is_applied
        self._definitions: dict[str, dict[str, Symbol]] = {}

    def path(self, file: FileEdits) -> str:
        return file.change.path if self.is_applied else file.change.old_path or file.change.path

    def is_current(self, file: FileEdits) -> bool:
        """Whether the diff's line numbers are those of the working tree."""
        side, number = file.change.new if self.is_applied else file.change.old, self._index.live.get(self.path(file))
        return bool(side and number is not None and self._index.files[number].key == side.key)

    def symbol(self, file: FileEdits, edit: Edit) -> Symbol | None:
        path, own = self.path(file), edit.new if self.is_applied else edit.old
        if not own:
            return None
        if self.is_current(file):
            return own._replace(row=self._index.row_at(path, own.line))
        if path not in self._definitions:
            self._definitions[path] = definitions_in(self._index, path)
        return self._definitions[path].get(own.qualified_name)


def touched_by(diff: Diff, placer: Placer) -> Touched:
    files = [file for file in diff.files if file.rows or file.change.old_path != file.change.new_path]
    files = [file for file in files if not file.change.unread]
    lines = {placer.path(file): [row.text for row in file.rows if row.sign != " "] for file in files}
    edited = [(file, edit) for file in files for edit in file.edits if edit.is_altered]
    beyond_comments = [(file, edit) for file, edit in edited if not edit.is_of_comments(file.change.path)]
    symbols = (placer.symbol(file, edit) for file, edit in beyond_comments or edited)
    places = [
        (placer.path(file), row.new if placer.is_applied else row.old)
        for file in filter(placer.is_current, files)
        for edit in file.edits
        for row in edit.changed_rows
        if not edit.name
    ]
    in_code = [file for file in files if file.change.role in (Role.SOURCE, Role.TEMPLATE)]
    edits = (edit for file in in_code for edit in file.edits)
    gone = [edit.old.name for edit in edits if edit.old and edit.verb in (Verb.REMOVED, Verb.RENAMED)]
    altered = [text for file in in_code for text in _altered_lines(file)]
    heads = [text for file in in_code for text in _heads(file)]
    return Touched(lines, list(dict.fromkeys(filter(None, symbols))), places, gone, altered, heads)


def _altered_lines(file: FileEdits) -> Iterator[str]:
    """The line above a change is often the `case` or the `if` that leads to it."""
    imports = import_rows(file)
    rows = [row for row in file.rows if row not in imports]
    yield from (row.text for row in rows if row.is_a_change)
    yield from (row.text for row, below in pairwise(rows) if row.sign == " " and below.is_a_change)


def _heads(file: FileEdits) -> Iterator[str]:
    lines = lines_of(file.change.new.parsed.text) if file.change.new else ()
    for edit in (own for own in file.edits if own.new and own.verb is Verb.CHANGED):
        yield from (text for run in edit.runs for text in enclosing(lines, trimmed(run, 0), edit.new))


def touched_files(index: Index, paths: Sequence[str]) -> Touched:
    symbols = [symbol for path in paths for symbol in definitions_in(index, path).values()]
    return Touched({path: [own.name for own in definitions_in(index, path).values()] for path in paths}, symbols)


def touched_symbols(index: Index, symbols: Sequence[Symbol]) -> Touched:
    lines: dict[str, list[str]] = {}
    for symbol in symbols:
        path, _, text = index.excerpt(symbol.row)
        lines.setdefault(path, []).extend(text[number - 1] for number in definition_range(index, symbol))
    return Touched(lines, symbols)
