"""Chooses among the declarations of one name."""

import posixpath
from collections.abc import Sequence

from libucksd.graph.resolution.values import Referent
from libucksd.graph.source import Declaration, Source
from libucksd.source.references.table import Bound, Trait, Use
from libucksd.source.syntax.languages import Rule

_TYPES = (Bound.TYPE, Bound.MODULE, Bound.TYPE_PARAMETER)
_VARIABLES = (Bound.VARIABLE, Bound.PARAMETER, Bound.FIELD)


def fitting(declarations: Sequence[Declaration], use: Use, near: Source) -> list[Declaration]:
    """A type, a function and a variable may share a name, and how it is used tells them apart."""
    if not declarations:
        return []
    found = [own for own in declarations if not _is_a_constructor(own)]
    found = [own for own in found if own.source is near or not own.is_private or _is_included(own, near)]
    is_typed = Rule.DYNAMIC not in near.rules or Rule.CALLS_SKIP_VARIABLES in near.rules
    if use in (Use.TYPE, Use.INHERIT):
        types = [own for own in found if own.bound in _TYPES or own.bound == Bound.IMPORT]
        return types or [own for own in found if not is_typed and own.bound != Bound.PARAMETER]
    if use is Use.CALL:
        callable_ones = [own for own in found if own.bound not in _VARIABLES or own.has(Trait.CALLABLE)]
        if Rule.CALLS_SKIP_VARIABLES in near.rules:
            return callable_ones
        if Rule.BARE_CALLS in near.rules and not is_typed:  # With brackets or arguments, it is never a local.
            return [own for own in found if own.bound not in _VARIABLES[:2] or own.name[:1].isupper()]
        return callable_ones or found if is_typed else found
    variables = [own for own in found if own.bound in _VARIABLES]
    return variables if variables and is_typed and use is not Use.IMPORT else found


def nearest(declarations: Sequence[Declaration], near: Source) -> Referent:
    """Two projects in one repo may each have a package of the same name."""
    if len({own.identity for own in declarations}) > 1:
        shared = [
            len(posixpath.commonprefix([own.source.file.path.split("/"), near.file.path.split("/")]))
            for own in declarations
        ]
        declarations = [own for own, length in zip(declarations, shared, strict=True) if length == max(shared)]
    return Referent(tuple(declarations), is_guess=len({own.identity for own in declarations}) > 1)


def _is_included(declaration: Declaration, near: Source) -> bool:
    return declaration.source.file.relative.rpartition("/")[2] in near.included


def _is_a_constructor(declaration: Declaration) -> bool:
    """One with its type's name, which must not hide the type."""
    if declaration.bound != Bound.FUNCTION or Rule.IMPLICIT_THIS not in declaration.source.rules:
        return False
    container = declaration.container
    owner = container.name if container and container.bound == Bound.TYPE else declaration.owner_name
    return owner.rpartition(".")[2] == declaration.name
