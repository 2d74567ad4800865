"""The graph of definitions, calls, imports and inheritance. It matches by name and scope, not by type.

The index says which files hold a name. Their syntax trees then say how each occurrence uses it.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from libucksd.index.index import File
from libucksd.index.symbols import Symbol, extent, find_symbols, rows_that_may_hold, symbol_at
from libucksd.search.intents.findings import Inquiry
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import name_parts
from libucksd.source.syntax.references import ANY_NAME, Reference, Search, Use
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


class Graph:
    def __init__(self, inquiry: Inquiry) -> None:
        self._inquiry, self._index = inquiry, inquiry.index
        self.partial = False  # Whether a search stopped before it had seen every file.

    def users(self, written: str, uses: Collection[Use], most: int, role: Role | None = None) -> list[Edge]:
        index, (*owners, name) = self._index, name_parts(written)
        meant, namesakes = find_symbols(index, written), find_symbols(index, name)
        rivals = {symbol.scope.rpartition(".")[2] for symbol in set(namesakes) - set(meant)}
        owner = owners[-1] if owners else ""
        declared = {
            (index.file(s.row).path, s.line) for s in namesakes if s.kind is not Kind.VARIABLE or s in meant[:1]
        }
        knows_owner = set(index.file_of[rows_that_may_hold(index, owner)].tolist()) if owner else set()
        edges: list[Edge] = []
        for file, references in self._read(name, role, knows_owner):
            for line, _, use, qualifier in references:
                if use not in uses or ((file.path, line) in declared and use is not Use.INHERIT):
                    continue
                row = index.row_at(file.path, line)
                if role is not None and index.role_of[row] != role:
                    continue
                here = index.chunk(row).scope.rpartition(".")[2]
                through = here if qualifier in _ITSELF or (not qualifier and here == owner) else qualifier
                if owner and through != owner and (through in rivals or (not meant and through)):
                    continue
                doubt = 0 if through.lower() == owner.lower() else 1 if index.live[file.path] in knows_owner else 2
                edges.append(Edge(row, line, use, doubt if owner else 0))
            if len(edges) >= most:
                self.partial = True
                break
        return sorted(edges, key=lambda e: (index.role_of[e.row] > 0, e.use is Use.IMPORT, e.doubt))

    def callees(self, symbol: Symbol) -> list[Symbol]:
        """The definitions in this repo that `symbol` calls, in order of first call."""
        index, file = self._index, self._index.file(symbol.row)
        lines = range(symbol.line, index.chunk(extent(index, symbol)[-1]).end + 1)
        (references,) = self._inquiry.references([Search(file.parsed.text, file.language, ANY_NAME, lines)])
        words = set(IDENTIFIER.findall("\n".join(index.excerpt(symbol.row).lines)))

        def distance(other: Symbol, qualifier: str) -> tuple[bool, ...]:
            there, scope = index.file(other.row), other.scope.rpartition(".")[2]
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

    def subtypes(self, written: str) -> list[Edge]:
        """Direct ones first."""
        index, edges = self._index, list[Edge]()
        names = [name_parts(written)[-1]]
        seen = set(names)
        for _ in range(_GENERATIONS):
            found = [edge for name in names for edge in self.users(name, [Use.INHERIT], self._inquiry.most)]
            edges += found
            heirs = [index.chunk(edge.row) for edge in found if index.role_of[edge.row] == Role.SOURCE]
            names = [name for name in dict.fromkeys(c.name for c in heirs if c.kind is Kind.TYPE) if name not in seen]
            seen.update(names)
            if len(names) > _MAX_HEIRS:
                self.partial = True
                break
        return edges

    def with_same_methods(self, interface: Symbol) -> list[Symbol]:
        """In Go, a type implements an interface by having its methods."""
        index = self._index
        methods = [index.chunk(row).name for row in extent(index, interface) if index.kinds[row] == Kind.FUNCTION]
        scopes = [{symbol.scope for symbol in find_symbols(index, method)} for method in methods]
        names = sorted(set.intersection(*scopes) - {interface.name, ""}) if scopes else []
        return [symbol for name in names for symbol in find_symbols(index, name) if symbol.kind is Kind.TYPE]

    def enclosing(self, edges: Sequence[Edge]) -> list[Symbol]:
        return [symbol for symbol in dict.fromkeys(symbol_at(self._index, edge.row) for edge in edges) if symbol.name]

    def _read(self, name: str, role: Role | None, favoured: set[int]) -> Iterator[tuple[File, list[Reference]]]:
        """Each file of code that has the name, the likeliest first, parsed a batch at a time."""
        index, spent = self._index, 0
        rows = rows_that_may_hold(index, name)
        rows = rows[self._inquiry.within[index.file_of[rows]] & (index.kinds[rows] >= Kind.MODULE)]
        roles = index.role_of[rows]
        keys = (-self._inquiry.ranking.scores[rows], ~np.isin(index.file_of[rows], list(favoured)), roles)
        order = np.lexsort((*index.tie_breakers(rows), *keys))
        order = order if role is None else order[roles[order] == role]
        queue = [index.files[number] for number in dict.fromkeys(index.file_of[rows[order]].tolist())][::-1]
        while queue and spent < _MAX_BYTES:
            batch, size = [], 0
            while queue and size < _BATCH_BYTES:
                file = queue.pop()
                if name.encode() in file.parsed.source():
                    batch.append(file)
                    size += len(file.parsed.text)
            spent += size
            searches = [Search(file.parsed.text, file.language, re.escape(name)) for file in batch]
            yield from zip(batch, self._inquiry.references(searches), strict=True)
        self.partial |= bool(queue)
