"""What some lines call, or pass on to be called."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import Function, Type
from libucksd.graph.server_actions import is_a_server_action
from libucksd.graph.source import Declaration, Source
from libucksd.source.chunk import Kind
from libucksd.source.references.table import Bound, Trait, Use
from libucksd.source.syntax.languages import Rule


class Site(NamedTuple):
    line: int
    name: str
    callees: Sequence[Declaration]  # Those that it surely means.
    is_unresolved: bool  # It may mean any of the repo's definitions of that name.
    is_passed: bool = False


def call_sites(resolver: Resolver, source: Source, lines: range) -> Iterator[Site]:
    for number in source.expressions_with("line", lines):
        reference = source.expression(number)
        is_bare = Rule.BARE_CALLS in source.rules and reference.use == Use.MENTION and reference.name
        if reference.use != Use.CALL and not is_bare:
            continue
        referent, name = resolver.referent(source, number), source.table.names[reference.name]
        called = [own.declaration for own in resolver.values_of(referent) if isinstance(own, Function | Type)]
        called = [own for own in called or referent.declarations if not is_bare or own.bound == Bound.FUNCTION]
        is_unknown = referent.is_guess or (referent.is_unknown and not called)
        is_unresolved = is_unknown and bool(resolver.names.symbols(name))
        yield Site(reference.line, name, [] if referent.is_guess else _one_of_each(called), is_unresolved)


def named_functions(resolver: Resolver, source: Source, lines: range) -> Iterator[Site]:
    """Callbacks, properties that run code, and server actions, which a builder may have made."""
    index = resolver.sources.index
    for number in source.expressions_with("line", lines):
        reference = source.expression(number)
        name = source.table.names[reference.name]
        if reference.use != Use.MENTION or not name:
            continue
        symbols = resolver.names.symbols(name)
        actions = {(index.file(own.row), own.line) for own in symbols if is_a_server_action(index, own)}
        if not actions and not any(own.kind is Kind.FUNCTION for own in symbols):
            continue
        referent = resolver.referent(source, number)
        functions = _one_of_each(
            [
                own
                for own in referent.declarations
                if own.bound == Bound.FUNCTION or (own.source.file, own.binding.line) in actions
            ]
        )
        if functions and not referent.is_guess:
            yield Site(reference.line, name, functions, False, is_passed=not functions[0].has(Trait.GETTER))


def _one_of_each(declarations: Sequence[Declaration]) -> list[Declaration]:
    """Of overloads, the last, which is the one with a body."""
    return list({own.identity: own for own in declarations}.values())
