"""Finds every line that refers to a definition, under any of its names."""

import posixpath
from collections.abc import Container, Hashable, Iterator, Sequence
from enum import Flag, auto
from typing import NamedTuple

from libucksd.graph import spelling
from libucksd.graph.links import Link, Target, one_a_line
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.shapes import has_shapes, shape_of
from libucksd.graph.source import Declaration, Source
from libucksd.graph.verdicts import Judge, Verdict, is_an_alias
from libucksd.index.index import File, Index
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.references.table import DEFAULT, FILE_SCOPE, Bound, Enclosure, Form, Trait, Use
from libucksd.source.syntax.languages import BY_NAME, Rule

_STANDS_FOR_ITS_FOLDER = ("index", "init", "__init__", "mod", "lib", "main")
_FEW_REFERENCES = 2


class _Alias(NamedTuple):
    name: str
    only_in: Source | None = None
    of_module: File | None = None  # The one whose default export it is.


class Wanted(Flag):
    """What is wanted beside the sure links outside files of tests. The less it is, the less has to be read."""

    SURE = 0
    POSSIBLE = auto()
    SPELLED = auto()  # In strings, templates and other repos.
    IN_TESTS = auto()
    ALL = POSSIBLE | SPELLED | IN_TESTS


class Users:
    """One question's search. It reads at most `most_files` for each name, the implementation first."""

    def __init__(
        self, resolver: Resolver, most_files: int, wanted: Wanted = Wanted.ALL, skipped: Container[str] = ()
    ) -> None:
        self._resolver, self._most_files = resolver, most_files
        self.wanted, self.skipped = wanted, skipped
        self._spelled: dict[tuple[str, bool], list[File]] = {}
        self.unread_files = 0

    def of(self, target: Target) -> list[Link]:
        judge, first, links = Judge(self._resolver, target), target.first, list[Link]()
        is_local = first.container and first.container.bound == Bound.FUNCTION and not first.binding.owner
        aliases = [_Alias(first.name, first.source if is_local and Rule.DYNAMIC not in first.source.rules else None)]
        if any(self._is_the_default(own) for own in target.declarations):
            aliases.append(_Alias(DEFAULT, of_module=first.source.file))
        for alias in aliases:
            for source in self._sources(alias, first):
                for number, link in self._links(judge, source, alias):
                    links.append(link)
                    if link.is_sure:
                        aliases += [new for new in self._aliases(source, number) if new not in aliases]
        if first.bound == Bound.FIELD and Rule.DYNAMIC in first.source.rules:  # Its first assignment defines it.
            links = [link for link in links if (link.file, link.line) != (first.source.file, first.binding.line)]
        if first.has(Trait.REASSIGNMENT):
            own_lines = {(own.source.file, own.binding.line) for own in target.declarations}
            links = [link for link in links if (link.file, link.line) not in own_lines]
        if Wanted.SPELLED in self.wanted:
            links += [link for link in self.by_spelling(first.name, first.source) if not self._defines(link, first)]
        return one_a_line(links if Wanted.POSSIBLE in self.wanted else (link for link in links if link.is_sure))

    def by_spelling(self, name: str, near: Source) -> Iterator[Link]:
        sources = self._resolver.sources
        for file in self.files(name):
            language = BY_NAME[file.language]
            if is_kin(file, near):
                yield from spelling.beside_references(sources.one(file), name)
                if file.relative.endswith(".blade.php"):  # To PHP's grammar, all but its `<?php` blocks is text.
                    yield from spelling.in_plain_text(sources.index, file, name)
            elif Rule.NAMED_IN_TEXT in near.rules:
                yield from () if name.startswith("$") else spelling.in_other_language(sources.index, file, name)
            elif not language.grammar or language.name == "html":
                yield from spelling.in_plain_text(sources.index, file, name)
            elif language.kin == near.language.kin:
                yield from self._in_another_repo(sources.one(file), name)

    def _in_another_repo(self, source: Source, name: str) -> Iterator[Link]:
        """To that repo this one is a library, so any name that it does not define itself may be this one."""
        for number in source.references(name):
            reference = source.expression(number)
            if reference.use != Use.LABEL and not self._resolver.referent(source, number).declarations:
                yield Link(source.file, reference.line, Use(reference.use), False)

    def files(self, name: str, *, in_text: bool = True) -> list[File]:
        """Those that spell it. Unless it may be `in_text`, some that only do so there are left out."""
        if (name, in_text) not in self._spelled:
            sources, index = self._resolver.sources, self._resolver.sources.index
            roles = {file: index.roles.item(index.live[file.path]) for file in sources.files_that_may_hold(name)}
            if Wanted.IN_TESTS not in self.wanted:
                roles = {file: role for file, role in roles.items() if role != Role.TEST}
            files = [file for file in roles if file.path not in self.skipped]
            files = [file for file in files if self._has(file, name, in_text=in_text)]
            files.sort(key=roles.__getitem__)
            self.unread_files += max(len(files) - self._most_files, 0)
            self._spelled[name, in_text] = files[: self._most_files]
        return self._spelled[name, in_text]

    def _has(self, file: File, name: str, *, in_text: bool) -> bool:
        """A table that is in memory spares decompressing the text."""
        if not in_text and not BY_NAME[file.language].grammar:
            return False
        in_table = self._resolver.sources.has_name(file, name)
        return bool(in_table) or ((in_text or in_table is None) and spelling.spells(file, name))

    def sources(self, name: str, near: Source, *, in_text: bool = True) -> list[Source]:
        return self._resolver.sources.of([file for file in self.files(name, in_text=in_text) if is_kin(file, near)])

    def _sources(self, alias: _Alias, first: Declaration) -> Sequence[Source]:
        if alias.only_in:
            return [alias.only_in]
        if alias.of_module:
            return [own for name in module_names(alias.of_module) for own in self.sources(name, first.source)]
        return self.sources(alias.name, first.source, in_text=Wanted.SPELLED in self.wanted)

    def _links(self, judge: Judge, source: Source, alias: _Alias) -> Iterator[tuple[int, Link]]:
        numbers = source.references(alias.name)
        if alias.of_module:
            numbers += source.expressions_with("form", range(Form.MODULE, Form.MODULE + 1))
        may_repeat, verdicts = len(numbers) > _FEW_REFERENCES and has_shapes(source), dict[Hashable, Verdict]()
        for number in numbers:
            reference = source.expression(number)
            if reference.form == Form.MODULE and not (alias.of_module and source.declarations_with("value", number)):
                continue
            shape = (may_repeat and shape_of(source, reference)) or number
            if (verdict := verdicts.get(shape)) is None:
                verdict = verdicts[shape] = judge.verdict(source, number, reference)
            if verdict is not Verdict.NO:
                yield number, Link(source.file, reference.line, Use(reference.use), verdict is Verdict.SURE)

    def _aliases(self, source: Source, reference: int) -> Iterator[_Alias]:
        if source.expression(reference).use == Use.CALL:
            return
        for own in filter(is_an_alias, source.declarations_with("value", reference)):
            if own.name == DEFAULT:
                yield _Alias(DEFAULT, of_module=source.file)
            elif own.name != source.table.names[source.expression(reference).name]:
                yield _Alias(own.name, None if is_shared(self._resolver.sources.index, own) else source)

    def _is_the_default(self, declaration: Declaration) -> bool:
        """As in `export default function name() {}`."""
        source = declaration.source
        values = [source.expression(own.binding.value) for own in source.all_named(DEFAULT)]
        return any(own.form == Form.DEFINED and source.declaration(own.left) is declaration for own in values)

    def _defines(self, link: Link, first: Declaration) -> bool:
        """Whether its line declares a namesake."""
        named = self._resolver.sources.one(link.file).all_named(first.name) if is_kin(link.file, first.source) else ()
        return any(own.binding.line == link.line and own.bound != Bound.IMPORT for own in named)


def module_names(file: File) -> list[str]:
    """What an import of it must spell."""
    folder, name = posixpath.split(file.relative)
    stem = name.partition(".")[0].lstrip("_") if not name.startswith("__") else name.partition(".")[0]
    if stem not in _STANDS_FOR_ITS_FOLDER:
        return [stem]
    # An import of its folder, or of its package, may spell neither.
    return (
        [posixpath.basename(folder), stem, "require", "import"]
        if BY_NAME[file.language].modules == "script"
        else [posixpath.basename(folder), stem]
    )


def is_shared(index: Index, alias: Declaration) -> bool:
    """Whether other files may use another name that something is given."""
    source, scope = alias.source, alias.binding.scope
    if alias.bound == Bound.IMPORT:
        return (
            alias.name != DEFAULT
            and source.is_open(scope)
            and not (scope == FILE_SCOPE and source.language.modules == "script")
        )
    is_scratch = len(alias.name) < 3 or (
        index.roles[index.live[source.file.path]] != Role.SOURCE and not looks_like_code(alias.name)
    )
    return not is_scratch and (
        source.is_open(scope) or alias.bound == Bound.FIELD or source.scope(scope).enclosure == Enclosure.OBJECT
    )


def is_kin(file: File, near: Source) -> bool:
    language = BY_NAME[file.language]
    return bool(language.grammar) and (file.repo, language.kin) == near.family
