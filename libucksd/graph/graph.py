"""The graph of one index: what a name means, who uses a definition, what it calls, and what derives from it."""

import copy
import posixpath
from collections.abc import Callable, Collection, Container, Hashable, Iterator, Sequence
from typing import NamedTuple, TypeVar, cast

from libucksd.graph.heirs import Heirs, meant_by
from libucksd.graph.hierarchy import implementers, is_an_interface
from libucksd.graph.kept import kept_for
from libucksd.graph.links import Link, Target, one_a_line
from libucksd.graph.outgoing import Mentions, Site, call_sites
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import Instance, Module, Name, Type
from libucksd.graph.source import Declaration, Source, Sources
from libucksd.graph.tables import Tables
from libucksd.graph.users import Users, Wanted, module_names
from libucksd.index.index import File, Index
from libucksd.index.symbols import Symbol, symbols_at
from libucksd.source.names import last_part, name_parts
from libucksd.source.references.table import Bound, Form, Use
from libucksd.source.syntax.languages import BY_NAME, Rule

T = TypeVar("T")
MOST_FILES = 5000  # That spell one name.
_NOT_DEFINITIONS = (Bound.IMPORT, Bound.PARAMETER, Bound.RECEIVER)


class Callees(NamedTuple):
    symbols: Sequence[Symbol]  # In the order of their first calls.
    unresolved: Sequence[str]  # The names called on something unknown that the repo defines too.


class Graph:
    """It lasts for one question, and keeps what it has resolved until then."""

    def __init__(self, index: Index, tables: Tables, most_files: int = MOST_FILES) -> None:
        self._most_files = most_files
        self._index, self._sources = index, Sources(index, tables)
        self._resolver = Resolver(self._sources)
        self._users = Users(self._resolver, most_files)
        self._heirs = Heirs(self._resolver, most_files)
        self._mentions = Mentions(self._resolver)
        self._symbols: dict[Declaration, Symbol | None] = {}

    def narrowed(self, wanted: Wanted, skipped: Container[str] = ()) -> "Graph":
        """One that finds only those users, and none at the `skipped` paths. The two share what they resolve."""
        graph = copy.copy(self)
        graph._users = Users(self._resolver, self._most_files, wanted, skipped)
        return graph

    @property
    def unread_files(self) -> int:
        """Those that spell a name that was asked about, and were beyond the limit."""
        return self._users.unread_files + self._heirs.unread_files

    def targets(self, symbols: Sequence[Symbol]) -> list[Target]:
        """In their order. Overloads and the parts of one type come together."""
        self._sources.of(
            [file for file in {self._index.file(own.row) for own in symbols} if BY_NAME[file.language].grammar]
        )
        groups: dict[object, list[Declaration]] = {}
        for declaration in filter(None, map(self._declaration, symbols)):
            for own in meant_by(self._resolver, declaration):
                groups.setdefault(own.identity, []).append(own)
        return [Target(tuple(dict.fromkeys(own))) for own in groups.values()]

    def symbol(self, declaration: Declaration) -> Symbol | None:
        """None for what the index does not list, such as a local variable."""
        if declaration not in self._symbols:
            line, name = declaration.binding.line, declaration.name.lstrip("$")
            near = symbols_at(self._index, self._index.row_at(declaration.source.file.path, line))
            self._symbols[declaration] = next((own for own in near if own.name == name and own.line == line), None)
        return self._symbols[declaration]

    def inherited(self, types: Sequence[Symbol], name: str) -> list[Symbol]:
        found: list[Declaration] = []
        for target in self.targets(types):
            source = target.first.source
            for value in self._resolver.held_by(target.first):
                if isinstance(value, Type | Instance):
                    found += self._resolver.followed(
                        self._resolver.members.of(value, name, Use.MENTION, source)
                    ).declarations
        return list(filter(None, map(self.symbol, dict.fromkeys(found))))

    def users(self, target: Target) -> list[Link]:
        return list(self._kept(("users", self._users.wanted, _key_of(target)), lambda: self._users_of(target)))

    def _kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Until an edit may have changed it."""
        kept = kept_for(self._index)
        if (found := cast("T | None", kept.result((self._most_files, key)))) is None:
            found = compute()
            if not self.unread_files and not self._users.skipped and self._sources.are_all_read:
                kept.keep((self._most_files, key), found, self._sources.reads())
        return found

    def _users_of(self, target: Target) -> list[Link]:
        links, first = self._users.of(target), target.first
        if first.name in first.source.language.constructors.split():
            links += self._constructions(first)
        return one_a_line(links)

    def spellers(self, written: str) -> Iterator[Link]:
        """For a name that the repo does not define, such as a library's."""
        *owners, name = name_parts(written)
        files = [file for file in self._users.files(name) if BY_NAME[file.language].grammar]
        for source in self._sources.of(files):
            for number in source.references(name):
                reference = source.expression(number)
                is_its = not owners or last_part(source.spelling(reference.left)) == owners[-1]
                if is_its and (reference.form != Form.MODULE or not owners):
                    yield Link(source.file, reference.line, Use(reference.use), False)

    def callees(self, file: File, lines: range) -> Callees:
        if not BY_NAME[file.language].grammar:
            return Callees((), ())
        return self._kept(("callees", file.path, lines), lambda: self._callees(file, lines))

    def _callees(self, file: File, lines: range) -> Callees:
        source = self._sources.one(file)
        sites = list(call_sites(self._resolver, source, source.expressions_with("line", lines)))
        found = dict.fromkeys(own for site in sites for own in site.callees)
        unresolved = dict.fromkeys(site.name for site in sites if site.is_unresolved)
        outside = [own for own in found if own.source is not source or own.binding.line not in lines]
        return Callees(list(filter(None, map(self.symbol, outside))), list(unresolved))

    def sites(self, file: File, lines: range) -> list[Site]:
        """Where those lines call a function, or name one."""
        if not BY_NAME[file.language].grammar:
            return []
        source = self._sources.one(file)
        return self._sites(source, source.expressions_with("line", lines))

    def sites_of(self, file: File, name: str) -> list[Site]:
        """Where a file calls or names a function by that name."""
        if not BY_NAME[file.language].grammar:
            return []
        source = self._sources.one(file)
        return self._sites(source, source.references(name))

    def _sites(self, source: Source, numbers: Sequence[int]) -> list[Site]:
        return [*call_sites(self._resolver, source, numbers), *self._mentions.of(source, numbers)]

    def subtypes(self, target: Target) -> list[Link]:
        """The direct ones first."""
        return list(self._kept(("subtypes", _key_of(target)), lambda: self._subtypes(target)))

    def _subtypes(self, target: Target) -> list[Link]:
        found, seen = self._heirs.of(target)
        first = target.first
        if Rule.STRUCTURAL in first.source.rules and is_an_interface(self._resolver, first):
            # Go has no other way to implement one. Elsewhere it may be chance.
            is_sure = Rule.DYNAMIC not in first.source.rules
            others = [own for own in implementers(self._resolver, first, self._heirs_of) if own.identity not in seen]
            found += [Link(own.source.file, own.binding.line, Use.INHERIT, is_sure) for own in others]
        return list({(link.file.path, link.line): link for link in found}.values())

    def overrides(self, target: Target) -> list[Link]:
        first, members = target.first, self._resolver.members
        owners = [own.declaration for own in self._resolver.types.owners(first) if isinstance(own, Instance)]
        found = []
        for link in (link for owner in owners for link in self.subtypes(Target((owner,)))):
            for heir in self._heirs_at(link):
                own = [one for one in members.own(heir, first.name) if one.identity != first.identity]
                found += [Link(one.source.file, one.binding.line, Use.INHERIT, link.is_sure) for one in own]
        return one_a_line(found)

    def overrides_among(self, method: Declaration, namesakes: Collection[Symbol]) -> list[Symbol]:
        """Going up from a few namesakes is far quicker than finding all the heirs of the method's type."""
        resolver, types = self._resolver, self._resolver.types
        owners = [own.declaration for own in types.owners(method) if isinstance(own, Instance)]
        if Rule.STRUCTURAL in method.source.rules and any(is_an_interface(resolver, own) for own in owners):
            places = {(link.file, link.line) for link in self.overrides(Target((method,)))}
            return sorted(own for own in namesakes if (self._index.file(own.row), own.line) in places)
        wanted = {own.identity for own in owners}

        def overrides(other: Declaration) -> bool:
            heirs = (own for own in types.owners(other) if isinstance(own, Instance))
            above = (base for heir in heirs for base in types.ancestors(heir)[1:] if isinstance(base, Instance))
            return any(base.declaration.identity in wanted for base in above)

        return sorted(own for own in namesakes if (other := self._declaration(own)) and overrides(other))

    def importers(self, file: File) -> list[Link]:
        """Of a file, or of its package where that is what an import names."""
        return list(self._kept(("importers", self._users.wanted, file.path), lambda: self._importers(file)))

    def _importers(self, file: File) -> list[Link]:
        language, source = BY_NAME[file.language], self._sources.one(file)
        names = module_names(file)
        if Rule.FOLDER_IS_A_PACKAGE in language.rules:
            names = [posixpath.basename(posixpath.dirname(file.relative)) or "import"]
        elif Rule.SHARED_NAMES in language.rules or language.modules == "rust":
            tops = (symbols_at(self._index, row) for row in self._index.rows_of(file.path).tolist())
            names += [own.name for symbols in tops for own in symbols if not own.scope]
        sources = dict.fromkeys(own for name in dict.fromkeys(names) for own in self._users.sources(name, source))
        return one_a_line(link for own in sources if own is not source for link in self._imports(own, source))

    def components(self, name: str) -> list[File]:
        """The files that are a component of that name, which no line of theirs defines."""
        names = [name + suffix for suffix in BY_NAME["component"].suffixes.split()]
        numbers = [number for own in names for number in self._index.by_file_name.get(own, ())]
        return sorted((self._index.files[number] for number in numbers), key=lambda file: file.path)

    def component_users(self, file: File, name: str) -> list[Link]:
        spelled = self._users.by_spelling(name, self._sources.one(file))
        return one_a_line([*self.importers(file), *self.spellers(name), *spelled])

    def _imports(self, source: Source, wanted: Source) -> Iterator[Link]:
        for number in source.expressions_with("use", range(Use.IMPORT, Use.IMPORT + 1)):
            referent = self._resolver.referent(source, number)
            is_its_module = any(
                isinstance(own, Module) and not own.is_folder and own.file is wanted.file for own in referent.values
            )
            is_its_package = wanted.package and Name((wanted.package,)) in referent.values
            if is_its_module or is_its_package or any(own.source is wanted for own in referent.declarations):
                yield Link(source.file, source.expression(number).line, Use.IMPORT, not referent.is_guess)

    def _declaration(self, symbol: Symbol) -> Declaration | None:
        file = self._index.file(symbol.row)
        if not BY_NAME[file.language].grammar:
            return None
        source = self._sources.one(file)
        named = [*source.all_named(symbol.name), *source.all_named(f"${symbol.name}")]
        return next(
            (own for own in named if own.binding.line == symbol.line and own.bound not in _NOT_DEFINITIONS), None
        )

    def _constructions(self, constructor: Declaration) -> Iterator[Link]:
        """The calls of its type, and of the subtypes that have no constructor of their own."""
        members = self._resolver.members
        types = [own.declaration for own in self._resolver.types.owners(constructor) if isinstance(own, Instance)]
        heirs = [heir for own in types for link in self.subtypes(Target((own,))) for heir in self._heirs_at(link)]
        for made in dict.fromkeys([*types, *heirs]):
            if constructor in members.of(Instance(made), constructor.name, Use.CALL, made.source).declarations:
                yield from (link for link in self._users.of(Target((made,))) if link.use is Use.CALL)

    def _heirs_of(self, base: Declaration) -> list[Declaration]:
        return [heir for link in self._heirs.of(Target((base,)))[0] if link.is_sure for heir in self._heirs_at(link)]

    def _heirs_at(self, link: Link) -> list[Declaration]:
        """The types whose bases or whose names are on a line."""
        source = self._sources.one(link.file)
        references = map(source.expression, source.expressions_with("line", range(link.line, link.line + 1)))
        openers = [source.opener(own.scope) for own in references if own.use == Use.INHERIT]
        types = filter(None, openers) if openers else source.declarations_with("line", link.line)
        heirs = [own for one in types for own in meant_by(self._resolver, one)]
        return [own for own in heirs if own.bound in (Bound.TYPE, Bound.OBJECT, Bound.MODULE)]


def _key_of(target: Target) -> Hashable:
    return tuple((own.source.file.path, own.binding) for own in target.declarations)
