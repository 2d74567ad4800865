"""The graph of definitions, calls, imports and inheritance. It matches by name and scope, not by type.

The index says which files hold a name. Their syntax trees then say how each occurrence uses it.
"""

import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.index.index import File, Index
from libucksd.index.postings import Floats
from libucksd.index.symbols import Symbol, extent, find_symbols, rows_that_may_hold, symbol_at
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part, name_parts
from libucksd.source.pool import ParserPool
from libucksd.source.syntax.references import ANY_NAME, NameLookup, Reference, Use
from libucksd.source.terms import IDENTIFIER

_ITSELF = ("self", "this", "cls", "Self", "static")
_BATCH_BYTES = 60_000  # Compressed.
_MAX_BYTES = 4_000_000
_GENERATIONS, _MAX_HEIRS = 4, 30


class Edge(NamedTuple):
    row: int
    line: int
    use: Use
    doubt: int  # 0 if the scope says that it is this definition; up to 2 if only the name does.


class Edges(NamedTuple):
    found: Sequence[Edge] = ()
    is_partial: bool = False  # The search stopped before it had seen every file.


@dataclass(frozen=True)
class Graph:
    index: Index
    within: NDArray[np.bool]  # The files to look in.
    scores: Floats  # Files with the best chunks are read first.
    parsers: ParserPool

    def users(self, written: str, uses: Collection[Use], most: int, role: Role | None = None) -> Edges:
        index, (*owners, name) = self.index, name_parts(written)
        meant, namesakes = find_symbols(index, written), find_symbols(index, name)
        rivals = {last_part(symbol.scope) for symbol in set(namesakes) - set(meant)}
        owner = owners[-1] if owners else ""
        declared = {
            (index.file(s.row).path, s.line) for s in namesakes if s.kind is not Kind.VARIABLE or s in meant[:1]
        }
        knows_owner = set(index.file_of[rows_that_may_hold(index, owner)].tolist()) if owner else set()

        def edges_in(file: File, references: list[Reference]) -> Iterator[Edge]:
            for line, _, use, qualifier in references:
                if use not in uses or ((file.path, line) in declared and use is not Use.INHERIT):
                    continue
                row = index.row_at(file.path, line)
                if role is not None and index.role_of[row] != role:
                    continue
                here = last_part(index.chunk(row).scope)
                through = here if qualifier in _ITSELF or (not qualifier and here == owner) else qualifier
                if not owner or through.lower() == owner.lower():
                    doubt = 0
                else:
                    doubt = 1 if index.live[file.path] in knows_owner else 2
                if not owner or through == owner or not (through in rivals or (not meant and through)):
                    yield Edge(row, line, use, doubt)

        edges: list[Edge] = []
        unread = self._files_with(name, role, knows_owner)
        for file, references in self._parse(unread, name):
            edges += edges_in(file, references)
            if len(edges) >= most:
                return Edges(self._surest_first(edges), is_partial=True)
        return Edges(self._surest_first(edges), is_partial=bool(unread))

    def callees(self, symbol: Symbol) -> list[Symbol]:
        """The definitions in this repo that `symbol` calls, in order of first call."""
        index, file = self.index, self.index.file(symbol.row)
        lines = range(symbol.line, index.chunk(extent(index, symbol)[-1]).end + 1)
        (references,) = self.parsers.references([NameLookup(file.parsed.text, file.language, ANY_NAME, lines)])
        words = set(IDENTIFIER.findall("\n".join(index.excerpt(symbol.row).lines)))

        def distance(other: Symbol, qualifier: str) -> tuple[bool, ...]:
            there, scope = index.file(other.row), last_part(other.scope)
            stem = there.path.rpartition("/")[2].partition(".")[0]
            in_scope = (
                other.scope == symbol.scope if qualifier in _ITSELF else qualifier.lower() in (scope.lower(), stem)
            )
            return not in_scope, there is not file, scope not in words, stem.lower() not in file.parsed.imports

        found, role = [], index.role_of[symbol.row]
        calls = [r for r in references if r.use is Use.CALL and (r.line, r.name) != (symbol.line, symbol.name)]
        for name, qualifier in dict.fromkeys((r.name, r.qualifier) for r in calls):
            others = [o for o in find_symbols(index, name) if index.role_of[o.row] <= role and o != symbol]
            closest = min(others, key=lambda other: distance(other, qualifier), default=None)
            # A plain word such as `get` or `append` needs more than its name: it is usually a library's.
            in_reach = closest and not qualifier and (closest.kind is Kind.TYPE or closest.scope in ("", symbol.scope))
            if closest and (in_reach or not distance(closest, qualifier)[0] or not re.fullmatch("[a-z]+", name)):
                found.append(closest)
        return list(dict.fromkeys(found))

    def subtypes(self, written: str, most: int) -> Edges:
        """Direct ones first. `most` is for each type's own."""
        index, searches = self.index, list[Edges]()
        names = [name_parts(written)[-1]]
        seen = set(names)
        for _ in range(_GENERATIONS):
            searches.append(joined([self.users(name, [Use.INHERIT], most) for name in names]))
            heirs = [index.chunk(edge.row) for edge in searches[-1].found if index.role_of[edge.row] == Role.SOURCE]
            names = [name for name in dict.fromkeys(c.name for c in heirs if c.kind is Kind.TYPE) if name not in seen]
            seen.update(names)
            if len(names) > _MAX_HEIRS:
                return joined(searches)._replace(is_partial=True)
        return joined(searches)

    def with_same_methods(self, interface: Symbol) -> list[Symbol]:
        """In Go, a type implements an interface by having its methods."""
        index = self.index
        methods = [index.chunk(row).name for row in extent(index, interface) if index.kinds[row] == Kind.FUNCTION]
        scopes = [{symbol.scope for symbol in find_symbols(index, method)} for method in methods]
        names = sorted(set.intersection(*scopes) - {interface.name, ""}) if scopes else []
        return [symbol for name in names for symbol in find_symbols(index, name) if symbol.kind is Kind.TYPE]

    def enclosing(self, edges: Sequence[Edge]) -> list[Symbol]:
        return [symbol for symbol in dict.fromkeys(symbol_at(self.index, edge.row) for edge in edges) if symbol.name]

    def _surest_first(self, edges: list[Edge]) -> list[Edge]:
        roles = self.index.role_of
        return sorted(edges, key=lambda edge: (roles[edge.row] != Role.SOURCE, edge.use is Use.IMPORT, edge.doubt))

    def _files_with(self, name: str, role: Role | None, favoured: set[int]) -> deque[File]:
        """The files of code that may have the name, the likeliest first."""
        index = self.index
        rows = rows_that_may_hold(index, name)
        rows = rows[self.within[index.file_of[rows]] & (index.kinds[rows] >= Kind.MODULE)]
        roles = index.role_of[rows]
        keys = (-self.scores[rows], ~np.isin(index.file_of[rows], list(favoured)), roles)
        order = np.lexsort((*index.tie_breakers(rows), *keys))
        order = order if role is None else order[roles[order] == role]
        return deque(index.files[number] for number in dict.fromkeys(index.file_of[rows[order]].tolist()))

    def _parse(self, queue: deque[File], name: str) -> Iterator[tuple[File, list[Reference]]]:
        """Take files from the queue a batch at a time, up to a limit on their size."""
        spent = 0
        while queue and spent < _MAX_BYTES:
            batch, size = [], 0
            while queue and size < _BATCH_BYTES:
                file = queue.popleft()
                if name.encode() in file.parsed.source():
                    batch.append(file)
                    size += len(file.parsed.text)
            spent += size
            lookups = [NameLookup(file.parsed.text, file.language, re.escape(name)) for file in batch]
            yield from zip(batch, self.parsers.references(lookups), strict=True)


def joined(searches: Sequence[Edges]) -> Edges:
    return Edges([edge for search in searches for edge in search.found], any(search.is_partial for search in searches))
