"""What a type is made of: its parts, its bases and its type arguments."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING

from libucksd.graph.resolution.values import (
    Foreign,
    Instance,
    Type,
    TypeVariable,
    Value,
    Values,
    is_among,
    substituted,
    union,
)
from libucksd.graph.source import Declaration
from libucksd.source.references.table import Bound
from libucksd.source.syntax.languages import Rule

if TYPE_CHECKING:
    from libucksd.graph.resolution.resolver import Resolver

_MAX_ANCESTORS = 60


class Types:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._ancestors: dict[Hashable, Values] = {}
        self._parts_of: dict[Hashable, Sequence[Declaration]] = {}

    def bases(self, own: Instance) -> Values:
        """The direct ones, with its type arguments filled in."""
        resolver, declaration = self._resolver, own.declaration
        parts = [
            part
            for part in self.parts(declaration)
            if part.bound in (Bound.TYPE, Bound.EXTENSION, Bound.OBJECT, Bound.MODULE)
        ]
        found = union(
            resolver.instances(part.source, base) for part in parts for base in part.source.items(part.binding.declared)
        )
        return substituted(found, self._variables(own), None) if own.arguments else found

    def ancestors(self, own: Instance) -> Values:
        """Itself first, and each before its own bases."""
        return self._resolver.once(self._ancestors, own, lambda: self._linearized(own), (own,))

    def parts(self, declaration: Declaration) -> Sequence[Declaration]:
        """Itself, and the blocks that declare more of it."""
        if not declaration.name or declaration.bound not in (Bound.TYPE, Bound.MODULE):
            return [declaration]
        return self._resolver.once(
            self._parts_of, (declaration, "parts"), lambda: self._parts(declaration), [declaration]
        )

    def owners(self, member: Declaration) -> Values:
        """The types that it is a member of."""
        container = member.container
        if member.owner_name and member.bound != Bound.EXTENSION:
            return self._resolver.instances(member.source, member.binding.owner)
        if container and container.bound == Bound.EXTENSION:
            return self._resolver.instances(member.source, container.binding.owner)
        return (Instance(container),) if container and container.bound in (Bound.TYPE, Bound.OBJECT) else ()

    def type_arguments(self, receiver: Value, member: Declaration) -> Mapping[Declaration, Values]:
        """What the type variables in a member's declaration stand for."""
        if not isinstance(receiver, Instance | Type):
            return {}
        found: dict[Declaration, Values] = {}
        for ancestor in self.ancestors(Instance(receiver.declaration, receiver.arguments)):
            if isinstance(ancestor, Instance):
                found = self._variables(ancestor) | found
        container = member.container
        if container and container.bound == Bound.EXTENSION:
            found |= self._variables(Instance(container, receiver.arguments))
        return found

    def _variables(self, own: Instance) -> dict[Declaration, Values]:
        if not own.arguments:
            return {}
        declaration, source = own.declaration, own.declaration.source
        inside = source.declarations_with("scope", declaration.binding.inner) if declaration.binding.inner else []
        variables = [one for one in inside if one.bound == Bound.TYPE_PARAMETER]
        if not variables:  # Python's are those that its bases are given.
            bases = [base for base in self.bases(Instance(declaration)) if isinstance(base, Instance | Foreign)]
            given = union(argument for base in bases for argument in base.arguments)
            variables = [one.declaration for one in given if isinstance(one, TypeVariable)]
        return dict(zip(variables, own.arguments, strict=False))

    def _linearized(self, own: Instance) -> Values:
        found: list[Value] = []
        for base in self.bases(own):
            found += self.ancestors(base) if isinstance(base, Instance) else [base]
        # A base that several share comes after them all.
        return (own, *list(dict.fromkeys(reversed(found)))[::-1][:_MAX_ANCESTORS])

    def _parts(self, declaration: Declaration) -> list[Declaration]:
        source, resolver = declaration.source, self._resolver
        is_spread = source.rules & (Rule.MERGED | Rule.EXTENSIONS) and source.is_open(declaration.binding.scope)
        others = resolver.names.declared(declaration.name, source) if is_spread else []
        parts = [declaration]
        for other in dict.fromkeys([*source.all_named(declaration.name), *others]):
            if other.bound == Bound.EXTENSION:
                is_part = is_among(declaration, resolver.values(other.source, other.binding.owner))
            else:
                is_part = other.bound in (Bound.TYPE, Bound.MODULE) and other.identity == declaration.identity
            parts += [other] if is_part and other is not declaration else []
        return parts
