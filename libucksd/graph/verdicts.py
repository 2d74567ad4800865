"""Decides whether a resolved name is a given definition: surely, possibly, or not."""

from enum import Enum, auto
from functools import cached_property

from libucksd.graph.hierarchy import has_methods_of, is_an_interface
from libucksd.graph.links import Target
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Module,
    Referent,
    Type,
    Value,
    Values,
    union,
)
from libucksd.graph.source import Declaration, Source
from libucksd.source.names import last_part, looks_like_code
from libucksd.source.references.table import DEFAULT, Bound, Expression, Form, Trait, Use
from libucksd.source.syntax.languages import Rule


class Verdict(Enum):
    NO = auto()
    POSSIBLE = auto()
    SURE = auto()


class Judge:
    def __init__(self, resolver: Resolver, target: Target) -> None:
        self._resolver, self.target = resolver, target
        self._identities = {own.identity for own in target.declarations}
        self._is_it: dict[Declaration, bool] = {}
        self._dispatches: dict[Value, bool] = {}

    def verdict(self, source: Source, number: int, reference: Expression) -> Verdict:
        first = self.target.first
        if reference.use == Use.LABEL and first.bound != Bound.FIELD:
            return Verdict.NO
        referent = self._resolver.referent(source, number)
        if any(map(self.is_target, referent.declarations)):
            return Verdict.POSSIBLE if referent.is_guess else Verdict.SURE
        if reference.use != Use.LABEL and self._holds_it(source, referent):
            return Verdict.SURE
        if source.table.names[reference.name] != first.name:
            return Verdict.NO
        is_of_super = source.expression(reference.left).form == Form.SUPER
        if not is_of_super and any(map(self._may_dispatch, referent.receivers)):
            return Verdict.POSSIBLE
        if referent.is_unknown and self._is_in_reach(source, reference):
            return Verdict.POSSIBLE
        if not referent.declarations and self._names_its_owner(source, reference):
            return Verdict.POSSIBLE
        return Verdict.NO

    def is_target(self, declaration: Declaration) -> bool:
        if declaration not in self._is_it:
            self._is_it[declaration] = declaration.identity in self._identities
        return self._is_it[declaration]

    def is_among(self, values: Values) -> bool:
        return any(isinstance(own, Function | Type) and self.is_target(own.declaration) for own in values)

    def _holds_it(self, source: Source, referent: Referent) -> bool:
        """Through a variable that is another name for it, or a module that is nothing but it."""
        resolver = self._resolver
        if self.target.first.bound not in (Bound.FUNCTION, Bound.TYPE):
            return False
        aliases = [own for own in referent.declarations if is_an_alias(own)]
        if not aliases and not referent.values:
            return False
        values = union([referent.values, *map(resolver.held_by, aliases)])
        modules = [own for own in values if isinstance(own, Module) and source.language.modules != "python"]
        defaults = [resolver.followed(resolver.members.of(own, DEFAULT, Use.MENTION, source)) for own in modules]
        return self.is_among(values) or any(self.is_target(own) for one in defaults for own in one.declarations)

    def _names_its_owner(self, source: Source, reference: Expression) -> bool:
        """By a name that a macro may have imported."""
        container = self.target.first.container
        is_named = container and container.name and last_part(source.spelling(reference.left)) == container.name
        return bool(is_named) and self._resolver.referent(source, reference.left).is_unknown

    def _is_in_reach(self, source: Source, reference: Expression) -> bool:
        """Whether a name that could not be resolved can be it at all."""
        first = self.target.first
        if first.has(Trait.PRIVATE) and Rule.GLOBALS in source.rules and source.language.modules != "script":
            return False
        enclosing = first.container
        if enclosing and enclosing.bound == Bound.FUNCTION and not first.binding.owner and first.bound != Bound.FIELD:
            return Rule.DYNAMIC in source.rules and reference.form == Form.MEMBER and first.bound == Bound.FUNCTION
        is_a_member = bool(self._owners)
        if reference.form == Form.MEMBER:
            return is_a_member or Rule.DYNAMIC in source.rules or Rule.SHARED_NAMES not in source.rules
        if is_a_member:
            return Rule.IMPLICIT_THIS in source.rules
        return Rule.GLOBALS not in source.rules or _may_be_global(first)

    def _may_dispatch(self, receiver: Value) -> bool:
        """Whether a value of the receiver's type may really be of the type that has it."""
        if receiver not in self._dispatches:
            self._dispatches[receiver] = self._is_a_supertype(receiver)
        return self._dispatches[receiver]

    def _is_a_supertype(self, receiver: Value) -> bool:
        if isinstance(receiver, Foreign):
            return any(isinstance(own, Foreign) and own.type == receiver.type for own in self._ancestors)
        if not isinstance(receiver, Instance | Type):
            return False
        is_a_protocol = Rule.DYNAMIC in receiver.declaration.source.rules and receiver.declaration.has(Trait.INTERFACE)
        if isinstance(receiver, Type) and not receiver.is_this and not is_a_protocol:
            return False
        identity = receiver.declaration.identity
        if any(isinstance(own, Instance) and own.declaration.identity == identity for own in self._ancestors):
            return True
        if Rule.STRUCTURAL not in receiver.declaration.source.rules or not is_an_interface(
            self._resolver, receiver.declaration
        ):
            return False
        owners = [own for own in self._owners if isinstance(own, Instance)]
        return any(has_methods_of(self._resolver, own, receiver.declaration) for own in owners)

    @cached_property
    def _owners(self) -> Values:
        return self._resolver.types.owners(self.target.first)

    @cached_property
    def _ancestors(self) -> Values:
        found = [
            own
            for owner in self._owners
            if isinstance(owner, Instance)
            for own in self._resolver.types.ancestors(owner)
        ]
        container = self.target.first.container
        if container and container.bound == Bound.EXTENSION:  # The trait that it implements for a library's type.
            found += self._resolver.types.bases(Instance(container))
        return tuple(own for own in found if own is not UNKNOWN)


def is_an_alias(declaration: Declaration) -> bool:
    """Whether its value is just a name."""
    value = declaration.source.expression(declaration.binding.value)
    is_named = value.form in (Form.NAME, Form.MEMBER, Form.MODULE)
    return is_named and declaration.bound in (Bound.VARIABLE, Bound.FIELD, Bound.IMPORT, Bound.TYPE)


def _may_be_global(declaration: Declaration) -> bool:
    """A script's names are, and a module's are not. But a framework may import a component or a hook unasked."""
    if declaration.source.language.modules != "script":
        return not declaration.container
    is_a_script = not declaration.source.declarations_with("bound", Bound.IMPORT)
    return is_a_script or looks_like_code(declaration.name) or declaration.name[:1].isupper()
