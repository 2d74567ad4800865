"""Types that implement an interface by having its methods."""

from collections.abc import Callable, Iterable

from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import Foreign, Instance
from libucksd.graph.source import Declaration
from libucksd.source.references.table import Bound, Trait, Use


def is_an_interface(resolver: Resolver, declaration: Declaration) -> bool:
    bases = resolver.types.bases(Instance(declaration))
    return declaration.has(Trait.INTERFACE) or any(isinstance(own, Foreign) and own.type == "Protocol" for own in bases)


def methods_of(resolver: Resolver, interface: Declaration) -> list[str]:
    names = []
    for ancestor in resolver.types.ancestors(Instance(interface)):
        if isinstance(ancestor, Instance) and (inner := ancestor.declaration.binding.inner):
            inside = ancestor.declaration.source.declarations_with("scope", inner)
            names += [own.name for own in inside if own.bound == Bound.FUNCTION and own.name]
    return list(dict.fromkeys(names))


def has_methods_of(resolver: Resolver, candidate: Instance, interface: Declaration) -> bool:
    near = candidate.declaration.source
    return all(
        resolver.members.of(candidate, name, Use.CALL, near).declarations for name in methods_of(resolver, interface)
    )


def implementers(
    resolver: Resolver, interface: Declaration, heirs_of: Callable[[Declaration], Iterable[Declaration]]
) -> list[Declaration]:
    """An interface with no methods has none that are worth naming."""
    methods = methods_of(resolver, interface)
    if not methods:
        return []
    rarest = min(methods, key=lambda name: len(resolver.names.symbols(name)))
    members = resolver.names.declared(rarest, interface.source)
    owners = dict.fromkeys(own for member in members for own in resolver.types.owners(member))
    types = [own for own in owners if isinstance(own, Instance) and own.declaration.bound == Bound.TYPE]
    types = [own for own in types if not is_an_interface(resolver, own.declaration)]
    found: dict[Declaration, None] = {}
    for owner in types:
        # A type with only some of the methods may be embedded in others that add the rest.
        is_whole = has_methods_of(resolver, owner, interface)
        for own in [owner.declaration] if is_whole else heirs_of(owner.declaration):
            if own.bound == Bound.TYPE and has_methods_of(resolver, Instance(own), interface):
                found[own] = None
    return list(found)
