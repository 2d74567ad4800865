"""Gives an expression its values, and a name its referent."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from msgspec.structs import replace

from libucksd.graph.modules import modules_of
from libucksd.graph.resolution import library
from libucksd.graph.resolution.calls import Calls
from libucksd.graph.resolution.choice import nearest
from libucksd.graph.resolution.exports import Exports
from libucksd.graph.resolution.extensions import Extensions
from libucksd.graph.resolution.members import Members
from libucksd.graph.resolution.names import Names
from libucksd.graph.resolution.types import Types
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
    joined,
    substituted,
    union,
)
from libucksd.graph.source import Declaration, Source, Sources
from libucksd.source.references.table import OF_A_MACRO, Bound, Enclosure, Expression, Form, Trait, Use
from libucksd.source.syntax.languages import Rule

T = TypeVar("T")
_FIRST_FEW = 4
_MAX_DEPTH = 70  # Each level takes up to a dozen of the 1,000 frames that Python allows.


class Resolver:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.names, self.members, self.calls = Names(self), Members(self), Calls(self)
        self.types, self.exports, self.extensions = Types(self), Exports(self), Extensions(self)
        self._busy: set[Hashable] = set()
        self._values: dict[Hashable, Values] = {}
        self._referents: dict[Hashable, Referent] = {}

    def once(self, known: dict[Hashable, T], key: Hashable, compute: Callable[[], T], otherwise: T) -> T:
        """`otherwise` stands for what is defined by itself, or lies too deep."""
        if (found := known.get(key)) is not None:
            return found
        if key in self._busy or len(self._busy) > _MAX_DEPTH:
            return otherwise
        self._busy.add(key)
        known[key] = found = compute()
        self._busy.remove(key)
        return found

    def is_busy(self, declaration: Declaration) -> bool:
        """An import or a variable does not stand for the name in its own value."""
        return (declaration, "import") in self._busy or (
            declaration in self._busy and declaration.bound == Bound.VARIABLE
        )

    def referent(self, source: Source, number: int) -> Referent:
        """Of a name or a member, through any imports."""
        return self.once(
            self._referents, (source, number, "referent"), lambda: self._referent(source, number), UNRESOLVED
        )

    def followed(self, referent: Referent) -> Referent:
        """With each import replaced by what it imports."""
        imports = [own for own in referent.declarations if own.bound == Bound.IMPORT]
        if not imports:
            return referent
        rest = referent._replace(declarations=tuple(own for own in referent.declarations if own not in imports))
        return joined([rest, *map(self._imported, imports)])

    def values(self, source: Source, number: int) -> Values:
        return self.once(self._values, (source, number), lambda: self._evaluate(source, number), (UNKNOWN,))

    def instances(self, source: Source, number: int) -> Values:
        """Of the type that an expression names."""
        if source.expression(number).use == Use.TYPE and any(
            isinstance(own, ForeignMember) for own in self.values(source, number)
        ):
            return (UNKNOWN,)  # As `F::Output` is.
        return union(map(as_instance, self.values(source, number)))

    def values_of(self, referent: Referent) -> Values:
        found = [referent.values]
        for declaration in referent.declarations:
            own = self.held_by(declaration)
            if not referent.receivers or own == (UNKNOWN,):
                found.append(own)
                continue
            for receiver in referent.receivers:
                variables = self.types.type_arguments(receiver, declaration)
                found.append(substituted(own, variables, receiver))
        return (UNKNOWN,) if referent.is_guess else union(found)

    def held_by(self, declaration: Declaration) -> Values:
        return self.once(self._values, declaration, lambda: self._held_by(declaration), (UNKNOWN,))

    def this(self, source: Source, scope: int) -> Values:
        is_in_a_method = False
        for number, own in source.outward(scope):
            if not (opener := source.opener(number)):
                continue
            # An object's own text is not inside it. Only its methods are.
            is_inside = own.enclosure != Enclosure.OBJECT or is_in_a_method
            if is_inside and (found := self.this_in(opener, own.enclosure)):
                return found
            is_in_a_method = own.enclosure == Enclosure.FUNCTION and bool(opener.name) and not opener.has(Trait.LEXICAL)
        return (Module(source.file),) if Rule.FILE_IS_A_TYPE in source.rules else (UNKNOWN,)

    def this_in(self, opener: Declaration, enclosure: int) -> Values:
        """Nothing if its scope has no `this` of its own."""
        source, owner = opener.source, opener.binding.owner
        if source.expression(owner).form == Form.ARGUMENT:
            return self.calls.this_of_closure(opener)
        if Rule.HOSTED_EXTENSIONS in source.rules and Rule.CHANGES_THIS not in source.rules:
            owner = 0  # The receiver is a parameter.
        if opener.bound == Bound.EXTENSION or (enclosure == Enclosure.FUNCTION and owner):
            return self.instances(source, owner)
        return () if enclosure == Enclosure.FUNCTION else (Instance(opener, is_this=True),)

    def _imported(self, declaration: Declaration) -> Referent:
        source, value = declaration.source, declaration.binding.value
        return self.once(self._referents, (declaration, "import"), lambda: self._referent(source, value), UNRESOLVED)

    def _referent(self, source: Source, number: int) -> Referent:
        expression = source.expression(number)
        found = self._referent_as(source, number, expression)
        if not expression.name or expression.use == Use.IMPORT:
            return found
        is_a_macro = expression.right == OF_A_MACRO
        fit = tuple(own for own in found.declarations if own.has(Trait.MACRO) == is_a_macro)
        if is_a_macro and not fit:  # It needs no import, if its file comes first.
            others = self.names.declared(source.table.names[expression.name], source)
            macros = [own for own in others if own.has(Trait.MACRO)]
            is_a_library = any(isinstance(own, Name) and "." in own.paths[-1] for own in found.values)
            return nearest(macros, source) if macros and not is_a_library else Referent(values=(UNKNOWN,))
        if not fit and expression.use == Use.CALL and Rule.CALLED_FIELDS in source.rules:
            held = self._referent_as(source, number, expression._replace(use=Use.MENTION))
            if held.declarations:
                is_typed = all(own.binding.declared for own in held.declarations)
                return held._replace(is_guess=not is_typed, is_unknown=found.is_unknown and not is_typed)
        return found if len(fit) == len(found.declarations) else found._replace(declarations=fit)

    def _referent_as(self, source: Source, number: int, expression: Expression) -> Referent:
        name = source.table.names[expression.name]
        if expression.form == Form.NAME:
            return self.followed(self.names.look_up(source, expression))
        if expression.form == Form.MEMBER:
            owners = self.values(source, expression.left)
            found = [self.members.of(owner, name, Use(expression.use), source) for owner in owners]
            if any(own.declarations for own in found):  # The types that lack it are not the ones meant.
                found = [own for own in found if own.declarations or not own.receivers]
            return self.followed(joined(found)) if found else UNRESOLVED
        if expression.form == Form.DEFINED:
            return Referent((source.declaration(expression.left),))
        return Referent(values=self.values(source, number))

    def _evaluate(self, source: Source, number: int) -> Values:
        expression = source.expression(number)
        match expression.form:
            case Form.NAME | Form.MEMBER | Form.DEFINED:
                return self._named(source, number)
            case Form.CALL:
                return self.calls.result(source, expression)
            case Form.INSTANCE:
                made = self.instances(source, expression.left)
                return tuple(Instance(own.declaration) if isinstance(own, Function) else own for own in made)
            case Form.MODULE:
                return modules_of(self.sources, source, expression)
            case Form.THIS | Form.THIS_TYPE | Form.SUPER:
                return self._this(source, expression)
            case Form.EITHER:
                return union(self.values(source, item) for item in source.items(expression.left))
            case Form.TUPLE:
                return (
                    Foreign(library.TUPLE, tuple(self.instances(source, n) for n in source.items(expression.left))),
                )
            case Form.LIST:
                return (Foreign(library.LIST, (self.instances(source, expression.left),)),)
            case Form.LITERAL:
                return (LITERAL,)
            case Form.NOTHING:
                return ()
            case Form.UNKNOWN:
                return (UNKNOWN,)
        return union(self._derived(source, expression, value) for value in self.values(source, expression.left))

    def _named(self, source: Source, number: int) -> Values:
        referent = self.referent(source, number)
        values = self.values_of(referent)
        if Rule.BARE_CALLS in source.rules and source.expression(number).use != Use.CALL:
            return union(self.calls.returned(own) if isinstance(own, Function) else [own] for own in values)
        return values

    def _this(self, source: Source, expression: Expression) -> Values:
        own = self.this(source, expression.scope)
        if expression.form == Form.SUPER:
            return union(self.types.bases(value) if isinstance(value, Instance) else [UNKNOWN] for value in own)
        if expression.form == Form.THIS_TYPE:
            return tuple(Type(v.declaration, v.arguments, v.is_this) if isinstance(v, Instance) else v for v in own)
        return own

    def _derived(self, source: Source, expression: Expression, value: Value) -> Values:
        """From the one value that it is made of."""
        if expression.form == Form.PART:
            return library.part(value, expression.right)
        if expression.form == Form.UNWRAPPED:
            return library.unwrapped(value)
        if expression.form == Form.APPLY and isinstance(value, Type | Name):
            arguments = tuple(self.instances(source, item) for item in source.items(expression.right))
            return (replace(value, arguments=arguments),)
        if expression.form == Form.APPLY and isinstance(value, Function):
            return (value,)
        return self.calls.contents(value, Form(expression.form), source)

    def _held_by(self, declaration: Declaration) -> Values:
        source, binding = declaration.source, declaration.binding
        match declaration.bound:
            case Bound.FUNCTION:
                function = Function(declaration)
                return self.calls.returned(function) if declaration.has(Trait.GETTER) else (function,)
            case Bound.TYPE | Bound.MODULE:
                return self.values(source, binding.value) if binding.value else (Type(declaration),)
            case Bound.OBJECT:
                return (Instance(declaration),)
            case Bound.EXTENSION:
                return self.values(source, binding.owner)
            case Bound.TYPE_PARAMETER:
                return (TypeVariable(declaration),)
            case Bound.RECEIVER:
                return self.values(source, binding.value)
        return (*self._variable(declaration), *([Instance(declaration)] if declaration.has(Trait.HAS_MEMBERS) else []))

    def _variable(self, declaration: Declaration) -> Values:
        source, binding = declaration.source, declaration.binding
        declared = self.instances(source, binding.declared)
        if declared not in ((UNKNOWN,), ()):
            return declared
        if declaration.bound == Bound.PARAMETER:
            return self.calls.passed_to(declaration)
        held = self.values(source, binding.value)
        is_in_a_class = Rule.FUNCTION_SCOPED in source.rules and binding.start > 0
        if Rule.DYNAMIC in source.rules and declaration.bound == Bound.FIELD and is_in_a_class:
            # A library's descriptor, such as an ORM's foreign key, gives something else than itself.
            held = tuple(UNKNOWN if isinstance(own, Foreign) and own.type[:1].isupper() else own for own in held)
        if held in ((UNKNOWN,), ()) and Rule.SHADOWING not in source.rules:
            # It keeps the type that it was first declared with.
            others = source.named(declaration.name).get(binding.scope, ())[:_FIRST_FEW]
            typed = next((own for own in others if own.binding.declared and own.bound != Bound.FUNCTION), None)
            held = self.instances(source, typed.binding.declared) if typed else held
        return held


def as_instance(value: Value) -> Values:
    if isinstance(value, Type):
        return (Instance(value.declaration, value.arguments, value.is_this),)
    return library.instance_of(value) if isinstance(value, Name) else (value,)
