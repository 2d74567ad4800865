"""Finds what a bare name refers to: in the scopes around it, among its file's imports, or in its package."""

import posixpath
from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from libucksd.graph.modules import root_module
from libucksd.graph.resolution import library
from libucksd.graph.resolution.choice import fitting, nearest
from libucksd.graph.resolution.values import UNKNOWN, UNRESOLVED, Module, Name, Referent, Value, Values, joined
from libucksd.graph.source import Declaration, Source
from libucksd.index.symbols import Symbol
from libucksd.source.names import last_part, qualified
from libucksd.source.references.table import WILDCARD, Bound, Enclosure, Expression, Form, Trait, Use
from libucksd.source.syntax.languages import BY_NAME, Rule

if TYPE_CHECKING:
    from libucksd.graph.resolution.resolver import Resolver

_MAX_ASSIGNMENTS = 6  # That may have set a variable.
_HAS_MEMBERS = (Enclosure.TYPE, Enclosure.OBJECT)
_OWN_METHODS_ONLY = Rule.DYNAMIC | Rule.IMPLICIT_THIS  # A type sees the constants of those around it, and no more.


class _Place(NamedTuple):
    """Where a name stands, as far as other files' names depend on it."""

    source: Source
    around: tuple[int, ...]  # Its open scopes.
    home: str  # The package of the function that it is in, if that is spelled out.
    line: int  # An import's, which sees only the imports above it.


class Names:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._symbols: dict[str, list[Symbol]] = {}
        self._outside: dict[Hashable, Referent] = {}

    def look_up(self, source: Source, reference: Expression) -> Referent:
        found = self._look_up(source, reference)
        if found.declarations or Rule.INCLUDES not in source.rules:
            return found
        # What was parsed as a type may be a macro, or a constant among a template's arguments.
        if reference.use in (Use.TYPE, Use.INHERIT):
            other = self._look_up(source, reference._replace(use=Use.MENTION)).declarations
            if other := tuple(own for own in other if (own.source, own.binding.line) != (source, reference.line)):
                return Referent(other, is_guess=True)
        return self.in_any_package(source.table.names[reference.name], Use(reference.use), source) or found

    def in_any_package(self, name: str, use: Use, near: Source) -> Referent | None:
        """A macro may open a namespace, a header may use one, and a call sees those of its arguments."""
        found = self._only(near, name, use) if Rule.INCLUDES | Rule.NESTED_PACKAGES in near.rules else None
        return found and found._replace(is_guess=True)

    def _look_up(self, source: Source, reference: Expression) -> Referent:
        name, use = source.table.names[reference.name], Use(reference.use)
        with_it, is_deferred, is_unsure = source.scopes_with(name), False, False
        wildcards, is_nested = source.named(WILDCARD), False
        has_implicit_this, defers = Rule.IMPLICIT_THIS in source.rules, Rule.SHADOWING not in source.rules
        for number, scope in source.outward(reference.scope):
            if not (has_implicit_this or number in with_it or number in wildcards):
                is_deferred = is_deferred or (defers and scope.enclosure == Enclosure.FUNCTION)
                continue
            if scope.enclosure == Enclosure.TYPE and _OWN_METHODS_ONLY in source.rules and not name[:1].isupper():
                if is_nested:
                    continue
                is_nested = True
            opener = source.opener(number)
            own = self._visible(source.bare(name, number), reference, is_deferred=is_deferred)
            if scope.enclosure in _HAS_MEMBERS and not has_implicit_this:
                # Python's class body sees its own names, but its methods do not.
                in_body = Rule.FUNCTION_SCOPED in source.rules and not is_deferred and use is not Use.INHERIT
                own = [one for one in own if in_body or one.bound == Bound.TYPE_PARAMETER]
            has_this = opener and has_implicit_this and not _names_its_owner(opener, reference)
            if own and not (has_this and scope.enclosure in _HAS_MEMBERS and use is Use.CALL):
                return Referent(tuple(own))
            if opener and has_this and (use is not Use.INHERIT or number != reference.scope):
                found = self._on_this(opener, scope.enclosure, name, use)
                if found.declarations or own:
                    return found if found.declarations else Referent(tuple(own))
                is_unsure = is_unsure or found.is_unknown
            is_due = number in wildcards and (Rule.SHARED_NAMES not in source.rules or not source.is_open(number))
            if is_due and (imported := self._imported(wildcards[number], name, use)):
                return imported
            is_deferred = is_deferred or (defers and scope.enclosure == Enclosure.FUNCTION)
        found = self._beyond_the_file(source, reference)
        return found._replace(is_unknown=True) if is_unsure and not found.declarations else found

    def symbols(self, name: str) -> list[Symbol]:
        """The index's definitions of a name."""
        if name not in self._symbols:
            self._symbols[name] = self._resolver.sources.symbols(name.lstrip("$") or name)
        return self._symbols[name]

    def declared(
        self, name: str, near: Source, owner: str | None = None, folder: str | None = None
    ) -> list[Declaration]:
        """Anywhere in the languages of `near`. The index's names for their owners and folders spare loading tables."""
        index = self._resolver.sources.index
        owner = None if Rule.INCLUDES in near.rules else owner  # What leaks is listed under the type around it.
        symbols = [own for own in self.symbols(name) if owner is None or last_part(own.scope) in (owner, "")]
        files = dict.fromkeys(index.file(own.row) for own in symbols)
        kin = [file for file in files if (file.repo, BY_NAME[file.language].kin) == near.family]
        kin = [file for file in kin if folder is None or posixpath.dirname(file.relative) == folder]
        sources = self._resolver.sources.of(sorted(kin, key=lambda file: file.path))
        return [own for source in sources for own in source.all_named(name) if source.is_open(own.binding.scope)]

    def in_package(self, package: str, name: str, near: Source) -> list[Declaration]:
        """Or in a type, in a language whose files share their names."""
        folder = package[1:] if package.startswith("/") and "." not in package else None
        found = self.declared(name, near, last_part(package), folder) if package else self.declared(name, near, "")
        found = [own for own in found if own.bound not in (Bound.IMPORT, Bound.EXTENSION) and not own.has(Trait.DOTTED)]
        exact = [own for own in found if own.qualifier == package]
        return exact or [own for own in found if own.leaks_into(package)]

    def in_packages(self, packages: Sequence[str], name: str, use: Use, near: Source) -> Referent:
        for package in packages if Rule.SHARED_NAMES in near.rules else ():
            if found := fitting(self.in_package(package, name, near), use, near):
                return nearest(found, near)
        return Referent(values=(Name(tuple(qualified(package, name) for package in packages)),))

    def _visible(self, own: Sequence[Declaration], reference: Expression, *, is_deferred: bool) -> list[Declaration]:
        """Of the declarations of one name in one scope, those that may hold at a reference."""
        if not own:
            return []
        source, position = own[0].source, reference.position
        before = len(own) if is_deferred else bisect_right(own, position, key=lambda one: one.binding.start)
        is_hoisted = Rule.FUNCTION_SCOPED in source.rules or source.is_open(own[0].binding.scope)
        candidates = own[max(before - _MAX_ASSIGNMENTS, 0) : before] or (own[:1] if is_hoisted else ())
        found = []
        for one in reversed(candidates):
            if self._resolver.is_busy(one) or (one.owner_name and Rule.HOSTED_EXTENSIONS not in source.rules):
                continue
            found.append(one)
            if 0 < one.binding.start <= position < one.binding.until and not is_deferred:
                break
        return fitting(found[::-1], Use(reference.use), source)

    def _on_this(self, opener: Declaration, enclosure: int, name: str, use: Use) -> Referent:
        resolver = self._resolver
        owners = resolver.this_in(opener, enclosure)
        found = joined(resolver.members.of(owner, name, use, opener.source) for owner in owners)
        if not found.is_guess and not all(own.has(Trait.DOTTED) for own in found.declarations):
            return found
        return UNRESOLVED if UNKNOWN in owners or (owners and Rule.DYNAMIC in opener.source.rules) else Referent()

    def _imported(self, wildcards: Sequence[Declaration], name: str, use: Use) -> Referent | None:
        for owner, source in self._opened(wildcards):
            found = self._resolver.members.of(owner, name, use, source)
            if found.declarations or any(isinstance(value, Module) for value in found.values):
                return found
        return None

    def _opened(self, wildcards: Sequence[Declaration]) -> Iterator[tuple[Value, Source]]:
        for wildcard in wildcards:
            if not self._resolver.is_busy(wildcard):
                values: Values = self._resolver.values_of(self._resolver.followed(Referent((wildcard,))))
                yield from ((value, wildcard.source) for value in values)

    def _beyond_the_file(self, source: Source, reference: Expression) -> Referent:
        name, use = source.table.names[reference.name], Use(reference.use)
        if Rule.SHARED_NAMES in source.rules:
            around = tuple(
                number for number, own in source.outward(reference.scope) if own.enclosure != Enclosure.BLOCK
            )
            around = tuple(number for number in around if source.is_open(number))
            home = _home_of(source, reference) if Rule.INCLUDES in source.rules else ""
            place = _Place(source, around, home, reference.line if use is Use.IMPORT else 0)
            found = self._resolver.once(
                self._outside, (place, name, use), lambda: self._shared(place, name, use), UNRESOLVED
            )
            if found.declarations or Rule.GLOBALS not in source.rules:
                return found
            # A constant may be a package's name, and anything else may have any value.
            return found._replace(is_unknown=True) if name[:1].isupper() else UNRESOLVED
        if modules := root_module(self._resolver.sources, source, name):
            return Referent(values=modules)
        is_open = Rule.GLOBALS in source.rules or any(
            value is UNKNOWN for own in source.named(WILDCARD).values() for value, _ in self._opened(own)
        )
        if library.is_known(name) or use is not Use.MENTION:
            return Referent(values=(Name((name,)),), is_unknown=is_open)
        return Referent(values=(UNKNOWN,), is_unknown=is_open)

    def _shared(self, place: _Place, name: str, use: Use) -> Referent:
        source, around, home, line = place
        in_packages = [number for number in around if source.scope(number).enclosure == Enclosure.PACKAGE]
        packages = [source.qualifier(number) for number in (around if Rule.MERGED in source.rules else in_packages)]
        packages = [home] if home else packages or [source.package]
        if Rule.NESTED_PACKAGES in source.rules:
            parts = packages[0].split(".")
            packages = [".".join(parts[:count]) for count in range(len(parts), 0, -1)]
        if use is Use.IMPORT and Rule.NESTED_PACKAGES not in source.rules:
            return self.in_packages([""], name, use, source)
        found = self.in_packages(packages, name, use, source)
        if found.declarations:
            return found
        by_scope = source.named(WILDCARD)
        wildcards = [own for number in around for own in by_scope.get(number, ()) if not 0 < line <= own.binding.line]
        if Rule.INCLUDES in source.rules:  # The name may be a namespace inside one that is used.
            packages += [path for own, _ in self._opened(wildcards) if isinstance(own, Name) for path in own.paths]
        found = self._imported(wildcards, name, use) or self.in_packages([*packages, ""], name, use, source)
        if not found.declarations and Rule.SEARCH_PATH in source.rules:
            anywhere = [own for own in self.declared(name, source) if not own.container and own.bound != Bound.FIELD]
            return nearest(own, source) if (own := fitting(anywhere, use, source)) else found
        return (
            found
            if found.declarations or Rule.HIDDEN_IMPORTS not in source.rules
            else self._only(source, name, use) or found
        )

    def _only(self, source: Source, name: str, use: Use) -> Referent | None:
        """What another file or the build may have imported for it."""
        found = [own for own in self.declared(name, source, "") if not own.container and not own.owner_name]
        found = fitting([own for own in found if own.bound not in (Bound.IMPORT, Bound.EXTENSION)], use, source)
        return nearest(found, source) if found else None


def _names_its_owner(opener: Declaration, reference: Expression) -> bool:
    """The `A` of `A::f` or of `extension A` is not looked for among A's members."""
    owner = opener.source.expression(opener.binding.owner)
    owner = opener.source.expression(owner.left) if owner.form == Form.APPLY else owner
    return bool(owner.name) and reference.position <= owner.position


def _home_of(source: Source, reference: Expression) -> str:
    """The body of `a::f` sees the names of `a`, wherever it is written."""
    openers = filter(None, (source.opener(number) for number, _ in source.outward(reference.scope)))
    functions = (own for own in openers if own.bound == Bound.FUNCTION and own.owner_name)
    return next((own.qualifier for own in functions if not _names_its_owner(own, reference)), "")
