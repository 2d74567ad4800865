"""Writes a diff within a size: a line for each file, and as many of the changed lines as there is room for."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.changes.definitions import short_name
from libucksd.changes.edits import Diff, Edit, FileEdits, Row, Verb
from libucksd.changes.imports import import_rows
from libucksd.changes.touched import Placer
from libucksd.changes.versions import EXCLUDED
from libucksd.index.index import Index
from libucksd.index.symbols import definition_range
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_LINE_CHARS = 400
_ROOM_FOR_THE_REST = 400
_LARGE = 3  # Times the room.
_MANY_FOLDERS, _MANY_FILES = 12, 20
_FEW_FILES = 3
_NAMES_A_FILE = (40, 8, 3)  # Each is tried until all files fit.
_FOLDED = {Role.FOREIGN: "generated or vendored", Role.DATA: "data or translations"}
_CODE = (Role.SOURCE, Role.TEMPLATE)
_SMALL_ROWS, _ROOM_FOR_SMALL_EDITS = 12, 1100
_NEW_ROWS = 40  # A longer addition is one look away, and would crowd out what was altered.


class Written(NamedTuple):
    lines: list[str]
    remarks: list[str]
    is_cut: bool = False  # Files are listed without some of their changed lines.


class Layout:
    def __init__(self, index: Index, diff: Diff, placer: Placer) -> None:
        self._index, self._placer, self._all = index, placer, diff.files
        self.file_count = len(diff.files)
        roles = Counter(file.change.role for file in diff.files)
        self._listed, self._folded = list[FileEdits](), defaultdict[str, list[FileEdits]](list)
        self._has_imports = False
        for file in diff.files:
            role, change = file.change.role, file.change
            if change.unread:
                self._folded[change.unread].append(file)
            elif role in _FOLDED and (role is Role.FOREIGN or roles[role] > _FEW_FILES):
                self._folded[_FOLDED[role]].append(file)
            elif not file.rows and change.old_path == change.new_path:
                self._folded["only the mode, line ends or a redacted value"].append(file)
            else:
                self._listed.append(shorter := _without_imports(file))
                if shorter.edits != file.edits:
                    self._has_imports = True

    def totals(self) -> str:
        unread = sum(bool(file.change.unread) for file in self._all)
        if unread == self.file_count:
            return counted(self.file_count, "file")
        sizes = _sizes(self._all) or "no lines"
        return f"{counted(self.file_count, 'file')}, {sizes}{f' (not counting {unread:,})' if unread else ''}"

    def lines(self, room: int, *, with_rows: bool, with_docs: bool = True) -> Written:
        folded = [_folded_line(reason, files) for reason, files in self._folded.items()]
        room -= _size(folded)
        for most in _NAMES_A_FILE:
            heads = [self._head(file, file.edits, most) for file in self._listed]
            if _size(heads) <= room:
                break
        else:
            return Written([*self._largest_files(room), *folded], ["give a path for the rest, and for the lines"])
        if not with_rows:
            return Written([*heads, *folded], [])
        shown = self._edits_that_fit(room - _size(heads), with_docs=with_docs)
        lines = []
        for file in self._listed:
            lines.append(self._head(file, [edit for edit in file.edits if id(edit) not in shown], most))
            lines += [line for edit in file.edits if id(edit) in shown for line in self._rows(file, edit)]
        kept = (file for file in self._listed if file.change.new_path)
        is_cut = any(edit.runs and id(edit) not in shown for file in kept for edit in file.edits)
        remark = "for the lines that are not shown, give a path or raise max_tokens"
        if is_cut:
            return Written([*lines, *folded], [remark], is_cut=True)
        return Written([*lines, *folded], ["imports not shown"] if self._has_imports else [])

    def _edits_that_fit(self, room: int, *, with_docs: bool) -> set[int]:
        """By their ids. A large change gets its signatures, and the small edits that a name would not hint at."""
        edits = [(file, edit) for file in self._listed if file.change.new_path for edit in file.edits if edit.runs]
        edits = [(file, edit) for file, edit in edits if with_docs or file.change.role not in (Role.DOCS, Role.HISTORY)]
        sizes = {id(edit): _size(self._rows(file, edit)) for file, edit in edits}
        if sum(sizes.values()) > room and len(self._listed) > 1:
            edits = [(file, edit) for file, edit in edits if _is_worth_its_lines(file, edit)]
            if sum(sizes[id(edit)] for _, edit in edits) > _LARGE * room:
                small = _small_edits(edits, sizes)
                edits = [(file, edit) for file, edit in edits if edit.is_signature or id(edit) in small]
                edits = edits if len(self._listed) <= _MANY_FILES else []
        edits.sort(key=lambda own: (own[0].change.role, own[1].verb is not Verb.CHANGED, not own[1].is_signature))
        edits.sort(key=lambda own: own[1].is_of_comments(own[0].change.path))
        edits.sort(key=lambda own: bool(own[0].change.mark))  # The commits' lines come first.
        shown = set()
        for _, edit in edits:
            if sizes[id(edit)] <= room:
                room -= sizes[id(edit)]
                shown.add(id(edit))
        return shown

    def _largest_files(self, room: int) -> list[str]:
        """The rest are counted by folder."""
        by_size = sorted(self._listed, key=lambda file: (file.change.role, -len(file.rows)))
        lines = []
        for file in by_size:
            line = self._head(file, file.edits, _FEW_FILES)
            if (room := room - len(line) - 1) < _ROOM_FOR_THE_REST:
                break
            lines.append(line)
        return [*sorted(lines), _folded_line("smaller changes", by_size[len(lines) :], _MANY_FOLDERS)]

    def _head(self, file: FileEdits, edits: Sequence[Edit], most: int) -> str:
        change = file.change
        if not change.old_path or not change.new_path:
            state = " (new)" if change.new_path else " (deleted)"
        else:
            state = f" (was {change.old_path})" if change.old_path != change.new_path else ""
        if change.mark:
            state += f" ({change.mark})"
        # The keys that a value gains are part of that value's change.
        values = {edit.name for edit in file.edits if edit.new and edit.new.kind is Kind.VARIABLE}
        edits = [edit for edit in edits if not (edit.verb is Verb.ADDED and edit.new and edit.new.scope in values)]
        named = sorted((edit for edit in edits if edit.name and edit.is_altered), key=_urgency)
        labels = [self._label(file, edit, with_verb=bool(change.old_path and change.new_path)) for edit in named[:most]]
        if named[most:]:
            labels.append(f"{len(named) - most:,} more")
        return f"{change.path}{state} {_sizes([file])}".rstrip() + (f": {', '.join(labels)}" if labels else "")

    def _label(self, file: FileEdits, edit: Edit, *, with_verb: bool = True) -> str:
        label, notes = short_name(edit.name), []
        if symbol := self._placer.symbol(file, edit):
            lines = definition_range(self._index, symbol)
            label += f" {lines.start}-{lines[-1]}" if len(lines) > 1 else f" {lines.start}"
        if edit.verb is Verb.RENAMED and edit.old:
            notes.append(f"renamed from {short_name(edit.old.qualified_name)}")
        elif edit.other_path or (with_verb and edit.verb is not Verb.CHANGED):
            notes.append(f"{edit.verb.value} {edit.other_path}".rstrip())
        elif edit.is_signature:
            notes.append("signature")
        if not symbol and edit.new and (edit.old or not self._placer.is_current(file)) and self._placer.is_applied:
            notes.append("not there now")
        return f"{label} ({', '.join(notes)})" if notes else label

    def _rows(self, file: FileEdits, edit: Edit) -> Iterator[str]:
        label = self._label(file, edit) if edit.name and edit.runs else ""
        symbol = self._placer.symbol(file, edit)
        start = definition_range(self._index, symbol).start if symbol else 0
        for run in map(_trimmed, edit.runs):
            indent = min(len(row.text) - len(row.text.lstrip()) for row in run if row.text.strip())
            has_a_place = self._placer.is_current(file) and run[0].new != start and (edit.new or not edit.name)
            yield " ".join(filter(None, ("@@", label, f"at {run[0].new}" if has_a_place else "")))
            yield from (row.sign + _cut(row.text[indent:]) for row in run)
            label = ""


def _trimmed(run: Sequence[Row]) -> Sequence[Row]:
    """One line before the change places it, unless that is blank or only a bracket."""
    changed = [at for at, row in enumerate(run) if row.is_a_change]
    has_context = changed[0] and any(map(str.isalnum, run[changed[0] - 1].text))
    return run[changed[0] - 1 if has_context else changed[0] : changed[-1] + 1]


def _without_imports(file: FileEdits) -> FileEdits:
    """They follow from the rest of the file's change, if it has any."""
    imports = import_rows(file)
    if all(row in imports for row in file.rows if row.is_a_change):
        return file

    def others(edit: Edit) -> Edit:
        return replace(edit, runs=[run for run in edit.runs if any(own.is_a_change for own in set(run) - imports)])

    return file._replace(edits=[edit if edit.name else others(edit) for edit in file.edits])


def _urgency(edit: Edit) -> tuple[bool, bool]:
    """What may break other code comes first, and variables last."""
    symbol = edit.new or edit.old
    is_contained = edit.verb in (Verb.CHANGED, Verb.ADDED, Verb.MOVED_IN) and not edit.is_signature
    return is_contained, bool(symbol and symbol.kind is Kind.VARIABLE)


def _cut(text: str) -> str:
    return text[:_LINE_CHARS] + ("…" if len(text) > _LINE_CHARS else "")


def _is_worth_its_lines(file: FileEdits, edit: Edit) -> bool:
    is_outside = not edit.name and not any(own.kind is Kind.VARIABLE for other in file.edits if (own := other.new))
    if file.change.role is Role.TEST or (file.change.role is Role.SOURCE and is_outside):  # Mostly imports.
        return False
    if edit.verb in (Verb.REMOVED, Verb.MOVED_IN, Verb.MOVED_OUT):
        return False
    return sum(map(len, edit.runs)) <= _NEW_ROWS or (edit.verb is not Verb.ADDED and bool(file.change.old_path))


def _small_edits(edits: Sequence[tuple[FileEdits, Edit]], sizes: Mapping[int, int]) -> set[int]:
    """By their ids: those that change a few lines of a definition, the smallest first."""
    in_source = [edit for file, edit in edits if file.change.role in _CODE and edit.verb is Verb.CHANGED]
    small = [edit for edit in in_source if len(edit.changed_rows) <= _SMALL_ROWS and not _is_cosmetic(edit)]
    chosen, room = set[int](), _ROOM_FOR_SMALL_EDITS
    for edit in sorted(small, key=lambda edit: sizes[id(edit)]):
        if (room := room - sizes[id(edit)]) >= 0:
            chosen.add(id(edit))
    return chosen


def _is_cosmetic(edit: Edit) -> bool:
    """Its sides differ only in case and spaces."""
    old, new = ("".join(row.text for row in edit.changed_rows if row.sign == sign) for sign in "-+")
    return "".join(old.lower().split()) == "".join(new.lower().split())


def _folded_line(reason: str, files: Sequence[FileEdits], most: int = _FEW_FILES) -> str:
    title = f"{reason[:1].upper()}{reason[1:]}"
    if reason == EXCLUDED:
        return f"{title}: {counted(len(files), 'file')}"
    if len(files) <= _FEW_FILES:
        return f"{title}: {', '.join(file.change.path for file in files)} {_sizes(files)}".rstrip()
    folders = Counter(posixpath.dirname(file.change.path) or "." for file in files).most_common()
    places = [f"{folder}/ {count:,}" for folder, count in folders[:most]]
    if folders[most:]:
        places.append("…")
    return f"{title}: {len(files):,} files ({', '.join(places)}) {_sizes(files)}".rstrip()


def _sizes(files: Sequence[FileEdits]) -> str:
    counts = {sign: sum(file.lines_with(sign) for file in files) for sign in "+-"}
    return " ".join(f"{sign}{count:,}" for sign, count in counts.items() if count)


def _size(lines: Iterable[str]) -> int:
    return sum(len(line) + 1 for line in lines)
