"""Members that a type does not declare or inherit: extensions, blanket traits, and those of what it points to."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from libucksd.graph.resolution import library
from libucksd.graph.resolution.values import (
    LITERAL,
    UNKNOWN,
    Foreign,
    Instance,
    Referent,
    TypeVariable,
    Values,
    is_among,
    joined,
    substituted,
    union,
)
from libucksd.graph.source import Declaration, Source
from libucksd.source.names import looks_like_code, qualified
from libucksd.source.references.table import Bound, Enclosure, Trait, Use
from libucksd.source.syntax.languages import Rule
from libucksd.source.terms import split

if TYPE_CHECKING:
    from libucksd.graph.resolution.resolver import Resolver


class Extensions:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._found: dict[Hashable, Sequence[Declaration]] = {}
        self._pointed_to: dict[Hashable, Referent] = {}

    def of_library_type(self, owner: Foreign, name: str, near: Source) -> Referent | None:
        """What the repo adds to a library's type. That may be a supertype's, which only the library knows."""
        if Rule.EXTENSIONS not in near.rules or not self._resolver.names.symbols(name):
            return None
        added = self._added(name, near)
        exact = [
            own
            for own in added
            if any(isinstance(v, Foreign) and v.type == owner.type for v in self._resolver.types.owners(own))
        ]
        if not added:
            return None
        if exact:
            return in_view(exact, near)._replace(receivers=(owner,))
        if owner != LITERAL and library.result(owner, name):
            return None
        # The library may have a method of that name itself, unless the name is unusual or the types' names end alike.
        is_akin = any(own.owner_name and split(own.owner_name)[-1:] == split(owner.type)[-1:] for own in added)
        is_likely = (is_akin or looks_like_code(name)) and not near.rules & (Rule.INCLUDES | Rule.LENT_METHODS)
        is_sure = is_likely and len({own.identity for own in added}) == 1
        return Referent(tuple(added), receivers=(owner,), is_guess=not is_sure)

    def of_pointee(self, owner: Instance, name: str, use: Use, near: Source) -> Referent:
        """A member of what a smart pointer points to."""
        key = (owner, name, use, "pointee")
        return self._resolver.once(self._pointed_to, key, lambda: self._of_pointee(owner, name, use, near), Referent())

    def _of_pointee(self, owner: Instance, name: str, use: Use, near: Source) -> Referent:
        targets = union(
            substituted(
                self._resolver.instances(own.source, own.binding.value),
                self._resolver.types.type_arguments(owner, own),
                None,
            )
            for own in self._resolver.members.own(owner.declaration, library.POINTEE)
        )
        return joined(self._resolver.members.of(own, name, use, near) for own in targets if isinstance(own, Instance))

    def lent(self, ancestors: Values, name: str, near: Source) -> Referent | None:
        """What is added to every type, or to all that have some supertypes."""
        if not near.rules & (Rule.LENT_METHODS | Rule.HOSTED_EXTENSIONS):
            return None
        found = [own for own in self._added(name, near) if self._may_have(ancestors, own)]
        if not found:
            return None
        is_bounded = any(isinstance(own, Instance) for own in self._needed_for(found[0]))
        is_likely = is_bounded or (found[0].owner_name and looks_like_code(name))
        is_sure = is_likely and len({own.identity for own in found}) == 1
        return Referent(tuple(found), is_guess=not is_sure, is_unknown=not is_sure)

    def _may_have(self, ancestors: Values, added: Declaration) -> bool:
        if all(isinstance(own, Foreign) for own in self._resolver.types.owners(added)):
            return False
        has_a_library = not all(isinstance(own, Instance) for own in ancestors) or not added.owner_name
        return all(
            is_among(own.declaration, ancestors) if isinstance(own, Instance) else own is UNKNOWN or has_a_library
            for own in self._needed_for(added)
        )

    def _needed_for(self, added: Declaration) -> Values:
        """The supertypes of its trait, or the bounds of its receiver."""
        owners = self._resolver.types.owners(added)
        variables = [own.declaration for own in owners if isinstance(own, TypeVariable)]
        bounds = [self._resolver.instances(own.source, own.binding.declared) for own in variables]
        return union([*bounds, *(self._resolver.types.bases(own) for own in owners if isinstance(own, Instance))])

    def _added(self, name: str, near: Source) -> Sequence[Declaration]:
        key = (near.family, name, "extensions")
        return self._resolver.once(self._found, key, lambda: self._added_to_libraries(name, near), [])

    def _added_to_libraries(self, name: str, near: Source) -> list[Declaration]:
        declared = self._resolver.names.declared(name, near)
        extensions = [
            own for own in declared if own.owner_name or (own.container and own.container.bound == Bound.EXTENSION)
        ]
        added = [
            own for own in extensions if not all(isinstance(v, Instance) for v in self._resolver.types.owners(own))
        ]
        return added + [own for own in declared if Rule.LENT_METHODS in near.rules and self._is_lent(own)]

    def _is_lent(self, method: Declaration) -> bool:
        """Whether its file implements its trait for types that are not the repo's, without defining it again."""
        trait, source = method.container, method.source
        if not trait or not trait.has(Trait.INTERFACE):
            return False
        return any(
            is_among(trait, self._resolver.types.bases(Instance(block)))
            and not block.inside(method.name)
            and not any(isinstance(own, Instance) for own in self._resolver.instances(source, block.binding.owner))
            for block in source.declarations_with("bound", Bound.EXTENSION)
        )


def in_view(found: Sequence[Declaration], near: Source) -> Referent:
    """Several packages may extend one type with one name, and a file's imports say which it means."""
    if Rule.HOSTED_EXTENSIONS not in near.rules or len({own.qualifier for own in found}) == 1:
        return Referent(tuple(found))
    if members := [own for own in found if not own.owner_name]:
        return Referent(tuple(members))
    seen = {near.spelling(own.binding.value) for own in near.declarations_with("bound", Bound.IMPORT)}
    for one in near.declarations_with("bound", Bound.TYPE) + near.declarations_with("bound", Bound.FUNCTION):
        seen.add(one.qualifier)
    for paths in (lambda own: qualified(own.qualifier, own.name), lambda own: own.qualifier, _package_of):
        if visible := [own for own in found if paths(own) in seen]:
            return Referent(tuple(visible), is_guess=len({own.qualifier for own in visible}) > 1)
    return Referent(tuple(found), is_guess=True)


def _package_of(declaration: Declaration) -> str:
    source = declaration.source
    scopes = source.outward(declaration.binding.scope)
    return next((source.qualifier(number) for number, own in scopes if own.enclosure == Enclosure.PACKAGE), "")
