"""Finds the lines that still refer to what a change removed, renamed or moved.

The old files are put back into the index, where the graph finds what refers to them. Of those lines, the ones count
that the change left as they were, and that no longer resolve.
"""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from libucksd.changes.definitions import definitions_in, short_name
from libucksd.changes.edits import Diff, FileEdits, Verb, carried
from libucksd.changes.reach import CPU_SECONDS
from libucksd.graph.graph import Graph
from libucksd.graph.links import Link, one_a_line
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import Instance, Module
from libucksd.graph.source import Declaration, Sources
from libucksd.graph.tables import Tables
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol, symbols_named
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.references.table import Bound, Use
from libucksd.source.syntax.languages import BY_NAME

MOST_CHECKED = 60
_FILES_FOR_A_NAME = 400
_GIVEN_BY_LIBRARIES = ("objects", "id", "pk")
_LEAVES_A_GAP = (Verb.REMOVED, Verb.RENAMED, Verb.MOVED_OUT)


class Loose(NamedTuple):
    name: str  # A definition's or a file's, as it was.
    links: list[Link]
    has_namesakes: bool = False  # Lines that only may mean it were passed over, since it is a plain word.


class Dangling(NamedTuple):
    found: list[Loose]
    unused: Sequence[Loose] = ()
    is_partial: bool = False


def dangling(diff: Diff, index: Index, tables: Tables, *, is_applied: bool) -> Dangling:
    """The links are to lines of `index`, which for a change that is not applied is the old side."""
    losers = [file for file in diff.files if _is_gone(file) or any(edit.verb in _LEAVES_A_GAP for edit in file.edits)]
    losers = [file for file in losers if file.change.old and BY_NAME[file.change.old.language].grammar]
    losers = [file for file in losers if file.change.role is not Role.FOREIGN]
    if not losers:
        return Dangling([])
    after = index
    if not is_applied:
        after = index.changed([file.change.old_path for file in diff.files], diff.new.files)
    finder = _Finder(after, losers, tables)
    lost = [(file, own.old, own.verb) for file in losers for own in file.edits if own.old and own.verb in _LEAVES_A_GAP]
    deadline = time.thread_time() + CPU_SECONDS
    found = [finder.of_symbol(*own) for own in lost[:MOST_CHECKED] if time.thread_time() < deadline]
    gone = [file.change.old for file in losers if file.change.old and _is_gone(file)]
    listed = {link for own in found for link in own.links}
    for file in takewhile(lambda _: time.thread_time() < deadline, gone[:MOST_CHECKED]):
        found.append(Loose(file.path, [link for link in finder.of_file(file) if link not in listed]))
    if not is_applied:
        found = [own._replace(links=list(_before_applying(own.links, diff, index))) for own in found]
    is_partial = len(found) < len(lost) + len(gone) or bool(finder.graph.unread_files)
    return Dangling([own for own in found if own.links], [own for own in found if not own.links], is_partial)


def _is_gone(file: FileEdits) -> bool:
    return file.change.old_path not in ("", file.change.new_path)


def _is_only_a_string(link: Link, file: FileEdits, name: str) -> bool:
    """One script module gets another's definition by importing it, so its name in quotes is a key of something else."""
    sides = [link.file, file.change.old]
    if link.is_parsed or link.is_sure or link.file.path == file.change.old_path:
        return False
    if not all(own and BY_NAME[own.language].modules == "script" for own in sides):
        return False
    text = lines_of(link.file.parsed.text)[link.line - 1]
    if re.search(r"\b(?:spyOn|mock|stub)\w{0,20}\(", text):  # Those take a member by its name.
        return False
    return name not in text.replace(f'"{name}"', "").replace(f"'{name}'", "")


def _before_applying(links: Iterable[Link], diff: Diff, index: Index) -> Iterator[Link]:
    files = {file.change.new_path: file for file in diff.files}
    for link in links:
        file = files.get(link.file.path)
        if not file:
            yield link
        elif file.change.old_path in index.live and (line := carried(file.rows, link.line, is_forward=False)):
            yield link._replace(file=index.files[index.live[file.change.old_path]], line=line)


class _Finder:
    def __init__(self, after: Index, losers: list[FileEdits], tables: Tables) -> None:
        self._after, self._resolver = after, Resolver(Sources(after, tables))
        self._restored = {file.change.old_path: file for file in losers}
        self._before = after.changed((), [file.change.old for file in losers if file.change.old])
        self._old_resolver = Resolver(Sources(self._before, tables))
        self.graph = Graph(self._before, tables, _FILES_FOR_A_NAME)

    def of_symbol(self, file: FileEdits, old: Symbol, verb: Verb) -> Loose:
        targets = self.graph.targets([definitions_in(self._before, file.change.old_path)[old.qualified_name]])
        links = [*self._carried(link for target in targets for link in self.graph.users(target))]
        # A line that only may mean it more likely means something else, if the name is a plain word.
        is_distinct = looks_like_code(old.name) or (bool(old.scope) and not symbols_named(self._after, old.name))
        is_distinct = is_distinct and not old.name.endswith("__")  # Every object has those.
        may_be_inherited = verb is Verb.REMOVED and any(self._has_a_foreign_base(own.first) for own in targets)
        if not old.scope:
            links = [link for link in links if not _is_only_a_string(link, file, old.name)]
        found, has_namesakes = [], False
        for link in [*links, *self._on_new_lines(file, old.name)]:
            if self._is_unresolved(link, old.name):
                if link.is_sure or is_distinct:
                    found.append(link._replace(is_sure=link.is_sure and not may_be_inherited))
                else:
                    has_namesakes = True
            elif link.is_sure and old.scope and verb is not Verb.MOVED_OUT:  # It now gets what that overrode.
                found.append(link._replace(is_sure=False))
        return Loose(short_name(old.qualified_name), one_a_line(found), has_namesakes)

    def of_file(self, file: File) -> list[Link]:
        return [link for link in self._carried(self.graph.importers(file)) if self._imports_nothing(link)]

    def _carried(self, links: Iterable[Link]) -> Iterator[Link]:
        for link in links:
            if not (file := self._restored.get(link.file.path)):
                yield link
            elif (new := self._still_there(file)) and (line := carried(file.rows, link.line)):
                yield link._replace(file=new, line=line)

    def _on_new_lines(self, file: FileEdits, name: str) -> Iterator[Link]:
        """The old version of its own file lacks these."""
        if new := self._still_there(file):
            source, added = self._resolver.sources.one(new), {row.new for row in file.rows if row.sign == "+"}
            for reference in map(source.expression, source.references(name)):
                if reference.line in added and reference.use != Use.LABEL:
                    yield Link(new, reference.line, Use(reference.use), False)

    def _still_there(self, file: FileEdits) -> File | None:
        """Its new side, unless the file has changed again since."""
        new, number = file.change.new, self._after.live.get(file.change.new_path)
        return (
            self._after.files[number]
            if new and number is not None and self._after.files[number].key == new.key
            else None
        )

    def _is_unresolved(self, link: Link, name: str) -> bool:
        if not link.is_parsed:
            return True
        source = self._resolver.sources.one(link.file)
        numbers = [number for number in source.references(name) if source.expression(number).line == link.line]
        referents = [self._resolver.referent(source, number) for number in numbers]
        return any(all(one.bound == Bound.IMPORT for one in own.declarations) for own in referents)

    def _imports_nothing(self, link: Link) -> bool:
        source = self._resolver.sources.one(link.file)
        numbers = source.expressions_with("line", range(link.line, link.line + 1))
        imports = [self._resolver.referent(source, own) for own in numbers if source.expression(own).use == Use.IMPORT]
        is_a_package = source.language.modules == "go"  # Its other files remain.
        return not is_a_package and any(
            not own.declarations and not any(isinstance(value, Module) for value in own.values) for own in imports
        )

    def _has_a_foreign_base(self, member: Declaration) -> bool:
        """Whether it is a member that a library's type may have too, as a Django model has `objects`."""
        types = self._old_resolver.types
        owners = [own for own in types.owners(member) if isinstance(own, Instance)]
        may_override = member.bound == Bound.FUNCTION or member.name in _GIVEN_BY_LIBRARIES
        return may_override and any(not isinstance(base, Instance) for own in owners for base in types.ancestors(own))
