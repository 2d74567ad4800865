"""Finds the types that derive from one, at any distance. It resolves only the names that stand as bases."""

from collections import defaultdict

from libucksd.graph import spelling
from libucksd.graph.links import Link, Target
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import Instance, Type
from libucksd.graph.source import Declaration, Source
from libucksd.graph.users import is_kin, is_shared, module_names
from libucksd.graph.verdicts import is_an_alias
from libucksd.source.names import last_part
from libucksd.source.references.table import DEFAULT, Bound, Use
from libucksd.source.syntax.languages import Rule


class Heirs:
    def __init__(self, resolver: Resolver, most_files: int) -> None:
        self._resolver, self._most_files = resolver, most_files
        self._read: set[Source] = set()
        self._searched: set[tuple[object, str]] = set()
        # By the base's identity, or by its name if that could not be resolved.
        self._direct: dict[object, list[tuple[Link, list[Declaration]]]] = defaultdict(list)
        self.unread_files = 0

    def of(self, target: Target) -> tuple[list[Link], set[object]]:
        """The lines that name it or an heir as a base, the nearest first, and the identities of all those types."""
        links, waiting, seen = list[Link](), [target.first], set[object]([target.first.identity])
        for base in waiting:
            self._search(base.name, base.source)
            if base.source.all_named(DEFAULT):
                for name in module_names(base.source.file):
                    self._search(name, base.source)
            found = sorted(self._direct[base.identity], key=lambda own: (own[0].file.path, own[0].line))
            for link, heirs in found:
                links.append(link)
                new = [heir for heir in heirs if link.is_sure and heir.name and heir.identity not in seen]
                seen.update(heir.identity for heir in new)
                waiting += new
            links += [link for link, _ in self._direct[base.name]]
        sure = {(link.file, link.line) for link in links if link.is_sure}
        return [link for link in links if link.is_sure or (link.file, link.line) not in sure], seen

    def _search(self, name: str, near: Source) -> None:
        """Reads the bases in every file that may have the name, or another name for it."""
        index, names = self._resolver.sources.index, [name]
        for own in names:
            if (near.family, own) in self._searched:
                continue
            self._searched.add((near.family, own))
            sources = self._resolver.sources
            files = [file for file in sources.files_that_may_hold(own) if is_kin(file, near)]
            files = [
                file for file in files if sources.has(file) or sources.has_name(file, own) or spelling.spells(file, own)
            ]
            self.unread_files += max(len(files) - self._most_files, 0)
            for source in sources.of(files[: self._most_files]):
                self._read_bases(source)
                names += [one.name for one in source.given(own) if is_an_alias(one) and is_shared(index, one)]
                self._direct[own] += [(link, []) for link in spelling.bases_unread(source, own)]

    def _read_bases(self, source: Source) -> None:
        if source in self._read:
            return
        self._read.add(source)
        resolver = self._resolver
        for number in source.expressions_with("use", range(Use.INHERIT, Use.INHERIT + 1)):
            reference, referent = source.expression(number), resolver.referent(source, number)
            opener = next(filter(None, (source.opener(scope) for scope, _ in source.outward(reference.scope))), None)
            heirs = meant_by(resolver, opener) if opener else []
            held = [own.declaration for own in resolver.values_of(referent) if isinstance(own, Type)]
            bases: set[object] = {own.identity for own in (*referent.declarations, *held)}
            is_sure = bool(bases) and not referent.is_guess
            for base in bases or ([source.table.names[reference.name]] if referent.is_unknown else []):
                self._direct[base].append((Link(source.file, reference.line, Use.INHERIT, is_sure), heirs))


def meant_by(resolver: Resolver, declaration: Declaration) -> list[Declaration]:
    """A block that extends a type stands for that type, and so does a constructor that has its name."""
    container = declaration.container
    if declaration.bound == Bound.EXTENSION:
        return [own.declaration for own in resolver.held_by(declaration) if isinstance(own, Type)]
    owner = container.name if container and container.bound == Bound.TYPE else last_part(declaration.owner_name)
    if (
        declaration.bound == Bound.FUNCTION
        and owner == declaration.name
        and Rule.IMPLICIT_THIS in declaration.source.rules
    ):
        return [own.declaration for own in resolver.types.owners(declaration) if isinstance(own, Instance)]
    return [declaration]
