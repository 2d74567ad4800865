"""What a call gives back, and what a parameter is given."""

import posixpath
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from libucksd.graph.modules.layout import file_beside
from libucksd.graph.resolution import library
from libucksd.graph.resolution.values import (
    LITERAL,
    UNKNOWN,
    Arguments,
    Foreign,
    ForeignMember,
    Function,
    Instance,
    Module,
    Name,
    Type,
    TypeVariable,
    Value,
    Values,
    substituted,
    union,
)
from libucksd.graph.source import Declaration, Source
from libucksd.source.references.table import DEFAULT, FILE_SCOPE, LAST, Bound, Expression, Form, Trait, Use
from libucksd.source.syntax.languages import Rule

if TYPE_CHECKING:
    from libucksd.graph.resolution.resolver import Resolver

# The methods by which a type of the repo acts as a function, a collection or a context.
_OPERATORS = {
    Form.CALL: ("__call__", "invoke", "__invoke"),
    Form.APPLY: ("__getitem__", "get", "index"),
    Form.ELEMENT: ("__iter__", "__aiter__", "iterator", "GetEnumerator", "getIterator"),
    Form.ENTERED: ("__enter__", "__aenter__"),
}
_GIVES_THIS = ("apply", "run")
_GIVES_ITSELF = ("let", "also", "use", "takeIf", "takeUnless", "tap")


class Calls:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._results: dict[Hashable, Values] = {}

    def result(self, source: Source, call: Expression) -> Values:
        callees = self._resolver.values(source, call.left)
        if source.expression(call.left).name:
            named = self._resolver.referent(source, call.left).declarations
            if any(own.has(Trait.CALLABLE) for own in named):
                return callees
        return union(self._result(callee, source, call) for callee in callees) if callees else (UNKNOWN,)

    def returned(self, function: Function, variables: Mapping[Declaration, Values] | None = None) -> Values:
        declaration, receiver = function.declaration, function.receiver
        own = self._resolver.once(
            self._results, (declaration, "result"), lambda: self._declared_result(declaration), ()
        )
        of_receiver = self._resolver.types.type_arguments(receiver, declaration) if receiver else {}
        return substituted(own, {**(variables or {}), **of_receiver}, receiver)

    def contents(self, value: Value, form: Form, near: Source) -> Values:
        """What a subscript, a loop or a `with` gives."""
        if isinstance(value, ForeignMember):
            if form is Form.APPLY and Rule.LENT_METHODS in near.rules:  # These are a method's type arguments.
                return (UNKNOWN,)
            held = library.result(value.owner, value.name) or (UNKNOWN,)
            return union(self.contents(own, form, near) for own in held)
        if isinstance(value, Foreign):
            if form is Form.ENTERED and not value.arguments:
                return (value,)
            return library.looped(value) if form is Form.ELEMENT else library.element(value)
        if not isinstance(value, Instance):
            return (UNKNOWN,)
        found = self._by_operator(value, form, near)
        if form is Form.ENTERED:  # A generator that a decorator makes a context may have been read as its value.
            return found or (value,)
        if found and form is Form.APPLY:
            return found
        collections = [own for own in found or self._resolver.types.ancestors(value) if isinstance(own, Foreign)]
        return union(self.contents(own, form, near) for own in collections if own.arguments) or (UNKNOWN,)

    def passed_to(self, parameter: Declaration) -> Values:
        """For one with no declared type."""
        function, source = parameter.container, parameter.source
        if function is None:
            return (UNKNOWN,)
        if source.expression(function.binding.owner).form == Form.ARGUMENT:
            place = parameters_of(function).index(parameter)
            return union(self._parameter(expected, place, source) for expected in self._expected(function)) or (
                UNKNOWN,
            )
        if Rule.FIXTURES in source.rules and (fixture := self._fixture(parameter, function)):
            given = self.returned(Function(fixture))
            return union(library.element(own) if library.is_a_generator(own) else [own] for own in given) or (UNKNOWN,)
        return (*self._resolver.values(source, parameter.binding.value), UNKNOWN)

    def this_of_closure(self, closure: Declaration) -> Values:
        if Rule.CHANGES_THIS not in closure.source.rules:
            return ()
        found: list[Value] = []
        for expected in self._expected(closure):
            if isinstance(expected, Function) and (owner := expected.declaration.binding.owner):
                own = self._resolver.instances(expected.declaration.source, owner)
                variables = self._resolver.types.type_arguments(expected.receiver or UNKNOWN, expected.declaration)
                found += substituted(own, variables, None)
            elif isinstance(expected, ForeignMember) and expected.name in _GIVES_THIS:
                found += library.element(expected.owner)
            elif expected is UNKNOWN:
                found.append(UNKNOWN)
        return union([found])

    def _result(self, callee: Value, source: Source, call: Expression) -> Values:
        match callee:
            case Function(declaration):
                own = self.returned(callee)
                if not any(map(_has_variables, own)):
                    return own
                return self.returned(callee, self._inferred(declaration, callee.receiver, source, call))
            case Type(declaration, arguments, is_this):
                return (Instance(declaration, arguments, is_this),)
            case Name():
                return self._of_library(callee, source, call)
            case ForeignMember(owner, name):
                return library.result(owner, name) or self._unless_given(owner.arguments, source, call)
            case Foreign():
                return library.called(callee)
            case Instance():
                return self._by_operator(callee, Form.CALL, source) or (UNKNOWN,)
            case Module():
                default = self._resolver.followed(self._resolver.members.of(callee, DEFAULT, Use.CALL, source))
                functions = [own for own in self._resolver.values_of(default) if not isinstance(own, Module)]
                return union(self._result(own, source, call) for own in functions or [UNKNOWN])
        return (UNKNOWN,)

    def _declared_result(self, function: Declaration) -> Values:
        source, binding = function.source, function.binding
        declared = self._resolver.instances(source, binding.declared)
        if declared == (UNKNOWN,) and not binding.declared:
            return self._resolver.values(source, binding.value)
        return declared

    def _of_library(self, name: Name, source: Source, call: Expression) -> Values:
        if (found := library.function_result(name, lambda: self._arguments(source, call))) is not None:
            return found
        if Rule.OWN_RESULTS in source.rules:
            return self._unless_given(name.arguments, source, call)
        is_a_constructor = name.last[:1].isupper() and not name.last.endswith("Mock")
        return library.instance_of(name) if is_a_constructor else (UNKNOWN,)

    def _unless_given(self, held: Arguments, source: Source, call: Expression) -> Values:
        if Rule.OWN_RESULTS not in source.rules:
            return (UNKNOWN,)
        given = union([*held, *self._arguments(source, call)])
        return (LITERAL,) if all(isinstance(own, Foreign) and not own.arguments for own in given) else (UNKNOWN,)

    def _arguments(self, source: Source, call: Expression) -> Arguments:
        """A type that is passed stands for its instances."""
        return tuple(self._resolver.instances(source, item) for item in source.items(call.right))

    def _inferred(
        self, function: Declaration, receiver: Value | None, source: Source, call: Expression
    ) -> dict[Declaration, Values]:
        """Its type variables, from what the call spells out or passes."""
        resolver, own = self._resolver, function.source.declarations_with("scope", function.binding.inner)
        callee, found = source.expression(call.left), dict[Declaration, Values]()
        if callee.form == Form.APPLY:
            spelled = [resolver.instances(source, item) for item in source.items(callee.right)]
            found = dict(zip([one for one in own if one.bound == Bound.TYPE_PARAMETER], spelled, strict=False))
        pairs = list(zip(parameters_of(function), self._arguments(source, call), strict=False))
        pairs += [(one, (receiver,)) for one in own if one.bound == Bound.RECEIVER and receiver]
        for parameter, given in pairs:
            for variable, values in _matched(resolver.instances(function.source, parameter.binding.declared), given):
                found.setdefault(variable, values)
        return found

    def _by_operator(self, value: Instance, form: Form, near: Source) -> Values:
        resolver = self._resolver
        for name in _OPERATORS[form]:
            referent = resolver.members.of(value, name, Use.CALL, near)
            if referent.declarations:
                no_call = Expression(Form.CALL)
                return union(
                    self._result(own, near, no_call)
                    for own in resolver.values_of(referent)
                    if isinstance(own, Function)
                )
        return ()

    def _expected(self, closure: Declaration) -> Values:
        """The function types that it is passed as, or the library's method that it is passed to."""
        resolver, source = self._resolver, closure.source
        argument = source.expression(closure.binding.owner)
        call = source.expression(argument.left)
        callee = source.expression(call.left)
        name = source.table.names[callee.name]
        if name in (*_GIVES_THIS, *_GIVES_ITSELF, "with") and not resolver.referent(source, call.left).declarations:
            subjects = [callee.left] if callee.form == Form.MEMBER else source.items(call.right)[:1]
            held = tuple(resolver.values(source, subject) for subject in subjects)
            return (ForeignMember(Foreign("Some", held), "run" if name == "with" else name),) if held else ()
        found: list[Value] = []
        for own in resolver.values(source, call.left):
            parameters = parameters_of(own.declaration) if isinstance(own, Function) else []
            if isinstance(own, Function) and LAST <= argument.right < len(parameters) and parameters:
                parameter = parameters[argument.right]
                variables = resolver.types.type_arguments(own.receiver or UNKNOWN, own.declaration)
                declared = resolver.instances(parameter.source, parameter.binding.declared)
                found += substituted(declared, variables, own.receiver)
            elif not isinstance(own, Function):
                found.append(own if isinstance(own, ForeignMember) else UNKNOWN)
        return union([found])

    def _parameter(self, expected: Value, place: int, near: Source) -> Values:
        if isinstance(expected, ForeignMember):
            return library.callback_parameter(expected.owner, expected.name, place)
        if isinstance(expected, Foreign) and place < len(expected.arguments):
            return expected.arguments[place]
        if isinstance(expected, Instance):  # An interface with one method.
            source, inner = expected.declaration.source, expected.declaration.binding.inner
            methods = [own for own in source.declarations_with("scope", inner) if own.bound == Bound.FUNCTION]
            return self._parameter(Function(methods[0], expected), place, near) if len(methods) == 1 else (UNKNOWN,)
        if isinstance(expected, Function) and place < len(parameters := parameters_of(expected.declaration)):
            own = self._resolver.instances(parameters[place].source, parameters[place].binding.declared)
            variables = self._resolver.types.type_arguments(expected.receiver or UNKNOWN, expected.declaration)
            return substituted(own, variables, expected.receiver)
        return (UNKNOWN,)

    def _fixture(self, parameter: Declaration, function: Declaration) -> Declaration | None:
        """pytest looks in the test's class and file, and then in each `conftest.py` above it."""
        source, file = parameter.source, parameter.source.file
        if "test" not in posixpath.basename(file.relative):
            return None
        places = [(source, number) for number, _ in source.outward(function.binding.scope)]
        folder = file.relative
        while folder:
            folder = posixpath.dirname(folder)
            if shared := file_beside(self._resolver.sources.index, file, posixpath.join(folder, "conftest.py")):
                places.append((self._resolver.sources.one(shared), FILE_SCOPE))
        found = (own for place, scope in places for own in place.named(parameter.name).get(scope, ()))
        return next((own for own in found if own.bound == Bound.FUNCTION and own is not function), None)


def parameters_of(function: Declaration) -> list[Declaration]:
    inside = function.source.declarations_with("scope", function.binding.inner) if function.binding.inner else []
    return [own for own in inside if own.bound == Bound.PARAMETER]


def _has_variables(value: Value) -> bool:
    if isinstance(value, Instance | Type | Foreign):
        return any(_has_variables(own) for argument in value.arguments for own in argument)
    return isinstance(value, TypeVariable)


def _matched(declared: Sequence[Value], given: Values) -> Iterator[tuple[Declaration, Values]]:
    for own in declared:
        if isinstance(own, TypeVariable) and UNKNOWN not in given:
            yield own.declaration, given
        elif isinstance(own, Instance | Foreign):
            for value in given:
                if isinstance(value, Instance | Foreign) and len(value.arguments) == len(own.arguments):
                    for inner, its in zip(own.arguments, value.arguments, strict=True):
                        yield from _matched(inner, its)
