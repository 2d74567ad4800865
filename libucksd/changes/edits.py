"""Sorts the changed lines of each file under the definitions that they are in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

import pygit2

from libucksd.base.patterns import lazy_regex
from libucksd.changes.definitions import definition_at, definitions_in
from libucksd.changes.signatures import declaration_lines, signature
from libucksd.changes.unconfirmed import Side, unconfirmed
from libucksd.changes.versions import FileChange
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, definition_range
from libucksd.source.chunk import Kind

_CONTEXT = 2
_ALIKE = 0.7  # The share of their words that two definitions must have in common to be one.
_MOST_COMPARED = 60
_WORD = lazy_regex(r"\w+")
_HASH_COMMENT, _SLASH_COMMENT = lazy_regex(r"\s*#"), lazy_regex(r"\s*(?://|/\*\*?$|\*(?:/?$| ))")
_TOKEN = lazy_regex(r"""^\s+|["'`].*|[^\s"'`]+""")


class Verb(Enum):
    CHANGED = "changed"
    ADDED = "added"
    REMOVED = "removed"
    RENAMED = "renamed"
    MOVED_IN = "moved from"
    MOVED_OUT = "moved to"


class Row(NamedTuple):
    """A line of a diff. A side that lacks it has the number of the next line there."""

    sign: str
    text: str
    old: int
    new: int

    @property
    def is_a_change(self) -> bool:
        return self.sign != " " and bool(self.text.strip())


@dataclass
class Edit:
    """What became of one definition. With neither side, it is the lines outside every definition."""

    verb: Verb = Verb.CHANGED
    old: Symbol | None = None
    new: Symbol | None = None
    changed_rows: list[Row] = field(default_factory=list)  # Those that are its own, and not its fields'.
    runs: list[list[Row]] = field(default_factory=list)  # What to show, with context. A field's are its type's.
    other_path: str = ""  # Of a move.
    declaration_rows: Sequence[Row] = ()  # The changed lines of its declaration, if its callers must agree with them.

    @property
    def is_signature(self) -> bool:
        return bool(self.declaration_rows)

    @property
    def name(self) -> str:
        symbol = self.new or self.old
        return symbol.qualified_name if symbol else ""

    @property
    def is_altered(self) -> bool:
        """Otherwise it only holds what changed, or a formatter has aligned it anew."""
        old, new = ([_spaced(row.text) for row in self.changed_rows if row.sign == sign] for sign in "-+")
        return self.verb is not Verb.CHANGED or old != new

    def is_of_comments(self, path: str) -> bool:
        """As far as the start of each changed line tells."""
        comment = _HASH_COMMENT if path.endswith((".py", ".rb", ".sh", ".ex", ".exs")) else _SLASH_COMMENT
        rows = self.changed_rows
        return self.verb is Verb.CHANGED and bool(rows) and all(comment.match(row.text) for row in rows)


class FileEdits(NamedTuple):
    change: FileChange
    rows: Sequence[Row]
    edits: Sequence[Edit]
    is_misread: bool = False  # Its two sides have other definitions than its changed lines account for.

    def lines_with(self, sign: str) -> int:
        return sum(row.sign == sign for row in self.rows)


class Diff(NamedTuple):
    """The symbols of its edits are those of its two indexes, which hold the changed files alone."""

    old: Index
    new: Index
    files: Sequence[FileEdits]


def diff_of(changes: Sequence[FileChange]) -> Diff:
    old, new = Index([own.old for own in changes if own.old]), Index([own.new for own in changes if own.new])
    files = []
    for change in changes:
        hunks = list(_hunks(change.old, change.new))
        if rows := [row for hunk in hunks for row in hunk]:
            sorter = _Sorter(old, new, change, rows)
            files.append(FileEdits(change, rows, sorter.edits(hunks), sorter.is_misread))
        else:
            files.append(FileEdits(change, [], []))
    diff = Diff(old, new, files)
    _mark_moves(diff)
    return diff


def carried(rows: Iterable[Row], line: int, *, is_forward: bool = True) -> int | None:
    """The number that a line has on the other side, or None if it is not there."""
    shift = 0
    for row in rows:
        own, other, sign = (row.old, row.new, "-") if is_forward else (row.new, row.old, "+")
        if row.sign in (sign, " ") and own == line:
            return None if row.sign == sign else other
        if own > line:
            break
        if row.sign != " ":
            shift += -1 if row.sign == sign else 1
    return line + shift


def rows_between(old: File | None, new: File | None) -> list[Row]:
    return [row for hunk in _hunks(old, new) for row in hunk]


def _hunks(old: File | None, new: File | None) -> Iterator[list[Row]]:
    old_text, new_text = (file.parsed.source() + b"\n" if file and file.parsed.chunks else b"" for file in (old, new))
    flag = pygit2.enums.DiffOption.INDENT_HEURISTIC | pygit2.enums.DiffOption.FORCE_TEXT
    for hunk in pygit2.Patch.create_from(old_text, new_text, flag=flag, context_lines=_CONTEXT).hunks:
        old_line, new_line, rows = max(hunk.old_start, 1), max(hunk.new_start, 1), []
        for line in hunk.lines:
            rows.append(Row(line.origin, line.content.removesuffix("\n"), old_line, new_line))
            old_line += line.origin != "+"
            new_line += line.origin != "-"
        yield rows


def _is_parsed(file: File | None) -> bool:
    return not (file and file.parsed.fallback)


class _Sorter:
    def __init__(self, old: Index, new: Index, change: FileChange, rows: Sequence[Row]) -> None:
        self._old, self._new, self._change = old, new, change
        removed = {row.old: (row.new, row.text) for row in rows if row.sign == "-"}
        added = {row.new: (row.old, row.text) for row in rows if row.sign == "+"}
        old_side = Side(definitions_in(old, change.old_path), removed, _is_parsed(change.old))
        new_side = Side(definitions_in(new, change.new_path), added, _is_parsed(change.new))
        doubtful = unconfirmed(old_side, new_side) | unconfirmed(new_side, old_side)
        self.is_misread = bool(doubtful)
        before = {name: own for name, own in old_side.definitions.items() if name not in doubtful}
        self._after = {name: own for name, own in new_side.definitions.items() if name not in doubtful}
        self._renames = self._find_renames(before)
        self._before = {self._renamed(name): symbol for name, symbol in before.items()}

    def edits(self, hunks: Sequence[Sequence[Row]]) -> list[Edit]:
        edits: dict[str, Edit] = {}

        def edit_of(name: str) -> Edit:
            return edits.setdefault(name, self._edit(name))

        for hunk in hunks:
            runs: dict[str, list[Row]] = {}
            for row in hunk:
                owner, section = self._owner(row)
                runs.setdefault(section, []).append(row)
                if row.is_a_change:
                    edit_of(owner).changed_rows.append(row)
            for name, run in runs.items():
                if any(row.is_a_change for row in run):
                    edit_of(name).runs.append(run)
        # A field that a constructor sets has no lines of its own.
        for name in sorted(self._before.keys() ^ self._after.keys()):
            edit_of(self._outermost(name))
        for edit in edits.values():
            self._complete(edit)
        return list(edits.values())

    def _owner(self, row: Row) -> tuple[str, str]:
        """The definition that it is in, and the one that it is shown under."""
        if row.sign == "-":
            symbol = definition_at(self._old, self._change.old_path, row.old)
            name = self._renamed(symbol.qualified_name) if symbol else ""
        else:
            symbol = definition_at(self._new, self._change.new_path, row.new)
            name = symbol.qualified_name if symbol else ""
        is_small = symbol and symbol.end and symbol.kind is Kind.VARIABLE
        return self._outermost(name), self._outermost(name.rpartition(".")[0] if is_small else name)

    def _outermost(self, name: str) -> str:
        """The members of a type that comes or goes are not listed."""
        scope = name.rpartition(".")[0]
        return self._outermost(scope) if (scope in self._before) != (scope in self._after) else name

    def _edit(self, name: str) -> Edit:
        old, new = self._before.get(name), self._after.get(name)
        if old and new:
            return Edit(Verb.RENAMED if old.qualified_name in self._renames else Verb.CHANGED, old, new)
        return Edit(Verb.ADDED if new else Verb.REMOVED if old else Verb.CHANGED, old, new)

    def _complete(self, edit: Edit) -> None:
        if not (edit.old and edit.new and edit.changed_rows):
            return
        # Of overloads, the one that was edited.
        row = edit.changed_rows[0]
        lines = (row.new, row.new - 1) if row.sign == "-" else (row.new,)
        around = (definition_at(self._new, self._change.new_path, line) for line in lines)
        edit.new = next((own for own in around if own and own.qualified_name == edit.name), edit.new)
        if edit.new.kind is Kind.FUNCTION and edit.verb is Verb.CHANGED:
            rows = list(filter(self._is_in_a_declaration, edit.changed_rows))
            if rows and self._has_another_signature(edit.old, edit.new, rows[0]):
                edit.declaration_rows = rows

    def _has_another_signature(self, old: Symbol, new: Symbol, row: Row) -> bool:
        before = definition_at(self._old, self._change.old_path, row.old)
        after = definition_at(self._new, self._change.new_path, row.new)
        if before and after and before.name == after.name == new.name:  # Of overloads, the one that has the row.
            old, new = before, after
        return signature(self._old, old) != signature(self._new, new)

    def _is_in_a_declaration(self, row: Row) -> bool:
        change = self._change
        index, path, line = (
            (self._old, change.old_path, row.old) if row.sign == "-" else (self._new, change.new_path, row.new)
        )
        symbol = definition_at(index, path, line)
        return symbol is not None and line in declaration_lines(index, symbol)

    def _find_renames(self, before: Mapping[str, Symbol]) -> dict[str, str]:
        def only_in(index: Index, own: Mapping[str, Symbol], other: Mapping[str, Symbol]) -> dict[Symbol, Counter[str]]:
            alone = [symbol for name, symbol in own.items() if name not in other]
            outermost = [symbol for symbol in alone if symbol.scope not in own or symbol.scope in other]
            return {symbol: _words(index, symbol) for symbol in outermost[:_MOST_COMPARED]}

        gone, came = only_in(self._old, before, self._after), only_in(self._new, self._after, before)
        pairs = [
            (_likeness(gone[old], came[new]), old.qualified_name, new.qualified_name)
            for old in gone
            for new in came
            if old.kind is new.kind and (old.scope == new.scope or old.name == new.name)
        ]
        renames: dict[str, str] = {}
        for likeness, old_name, new_name in sorted(pairs, reverse=True):
            if likeness >= _ALIKE and old_name not in renames and new_name not in renames.values():
                renames[old_name] = new_name
        return renames

    def _renamed(self, name: str) -> str:
        scope, dot, last = name.rpartition(".")
        return self._renames.get(name) or (self._renamed(scope) + dot + last if scope else name)


def _mark_moves(diff: Diff) -> None:
    edits = [(file.change.path, edit) for file in diff.files for edit in file.edits]
    added = {edit.new.name: (path, edit) for path, edit in edits if edit.new and edit.verb is Verb.ADDED}
    for path, edit in edits:
        if edit.old and edit.verb is Verb.REMOVED and edit.old.name in added:
            new_path, arrival = added[edit.old.name]
            assert arrival.new
            if new_path != path and _likeness(_words(diff.old, edit.old), _words(diff.new, arrival.new)) >= _ALIKE:
                edit.verb, edit.other_path = Verb.MOVED_OUT, new_path
                arrival.verb, arrival.other_path = Verb.MOVED_IN, path


def _spaced(line: str) -> list[str]:
    """Its indentation counts, and so does all that may be in a string."""
    return _TOKEN.findall(line)


def _words(index: Index, symbol: Symbol) -> Counter[str]:
    lines, numbers = index.excerpt(symbol.row).lines, definition_range(index, symbol)
    words = _WORD.findall("\n".join(lines[numbers.start - 1 : numbers.stop - 1]))
    return Counter(word for word in words if word != symbol.name)


def _likeness(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / max(one.total() + other.total(), 1)
