"""Asks the graph what a name in one of our trees refers to."""

import posixpath

from libucksd.graph.graph import Graph
from libucksd.graph.modules import python, script
from libucksd.graph.modules.layout import files_ending
from libucksd.graph.resolution import values
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.source import Declaration, Sources
from libucksd.graph.tables import Tables
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol
from libucksd.routes.syntax.tree import Name
from libucksd.source.references.table import Bound, Use

_MAX_BASES = 12


class Names:
    def __init__(self, index: Index, tables: Tables) -> None:
        self.index, self.sources = index, Sources(index, tables)
        self._graph, self._resolver = Graph(index, tables), Resolver(self.sources)

    def referent(self, file: File, name: Name) -> Declaration | File | None:
        """A file is a module. Of several declarations, the last is the one with a body."""
        source = self.sources.one(file)
        lines = range(name.line, name.line + 1)
        wanted = {source.table.numbers.get(own) for own in (name.name, name.name.lstrip("$"))}
        numbers = [own for own in source.expressions_with("line", lines) if source.expression(own).name in wanted]
        if not numbers:
            return None
        nearest = min(numbers, key=lambda own: abs(source.expression(own).position - name.position))
        try:
            found = self._resolver.referent(source, nearest)
        except RecursionError:  # The graph's limit on depth leaves no room for ours on top of it.
            return None
        if found.declarations and not found.is_guess:
            # Go may have a function twice: as a stub for a generator, and as what that wrote.
            return max(reversed(found.declarations), key=lambda own: own.source.file.parsed.generated)
        return next((own.file for own in found.values if isinstance(own, values.Module) and not own.is_folder), None)

    def module(self, near: File, text: str) -> File | None:
        if near.language == "php":
            ending = posixpath.normpath(text.rpartition("…")[2]).lstrip("./")
            return next(iter(files_ending(self.index, near, ending)), None) if ending.endswith(".php") else None
        found = (python.module if near.language == "python" else script.module)(self.index, near, text)
        return next((own.file for own in found if isinstance(own, values.Module) and not own.is_folder), None)

    def symbol(self, declaration: Declaration) -> Symbol | None:
        return self._graph.symbol(declaration)

    def declaration_at(self, file: File, line: int, name: str) -> Declaration | None:
        return next((own for own in self.sources.one(file).all_named(name) if own.binding.line == line), None)

    def function_in(self, declaration: Declaration) -> Declaration | None:
        """The function that a variable or a field is another name for."""
        held = self._resolver.held_by(declaration)
        return next((own.declaration for own in held if isinstance(own, values.Function)), None)

    def member(self, owner: Declaration, name: str) -> Declaration | None:
        found = self._resolver.members.of(values.Instance(owner), name, Use.MENTION, owner.source)
        if not found.declarations:
            found = self._resolver.members.of(values.Instance(owner), name, Use.CALL, owner.source)
        return found.declarations[-1] if found.declarations and not found.is_guess else None

    def lineage(self, declaration: Declaration) -> tuple[list[Declaration], list[str]]:
        """A type and its bases in the repo, the nearest first, and the names of its other bases."""
        types, foreign = [declaration], []
        for own in types:
            for number in own.source.items(own.binding.declared) if len(types) < _MAX_BASES else ():
                found = self._resolver.values(own.source, number)
                bases = [one.declaration for one in found if isinstance(one, values.Type)]
                types += [base for base in bases if base not in types and base.bound == Bound.TYPE]
                foreign += [] if bases else [own.source.spelling(number)]
        return types, foreign
