"""Finds a member of a value: in its type, the other parts of that type, its bases and their extensions."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from libucksd.graph.resolution import library
from libucksd.graph.resolution.choice import fitting
from libucksd.graph.resolution.extensions import in_view
from libucksd.graph.resolution.values import (
    LITERAL,
    UNKNOWN,
    UNRESOLVED,
    Foreign,
    ForeignMember,
    Function,
    Instance,
    Module,
    Name,
    Referent,
    Type,
    TypeVariable,
    Value,
    Values,
    is_among,
    joined,
)
from libucksd.graph.source import Declaration, Source
from libucksd.source.names import last_part, looks_like_code, qualified
from libucksd.source.references.table import WILDCARD, Bound, Use
from libucksd.source.syntax.languages import Rule

if TYPE_CHECKING:
    from libucksd.graph.resolution.resolver import Resolver

_NOT_MEMBERS = (Bound.TYPE_PARAMETER, Bound.EXTENSION, Bound.PARAMETER)


class Members:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._found: dict[Hashable, Sequence[Declaration]] = {}

    def of(self, owner: Value, name: str, use: Use, near: Source) -> Referent:
        match owner:
            case Instance() | Type() | Function():
                return self._of_type(owner, name, use, near)
            case TypeVariable(declaration):
                bounds = self._resolver.instances(declaration.source, declaration.binding.declared)
                known = [UNKNOWN if isinstance(bound, TypeVariable) else bound for bound in bounds]
                return joined(self.of(bound, name, use, near) for bound in known or [UNKNOWN])
            case Module():
                return self._resolver.exports.of(owner, name, use, near)
            case Name():
                return self._of_name(owner, name, use, near)
            case Foreign():
                # A library's object may be a proxy for one of the repo's, or have been given its function.
                is_open = Rule.DYNAMIC in near.rules and owner != LITERAL and looks_like_code(name)
                own = Referent((), (ForeignMember(owner, name),), (owner,), is_open and not owner.arguments)
                return self._resolver.extensions.of_library_type(owner, name, near) or own
            case ForeignMember(holder, held):
                may_hold_ours = holder.arguments or Rule.DYNAMIC in near.rules
                values = library.result(holder, held) or (UNKNOWN if may_hold_ours else LITERAL,)
                return joined(self.of(value, name, use, near) for value in values)
        return UNRESOLVED

    def own(self, declaration: Declaration, name: str) -> Sequence[Declaration]:
        """Those that it does not inherit."""
        return self._resolver.once(self._found, (declaration, name, "own"), lambda: self._own(declaration, name), [])

    def _of_name(self, owner: Name, name: str, use: Use, near: Source) -> Referent:
        names = self._resolver.names
        found = names.in_packages(owner.paths, name, use, near)
        if not found.declarations and not library.is_standard(owner):
            # It may be a variable that a macro declares, or one in which a library keeps an object of the repo's.
            is_open = Rule.INCLUDES in near.rules or (Rule.DYNAMIC in near.rules and library.may_be_an_object(owner))
            found = found._replace(is_unknown=is_open and owner.last[:1].islower())
            found = names.in_any_package(name, use, near) or found
        if found.declarations or Rule.HOSTED_EXTENSIONS in near.rules:
            return found
        added = self._resolver.extensions.of_library_type(Foreign(owner.last), name, near)
        return added if added and not (added.is_guess and Rule.LENT_METHODS in near.rules) else found

    def _own(self, declaration: Declaration, name: str) -> list[Declaration]:
        source, found = declaration.source, []
        for part in self._resolver.types.parts(declaration):
            if part.binding.inner and part.bound != Bound.FUNCTION:
                found += [own for own in part.source.named(name).get(part.binding.inner, ()) if not own.owner_name]
        others = source.all_named(name)
        is_hosted = Rule.HOSTED_EXTENSIONS in source.rules
        if is_hosted and not found:
            found += [own for part in self._resolver.types.parts(declaration) for own in part.inside(name)]
        if declaration.name and Rule.EXTENSIONS in source.rules:
            others += self._resolver.names.declared(name, source, None if is_hosted else declaration.name)
        for other in dict.fromkeys(others):
            if last_part(other.owner_name) == declaration.name != "" and self._is_owned_by(other, declaration):
                found.append(other)
        if Rule.SHARED_NAMES in source.rules:  # What a type imports is for its own text alone.
            found = [own for own in found if own.bound != Bound.IMPORT]
        return [own for own in found if own.bound not in _NOT_MEMBERS]

    def _is_owned_by(self, member: Declaration, owner: Declaration) -> bool:
        named = self._resolver.referent(member.source, member.binding.owner).declarations
        is_named = any(own.identity == owner.identity for own in named)
        return is_named or is_among(owner, self._resolver.values(member.source, member.binding.owner))

    def _of_type(self, owner: Instance | Type | Function, name: str, use: Use, near: Source) -> Referent:
        declaration = owner.declaration
        arguments = () if isinstance(owner, Function) else owner.arguments
        is_a_type = declaration.bound != Bound.FUNCTION
        ancestors = (
            self._resolver.types.ancestors(Instance(declaration, arguments)) if is_a_type else (Instance(declaration),)
        )
        for ancestor in ancestors:
            if isinstance(ancestor, Instance) and (found := fitting(self.own(ancestor.declaration, name), use, near)):
                return in_view(found, near)._replace(receivers=(owner,))
        if beside := self._beside_members(owner, ancestors, name, use, near):
            return beside
        if name in library.UNWRAPPING and isinstance(owner, Instance):
            return Referent(values=(ForeignMember(Foreign("Some", ((owner,),)), "unwrap"),), receivers=(owner,))
        if Rule.LENT_METHODS in near.rules and isinstance(owner, Instance):
            held = self._resolver.extensions.of_pointee(owner, name, use, near)
            if held.declarations:
                return held
        if lent := self._resolver.extensions.lent(ancestors, name, near):
            return lent._replace(receivers=(owner,))
        if Rule.LENT_METHODS in near.rules and not isinstance(owner, Function):
            return UNRESOLVED._replace(receivers=(owner,))
        foreign = next((own for own in ancestors if isinstance(own, Foreign) and own.type not in library.MARKERS), None)
        may_be_mixed_in = Rule.DYNAMIC in near.rules and isinstance(owner, Instance) and owner.is_this
        if foreign and UNKNOWN not in ancestors and not may_be_mixed_in:
            return Referent((), (ForeignMember(foreign, name) if foreign.arguments else UNKNOWN,), (owner,))
        if isinstance(owner, Function) and Rule.INCLUDES not in near.rules:  # There `A a(b);` reads as a function.
            return Referent(values=(owner if name == "bind" else UNKNOWN,))
        return UNRESOLVED._replace(receivers=(owner,))

    def _beside_members(self, owner: Value, ancestors: Values, name: str, use: Use, near: Source) -> Referent | None:
        """What a type has without declaring it."""
        for ancestor in ancestors:
            if isinstance(ancestor, Foreign) and (
                found := self._resolver.extensions.of_library_type(ancestor, name, near)
            ):
                return found._replace(receivers=(owner,))
            if not isinstance(ancestor, Instance):
                continue
            declaration, source = ancestor.declaration, ancestor.declaration.source
            if name == declaration.name and Rule.INCLUDES in source.rules:  # A base is known in its heirs by its name.
                return Referent((declaration,))
            wildcards = source.named(WILDCARD).get(declaration.binding.inner, ()) if declaration.binding.inner else ()
            if found := self._resolver.exports.through(wildcards, name, use):
                return found
            if isinstance(owner, Type) and Rule.SHARED_NAMES in source.rules:
                package = qualified(declaration.qualifier, declaration.name)
                if inside := fitting(self._resolver.names.in_package(package, name, near), use, near):
                    return Referent(tuple(inside))
        if isinstance(owner, Type) and (manager := library.manager(owner, ancestors, name)):
            return Referent(values=manager)
        if isinstance(owner, Type) and name in ("new", "prototype", "class", "default"):
            made = Instance(owner.declaration)
            is_a_call = name in ("new", "default") and Rule.BARE_CALLS not in near.rules
            values = (owner,) if name == "class" or is_a_call or use is Use.CALL else (made,)
            return Referent((owner.declaration,) if name == "new" and use is Use.CALL else (), values)
        return None
