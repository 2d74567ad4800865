"""Writes a diff within a size: a line for each file, and as many of the changed lines as there is room for."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.changes.definitions import short_name
from libucksd.changes.edits import Diff, Edit, FileEdits, Verb
from libucksd.changes.hunks import digest, enclosing, trimmed, written
from libucksd.changes.imports import import_rows
from libucksd.changes.touched import Placer
from libucksd.changes.versions import EXCLUDED
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import definition_range
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

_ROOM_FOR_THE_REST = 400
_LARGE = 3  # Times the room.
_MANY_FOLDERS, _MANY_FILES = 12, 40
_FEW_FILES = 3
_CROWDED = 6  # Among more files, the definitions of tests are only counted.
_NAMES_A_FILE = (40, 8, 3)  # Each is tried until all files fit.
_FOLDED = {Role.FOREIGN: "generated or vendored", Role.DATA: "data or translations"}
_CODE = (Role.SOURCE, Role.TEMPLATE, Role.CONFIG, Role.SQL)
_FEW_RUNS = 6  # So few get a second line of context.
_SHARE_FOR_DIGESTS = 0.3
_SMALL_ROWS = 12
_NEW_FILE_ROWS, _SHARE_FOR_NEW_FILES = 80, 0.5
_NEW_ROWS = 40  # A longer addition is one look away, and would crowd out what was altered.


class Written(NamedTuple):
    lines: list[str]
    remark: str = ""  # What it has of the changed lines.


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
        kept = (file for file in self._listed if file.change.new_path)
        self._edits = [(file, edit) for file in kept for edit in file.edits if edit.runs]
        self._context = 2 if sum(len(edit.runs) for _, edit in self._edits) <= _FEW_RUNS else 1

    @cached_property
    def size(self) -> int:
        """The room that all of it needs."""
        heads = (self._head(file, [own for own in file.edits if not _has_lines(file, own)]) for file in self._listed)
        return _size([*heads, *self._folded_lines()]) + sum(self._sizes.values())

    @cached_property
    def _sizes(self) -> dict[int, int]:
        """By the ids of the edits."""
        return {id(edit): _size(self._rows(file, edit)) for file, edit in self._edits}

    def totals(self) -> str:
        unread = sum(bool(file.change.unread) for file in self._all)
        if unread == self.file_count:
            return counted(self.file_count, "file")
        sizes = _sizes(self._all) or "no lines"
        return f"{counted(self.file_count, 'file')}, {sizes}{f' (not counting {unread:,})' if unread else ''}"

    def lines(self, room: int, *, with_rows: bool) -> Written:
        folded = self._folded_lines()
        if with_rows and self.size <= room:
            return Written([*self._files(self._sizes.keys(), {}, _NAMES_A_FILE[0]), *folded], self._all_shown())
        room -= _size(folded)
        for most in _NAMES_A_FILE:
            heads = self._files(set(), {}, most)
            if _size(heads) <= room:
                break
        else:
            return Written([*self._largest_files(room), *folded], "give a path for the rest, and for the lines")
        if not with_rows:
            return Written([*heads, *folded])
        room -= _size(heads)
        digests = self._digests(room if len(self._listed) <= _MANY_FILES else 0)
        shown = self._edits_that_fit(room - sum(map(_size, digests.values())), digests, most)
        left_out = [edit for _, edit in self._edits if id(edit) not in shown]
        count = sum(row.is_a_change for edit in left_out for run in edit.runs for row in run)
        remark = f"{counted(count, 'changed line')} not shown, of what is named on a file's line or has no @@"
        return Written([*self._files(shown, digests, most), *folded], remark if count else self._all_shown())

    def _folded_lines(self) -> list[str]:
        return [_folded_line(reason, files) for reason, files in self._folded.items()]

    def _all_shown(self) -> str:
        has_only_named = bool(self._folded) or any(not file.change.new_path for file in self._listed)
        but = ["imports"] * self._has_imports + ["files that are only named"] * has_only_named
        return f"all changed lines shown{' but ' if but else ''}{' and '.join(but)}" if self._edits else ""

    def _files(self, shown: Set[int], digests: Mapping[int, Sequence[str]], most: int) -> list[str]:
        lines = []
        for file in self._listed:
            left_out = [edit for edit in file.edits if id(edit) not in shown]
            is_in_part = any(id(edit) in shown or id(edit) in digests for edit in file.edits)
            has_others = is_in_part and any(edit.runs and not (edit.name and edit.is_altered) for edit in left_out)
            head = self._head(file, [edit for edit in left_out if id(edit) not in digests], most)
            lines.append(head + (" (and other lines)" if has_others and file.change.old_path else ""))
            for edit in file.edits:
                lines += self._rows(file, edit) if id(edit) in shown else digests.get(id(edit), ())
        return lines

    def _digests(self, room: int) -> dict[int, list[str]]:
        """By the ids of their edits, signatures first and then types. Comments get only a share of the room."""
        found, kept_back = {}, room * (1 - _SHARE_FOR_DIGESTS)
        edits = sorted(self._edits, key=lambda own: not (own[1].new and own[1].new.kind is Kind.TYPE))
        for file, edit in sorted(edits, key=lambda own: not own[1].is_signature):
            what, rows = digest(edit)
            if rows and file.change.role is Role.SOURCE:
                lines = [f"@@ {self._label(file, edit)}, {what}", *written(rows)]
                if _size(lines) <= room - (0 if edit.is_signature else kept_back):
                    room -= _size(lines)
                    found[id(edit)] = lines
        return found

    def _edits_that_fit(self, room: int, digests: Mapping[int, Sequence[str]], most: int) -> set[int]:
        """By their ids. A large change gets its signatures, and the small edits that a name would not hint at."""
        sizes, first = self._sizes, self._new_files(room * _SHARE_FOR_NEW_FILES)
        first_ids = {id(edit) for _, edit in first}
        edits = [(file, edit) for file, edit in self._edits if id(edit) not in first_ids]
        if len(self._listed) > 1:
            edits = [(file, edit) for file, edit in edits if _is_worth_its_lines(file, edit)]
            if sum(sizes[id(edit)] for _, edit in edits) > _LARGE * room:
                edits = [(file, edit) for file, edit in edits if edit.is_signature or _is_small(file, edit)]
                edits = edits if len(self._listed) <= _MANY_FILES else []
        edits = sorted(edits, key=lambda own: (own[1].verb is not Verb.CHANGED, sizes[id(own[1])]))
        repeats = _repeats(edit for _, edit in edits)
        edits.sort(key=lambda own: id(own[1]) in repeats)
        edits = [*first, *edits]
        edits.sort(key=lambda own: (own[0].change.role not in _CODE, own[1].is_of_comments(own[0].change.path)))
        edits.sort(key=lambda own: bool(own[0].change.mark))  # The commits' lines come first.
        shown = set()
        for file, edit in edits:
            # Its lines take the place of its digest, or of its name.
            is_named = edit.name and edit.is_altered and len(file.edits) <= most
            saved = _size(digests.get(id(edit), ())) or (len(self._label(file, edit)) if is_named else 0)
            if sizes[id(edit)] - saved <= room:
                room -= sizes[id(edit)] - saved
                shown.add(id(edit))
        return shown

    def _new_files(self, room: float) -> list[tuple[FileEdits, Edit]]:
        """The edits of the short new source files that fit whole. The rest of a change is often there to use them."""
        found: list[tuple[FileEdits, Edit]] = []
        new = [file for file in self._listed if not file.change.old_path and file.change.role is Role.SOURCE]
        for file in sorted(new, key=lambda own: len(own.rows)) if len(self._listed) <= _MANY_FILES else ():
            edits = [edit for edit in file.edits if edit.runs]
            edits = [edit for edit in edits if edit.name] or edits  # The rest is mostly imports.
            size = sum(self._sizes[id(edit)] for edit in edits)
            if len(file.rows) <= _NEW_FILE_ROWS and size <= room:
                room -= size
                found += [(file, edit) for edit in edits]
        return found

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

    def _head(self, file: FileEdits, edits: Sequence[Edit], most: int = _NAMES_A_FILE[0]) -> str:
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
        if change.role is Role.TEST and len(self._listed) > _CROWDED and named[_FEW_FILES:]:
            return f"{change.path}{state} {_sizes([file])}: {counted(len(named), 'definition')}"
        labels = [self._label(file, edit, with_verb=bool(change.old_path and change.new_path)) for edit in named[:most]]
        if named[most:]:
            labels.append(f"{len(named) - most:,} more")
        return f"{change.path}{state} {_sizes([file])}".rstrip() + (f": {', '.join(labels)}" if labels else "")

    def _label(self, file: FileEdits, edit: Edit, *, with_verb: bool = True) -> str:
        # A class that its file is named after is not named again for each member.
        stem = posixpath.splitext(posixpath.basename(file.change.path))[0]
        label, notes = short_name(edit.name).removeprefix(f"{stem}."), []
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
        lines = lines_of(file.change.new.parsed.text) if file.change.new else ()
        for run in (trimmed(own, self._context) for own in edit.runs):
            has_a_place = self._placer.is_current(file) and run[0].new != start and (edit.new or not edit.name)
            heads = enclosing(lines, run, edit.new) if edit.verb is Verb.CHANGED else []
            place = f"at {run[0].new}" if has_a_place else ""
            under = "under " + " > ".join(f"`{head}`" for head in heads) if heads else ""
            yield " ".join(filter(None, ("@@", label, place, under)))
            yield from written(run)
            label = ""


def _has_lines(file: FileEdits, edit: Edit) -> bool:
    return bool(edit.runs and file.change.new_path)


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


def _is_worth_its_lines(file: FileEdits, edit: Edit) -> bool:
    is_outside = not edit.name and not any(own.kind is Kind.VARIABLE for other in file.edits if (own := other.new))
    if file.change.role is Role.TEST or (file.change.role is Role.SOURCE and is_outside):  # Mostly imports.
        return False
    if edit.verb in (Verb.REMOVED, Verb.MOVED_IN, Verb.MOVED_OUT):
        return False
    return sum(map(len, edit.runs)) <= _NEW_ROWS or (edit.verb is not Verb.ADDED and bool(file.change.old_path))


def _repeats(edits: Iterable[Edit]) -> set[int]:
    """The ids of those that add and remove the same words as an earlier one."""
    seen, repeats = set[frozenset[str]](), set[int]()
    for edit in edits:
        old, new = (" ".join(row.text for row in edit.changed_rows if row.sign == sign) for sign in "-+")
        words = frozenset(re.findall(r"\w+", old)) ^ frozenset(re.findall(r"\w+", new))
        if words and words in seen and not edit.is_signature:
            repeats.add(id(edit))
        seen.add(words)
    return repeats


def _is_small(file: FileEdits, edit: Edit) -> bool:
    is_in_code = file.change.role in _CODE and edit.verb is Verb.CHANGED
    return is_in_code and len(edit.changed_rows) <= _SMALL_ROWS and not _is_cosmetic(edit)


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
