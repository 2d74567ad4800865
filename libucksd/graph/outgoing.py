"""What some lines call, or pass on to be called."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.shapes import has_shapes
from libucksd.graph.resolution.values import Function, Type
from libucksd.graph.server_actions import is_a_server_action
from libucksd.graph.source import Declaration, Source
from libucksd.index.index import File
from libucksd.source.chunk import Kind
from libucksd.source.references.table import Bound, Enclosure, Expression, Form, Trait, Use
from libucksd.source.syntax.languages import Rule

_LOCALS = (Bound.VARIABLE, Bound.PARAMETER, Bound.RECEIVER)


class Site(NamedTuple):
    line: int
    name: str
    callees: Sequence[Declaration]  # Those that it surely means.
    is_unresolved: bool  # It may mean any of the repo's definitions of that name.
    is_passed: bool = False


def call_sites(resolver: Resolver, source: Source, numbers: Sequence[int]) -> Iterator[Site]:
    """Among those expressions."""
    has_bare_calls = Rule.BARE_CALLS in source.rules
    for number in numbers:
        reference = source.expression(number)
        is_bare = has_bare_calls and reference.use == Use.MENTION and reference.name
        if reference.use != Use.CALL and not is_bare:
            continue
        referent, name = resolver.referent(source, number), source.table.names[reference.name]
        called = [own.declaration for own in resolver.values_of(referent) if isinstance(own, Function | Type)]
        called = [own for own in called or referent.declarations if not is_bare or own.bound == Bound.FUNCTION]
        is_unknown = referent.is_guess or (referent.is_unknown and not called)
        is_unresolved = is_unknown and bool(resolver.names.symbols(name))
        yield Site(reference.line, name, [] if referent.is_guess else _one_of_each(called), is_unresolved)


class Mentions:
    """Callbacks, properties that run code, and server actions, which a builder may have made."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._actions: dict[str, set[tuple[File, int]] | None] = {}

    def of(self, source: Source, numbers: Sequence[int]) -> Iterator[Site]:
        for number in numbers:
            reference = source.expression(number)
            name = source.table.names[reference.name]
            if not name or reference.use != Use.MENTION or _is_a_local(source, name, reference):
                continue
            if (actions := self._actions_named(name)) is None:
                continue
            referent = self._resolver.referent(source, number)
            functions = _one_of_each(
                [
                    own
                    for own in referent.declarations
                    if own.bound == Bound.FUNCTION or (own.source.file, own.binding.line) in actions
                ]
            )
            if functions and not referent.is_guess:
                yield Site(reference.line, name, functions, False, is_passed=not functions[0].has(Trait.GETTER))

    def _actions_named(self, name: str) -> set[tuple[File, int]] | None:
        """None if no function has that name either."""
        if name not in self._actions:
            index, symbols = self._resolver.sources.index, self._resolver.names.symbols(name)
            actions = {(index.file(own.row), own.line) for own in symbols if is_a_server_action(index, own)}
            self._actions[name] = actions if actions or any(own.kind is Kind.FUNCTION for own in symbols) else None
        return self._actions[name]


def _is_a_local(source: Source, name: str, reference: Expression) -> bool:
    """Python's variables, which are most of the names on a line, hide all else in their functions."""
    if reference.form != Form.NAME or Rule.FUNCTION_SCOPED not in source.rules or not has_shapes(source):
        return False
    own = source.bare(name, reference.scope) if source.scope(reference.scope).enclosure == Enclosure.FUNCTION else ()
    return bool(own) and all(one.bound in _LOCALS and not one.owner_name for one in own)


def _one_of_each(declarations: Sequence[Declaration]) -> list[Declaration]:
    """Of overloads, the last, which is the one with a body."""
    return list({own.identity: own for own in declarations}.values())
