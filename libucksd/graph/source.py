"""A file with its table, and the declarations in it, for the length of one question."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from libucksd.graph.kept import Reads
from libucksd.graph.tables import LoadedTable, Tables
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, rows_that_may_hold, symbols_named
from libucksd.source.names import qualified
from libucksd.source.references.table import FILE_SCOPE, Binding, Bound, Enclosure, Expression, Form, Scope, Trait
from libucksd.source.syntax.languages import BY_NAME, HEADERS, Rule
from libucksd.source.terms import count_terms, defines

_NO_EXPRESSION = Expression(Form.UNKNOWN)
_NO_SCOPE = Scope(FILE_SCOPE, Enclosure.FILE, 0, 0)
_SCOPE = Binding._fields.index("scope")
_record = tuple.__new__  # As a named tuple's `_make`, in half the time.


class Declaration:
    """A binding in a file. There is one object for each, so they compare by identity."""

    __slots__ = ("_identity", "binding", "bound", "name", "source")

    def __init__(self, source: "Source", binding: Binding) -> None:
        self.source, self.binding = source, binding
        self.name, self.bound = source.table.names[binding.name], binding.bound
        self._identity: tuple[object, ...] = ()

    def __repr__(self) -> str:
        return f"{self.source.file.path}:{self.binding.line} {self.name}"

    def has(self, trait: Trait) -> bool:
        return bool(int.__and__(self.binding.traits, trait))  # A flag's own operator is several times slower.

    @property
    def is_private(self) -> bool:
        """What a header keeps to itself belongs to every file that includes it."""
        return self.has(Trait.PRIVATE) and not self.source.file.relative.endswith(HEADERS)

    def inside(self, name: str) -> Sequence["Declaration"]:
        """What it declares under that name."""
        return self.source.named(name).get(self.binding.inner, ()) if self.binding.inner else ()

    def leaks_into(self, package: str) -> bool:
        for number, scope in self.source.outward(self.binding.scope) if self.has(Trait.LEAKS) else ():
            if self.source.qualifier(number) == package:
                return True
            if scope.enclosure != Enclosure.TYPE:
                break
        return False

    @property
    def container(self) -> "Declaration | None":
        """The type, object, module or function that it is declared directly in."""
        return self.source.opener(self.binding.scope)

    @property
    def owner_name(self) -> str:
        """As it is spelled out, as in `Foo::bar`."""
        return self.source.spelling(self.binding.owner) if self.binding.owner else ""

    @property
    def qualifier(self) -> str:
        """Its package and the types around it."""
        around = self.source.qualifier(self.binding.scope)
        is_owned = self.bound != Bound.EXTENSION and Rule.HOSTED_EXTENSIONS not in self.source.rules
        return qualified(around, self.owner_name) if self.owner_name and is_owned else around

    @property
    def identity(self) -> tuple[object, ...]:
        """The same for overloads, and for the parts of one thing."""
        self._identity = self._identity or self._identify()
        return self._identity

    def _identify(self) -> tuple[object, ...]:
        source, container = self.source, self.container
        if self.has(Trait.APART):
            return source, self.binding.scope, self.bound, self.name
        is_private = self.is_private or (container is not None and container.is_private)
        if Rule.MERGED in source.rules and not is_private and source.is_open(self.binding.scope):
            return source.family, self.qualifier, self.name
        return source, self.binding.scope, self.owner_name, self.name


class Source:
    def __init__(self, file: File, table: LoadedTable) -> None:
        self.file, self.table = file, table
        self.language = BY_NAME[file.language]
        self.rules, self.family = self.language.rules, (file.repo, self.language.kin)
        self._declarations: dict[int, Declaration] = {}
        self._by_name: dict[str, dict[int, list[Declaration]]] = {}
        self._numbers: dict[str, dict[int, list[int]]] = {}
        self._bare: dict[tuple[str, int], list[Declaration]] = {}
        self._scopes: dict[int, Scope] = {}
        self._expressions = {0: _NO_EXPRESSION}

    def expression(self, number: int) -> Expression:
        found = self._expressions.get(number)
        if found is None:
            found = self._expressions[number] = _record(Expression, self.table.expressions[number].tolist())
        return found

    def items(self, pair: int) -> list[int]:
        """The expressions in a list."""
        items = []
        while pair:
            own = self.expression(pair)
            items.append(own.left)
            pair = own.right
        return items

    def spelling(self, number: int) -> str:
        """Of a name or a chain of names, without type arguments. Anything else has none."""
        parts: list[str] = []
        while (own := self.expression(number)).form in (Form.MEMBER, Form.APPLY):
            parts += [self.table.names[own.name]] if own.name else []
            number = own.left
        return ".".join([self.table.names[own.name], *reversed(parts)]) if own.form == Form.NAME else ""

    def references(self, name: str) -> list[int]:
        number = self.table.numbers.get(name)
        return _where(self.table.expressions[:, 1] == number) if number else []

    def expressions_with(self, field: str, values: range) -> list[int]:
        column = self.table.expressions[:, Expression._fields.index(field)]
        return _where((column >= int(values.start)) & (column < int(values.stop)))

    def declaration(self, number: int) -> Declaration:
        if number not in self._declarations:
            self._declarations[number] = Declaration(self, _record(Binding, self.table.bindings[number].tolist()))
        return self._declarations[number]

    def declarations_with(self, field: str, value: int) -> list[Declaration]:
        """In the order of the file."""
        return self._in_order(_where(self.table.bindings[:, Binding._fields.index(field)] == int(value)))

    def _in_order(self, numbers: Sequence[int]) -> list[Declaration]:
        return sorted(map(self.declaration, numbers), key=lambda own: (own.binding.start, own.binding.line))

    def given(self, name: str) -> list[Declaration]:
        """The declarations whose value is that name, or a member of that name."""
        number = self.table.numbers.get(name)
        if not number:
            return []
        values = self.table.bindings[:, Binding._fields.index("value")]
        return list(map(self.declaration, _where(self.table.expressions[values, 1] == number)))

    def named(self, name: str) -> Mapping[int, Sequence[Declaration]]:
        """By scope."""
        if name not in self._by_name:
            found = self._by_name[name] = {}
            number = self.table.numbers.get(name)
            for declaration in self.declarations_with("name", number) if number else ():
                found.setdefault(declaration.binding.scope, []).append(declaration)
        return self._by_name[name]

    def scopes_with(self, name: str) -> Mapping[int, Sequence[int]]:
        """The numbers of its bindings, by scope. A name such as `self` has hundreds, of which a question reads few."""
        if name not in self._numbers:
            found = self._numbers[name] = {}
            if number := self.table.numbers.get(name):
                bindings = _where(self.table.bindings[:, 0] == number)
                for binding, scope in zip(bindings, self.table.bindings[bindings, _SCOPE].tolist(), strict=True):
                    found.setdefault(scope, []).append(binding)
        return self._numbers[name]

    def bare(self, name: str, scope: int) -> Sequence[Declaration]:
        """Those in a scope that the name alone can mean."""
        if (name, scope) not in self._bare:
            named = self._in_order(self.scopes_with(name).get(scope, ()))
            self._bare[name, scope] = [
                own for own in named if own.bound != Bound.EXTENSION and not own.has(Trait.DOTTED)
            ]
        return self._bare[name, scope]

    def all_named(self, name: str) -> list[Declaration]:
        return [declaration for own in self.named(name).values() for declaration in own]

    def scope(self, number: int) -> Scope:
        if number not in self._scopes:
            self._scopes[number] = _record(Scope, self.table.scopes[number].tolist()) if number else _NO_SCOPE
        return self._scopes[number]

    def outward(self, number: int) -> Iterator[tuple[int, Scope]]:
        while True:
            scope = self._scopes.get(number) or self.scope(number)
            yield number, scope
            if not number:  # It is the file's.
                return
            number = scope.parent

    def opener(self, scope: int) -> Declaration | None:
        number = self.scope(scope).binding
        return self.declaration(number) if number else None

    def is_open(self, scope: int) -> bool:
        """Whether other files can name what is in it."""
        closed = (Enclosure.FUNCTION, Enclosure.BLOCK, Enclosure.OBJECT)
        return not any(own.enclosure in closed for _, own in self.outward(scope))

    def qualifier(self, scope: int) -> str:
        parts = []
        for number, own in self.outward(scope):
            if opener := self.opener(number):
                parts += [opener.owner_name] if opener.bound == Bound.EXTENSION else [opener.name, opener.owner_name]
            parts.append(self.table.names[own.name])
        return ".".join(filter(None, reversed([*parts, self.package])))

    @cached_property
    def included(self) -> frozenset[str]:
        """The names of the files that are pasted into it."""
        numbers = self.expressions_with("form", range(Form.MODULE, Form.MODULE + 1))
        paths = (self.table.names[self.expression(number).name] for number in numbers)
        return frozenset(map(posixpath.basename, paths) if Rule.INCLUDES in self.rules else ())

    @cached_property
    def package(self) -> str:
        """In some languages a folder is one."""
        return folder_package(posixpath.dirname(self.file.relative)) if Rule.FOLDER_IS_A_PACKAGE in self.rules else ""


def _where(is_wanted: NDArray[np.bool]) -> list[int]:
    numbers: list[int] = is_wanted.nonzero()[0].tolist()
    return numbers


def folder_package(folder: str) -> str:
    return f"/{folder}"


class Sources:
    """All of the index that one question reads, but for its paths and manifests, is read through this."""

    def __init__(self, index: Index, tables: Tables) -> None:
        self.index, self._tables = index, tables
        self._sources: dict[str, Source] = {}
        self._searches: list[frozenset[int]] = []
        self.are_all_read = True

    def reads(self) -> Reads:
        return Reads(tuple(self._sources), tuple(self._searches))

    def symbols(self, name: str) -> list[Symbol]:
        self._searches.append(frozenset([defines(name)]))
        return symbols_named(self.index, name)

    def files_that_may_hold(self, name: str) -> list[File]:
        self._searches.append(frozenset(count_terms(name)))
        numbers = np.unique(self.index.file_of[rows_that_may_hold(self.index, name)]).tolist()
        return sorted((self.index.files[number] for number in numbers), key=lambda file: file.path)

    def of(self, files: Collection[File]) -> list[Source]:
        """Ask for many at once, so that their tables are made side by side."""
        if new := [file for file in files if file.path not in self._sources]:
            tables = self._tables.of(new)
            self._sources |= {file.path: Source(file, tables[file.key]) for file in new}
            self.are_all_read = self.are_all_read and all(table.is_read for table in tables.values())
        return [self._sources[file.path] for file in files]

    def has_name(self, file: File, name: str) -> bool | None:
        return self._tables.has_name(file, name)

    def has(self, file: File) -> bool:
        return file.path in self._sources

    def one(self, file: File) -> Source:
        return self._sources.get(file.path) or self.of([file])[0]
