"""Tells the changes that only alter what a file imports."""

from libucksd.changes.edits import FileEdits, Row
from libucksd.index.index import File, lines_of
from libucksd.source.files.roles import Role
from libucksd.source.syntax.imports import opens_an_import


def import_rows(file: FileEdits) -> set[Row]:
    if file.change.role not in (Role.SOURCE, Role.TEST):
        return set()
    lines = {"-": _import_lines(file.change.old), "+": _import_lines(file.change.new)}
    changed = (row for row in file.rows if row.is_a_change)
    return {row for row in changed if (row.old if row.sign == "-" else row.new) in lines[row.sign]}


def _import_lines(file: File | None) -> set[int]:
    """Of statements that are not indented, up to the bracket that closes each."""
    found, depth = set(), 0
    for number, line in enumerate(lines_of(file.parsed.text) if file else (), 1):
        if depth > 0 or (opens_an_import(line) and not line[0].isspace()):
            found.add(number)
            depth = max(depth + sum(map(line.count, "({")) - sum(map(line.count, ")}")), 0)
    return found
