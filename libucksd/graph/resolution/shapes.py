"""Tells, without resolving them, that two references in a file must mean the same."""

from collections.abc import Hashable

from libucksd.graph.source import Source
from libucksd.source.references.table import FILE_SCOPE, WILDCARD, Bound, Enclosure, Expression, Form
from libucksd.source.syntax.languages import Rule

_MOST_MEMBERS = 4
# With these, more than the scope that declares a name decides what it means.
_BY_MORE_THAN_SCOPE = Rule.IMPLICIT_THIS | Rule.SHARED_NAMES | Rule.SHADOWING | Rule.INCLUDES


def has_shapes(source: Source) -> bool:
    return not source.rules & _BY_MORE_THAN_SCOPE


def shape_of(source: Source, reference: Expression) -> Hashable | None:
    """Of a name or a chain of names. None if it must be resolved by itself."""
    shape: list[object] = []
    while reference.form == Form.MEMBER and len(shape) < _MOST_MEMBERS:
        shape.append((reference.name, reference.use, reference.right))
        reference = source.expression(reference.left)
    home = _home(source, reference) if reference.form == Form.NAME else None
    if home is None:
        return None
    owner = _owner_of_a_receiver(source, reference, home[0]) if shape else None
    return (owner or home, reference.name, reference.use, reference.right, *shape)


def _owner_of_a_receiver(source: Source, reference: Expression, scope: int) -> Hashable | None:
    """`self` has the same members in all of a type's methods."""
    own, method = source.bare(source.table.names[reference.name], scope), source.opener(scope)
    if len(own) != 1 or own[0].bound != Bound.RECEIVER or method is None or method.binding.owner:
        return None
    parent, value = source.scope(scope).parent, source.expression(own[0].binding.value)
    return ("receiver", parent, value.form) if source.scope(parent).enclosure == Enclosure.TYPE else None


def _home(source: Source, reference: Expression) -> tuple[int, bool] | None:
    """The first scope that a look-up stops in, and whether it left a function on the way. None if order matters."""
    name, wildcards, is_deferred = source.table.names[reference.name], source.named(WILDCARD), False
    with_it = source.scopes_with(name)
    for number, scope in source.outward(reference.scope):
        is_a_function = scope.enclosure == Enclosure.FUNCTION
        if number in with_it or number in wildcards or number == FILE_SCOPE:
            if is_deferred:
                return number, True
            own = source.bare(name, number) if is_a_function else ()
            return (number, False) if own and own[-1].binding.start <= reference.position and not own[1:] else None
        is_deferred = is_deferred or is_a_function
    return None
