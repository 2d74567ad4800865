"""Finds a name in a module: among its own, its re-exports and its submodules."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from libucksd.graph.modules import submodule
from libucksd.graph.resolution.choice import fitting
from libucksd.graph.resolution.values import (
    UNRESOLVED,
    Module,
    Referent,
    Type,
)
from libucksd.graph.source import Declaration, Source
from libucksd.source.references.table import DEFAULT, EXPORT_SCOPE, FILE_SCOPE, WILDCARD, Bound, Use
from libucksd.source.syntax.languages import Rule

if TYPE_CHECKING:
    from libucksd.graph.resolution.resolver import Resolver


class Exports:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._exports: dict[Hashable, Referent] = {}

    def of(self, module: Module, name: str, use: Use, near: Source) -> Referent:
        resolver = self._resolver
        if not module.is_folder:
            source = resolver.sources.one(module.file)
            for scope in (EXPORT_SCOPE, FILE_SCOPE):
                own = [one for one in source.named(name).get(scope, ()) if not resolver.is_busy(one)]
                own = [one for one in own if one.bound != Bound.EXTENSION and not one.owner_name]
                if found := fitting(own, use, near):
                    return Referent(tuple(found))
            key = (source, name, use, "export")
            passed = resolver.once(self._exports, key, lambda: self._passed_on(source, name, use), Referent())
            if passed.declarations or passed.values:
                return passed
        if modules := submodule(resolver.sources, module, name):
            return Referent(values=modules)
        return Referent(values=(module,)) if name == DEFAULT else UNRESOLVED

    def _passed_on(self, source: Source, name: str, use: Use) -> Referent:
        """What a module has from the modules that it passes on whole, or from its default export."""
        wildcards, default = source.named(WILDCARD), source.named(DEFAULT).get(EXPORT_SCOPE, ())
        imported = () if Rule.OWN_IMPORTS in source.rules else wildcards.get(FILE_SCOPE, ())
        passed = [*wildcards.get(EXPORT_SCOPE, ()), *imported, *default]
        return (name != DEFAULT and self.through(passed, name, use)) or Referent()

    def through(self, imports: Sequence[Declaration], name: str, use: Use) -> Referent | None:
        resolver = self._resolver
        for one in imports:
            for owner in () if resolver.is_busy(one) else resolver.values_of(resolver.followed(Referent((one,)))):
                is_a_block = isinstance(owner, Type) and Rule.SHARED_NAMES not in one.source.rules
                if isinstance(owner, Module) or is_a_block or one.name == DEFAULT:
                    found = self._resolver.members.of(owner, name, use, one.source)
                    if found.declarations or any(isinstance(value, Module) for value in found.values):
                        return found
        return None
