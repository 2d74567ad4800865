"""What an expression may be. It may be several things, so each function gives a tuple of them."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from libucksd.graph.source import Declaration
from libucksd.index.index import File

_MOST = 8  # Alternatives.
_MAX_NESTING = 4  # Of type arguments.


class Value(Struct, frozen=True, cache_hash=True):
    """This class alone stands for a value of which nothing is known."""


Values: TypeAlias = tuple[Value, ...]
Arguments: TypeAlias = tuple[Values, ...]
UNKNOWN = Value()


class Type(Value, frozen=True):
    declaration: Declaration
    arguments: Arguments = ()
    is_this: bool = False  # It is that of the receiver, whichever subtype that has.


class Instance(Value, frozen=True):
    declaration: Declaration
    arguments: Arguments = ()
    is_this: bool = False


class Function(Value, frozen=True):
    declaration: Declaration
    receiver: Value | None = None


class TypeVariable(Value, frozen=True):
    """Or a value of that type."""

    declaration: Declaration


class Module(Value, frozen=True):
    file: File
    is_folder: bool = False  # The folder `path`, which `file` only is near.
    path: str = ""


class Name(Value, frozen=True):
    """One that the repo does not define: a package, or a library's type or function."""

    paths: tuple[str, ...]  # What it may be in full.
    arguments: Arguments = ()

    @property
    def last(self) -> str:
        return self.paths[-1].rpartition(".")[2]


class Foreign(Value, frozen=True):
    """A value of a library's type."""

    type: str
    arguments: Arguments = ()


class ForeignMember(Value, frozen=True):
    owner: Foreign
    name: str


LITERAL = Foreign("")


class Referent(NamedTuple):
    """What a name refers to. With no declarations and no doubt, it is something outside the repo."""

    declarations: tuple[Declaration, ...] = ()
    values: Values = ()  # Those that have no declaration.
    receivers: Values = ()
    is_unknown: bool = False  # It may also be something else of that name.
    is_guess: bool = False  # The declarations only have the right name.


UNRESOLVED = Referent(values=(UNKNOWN,), is_unknown=True)


def union(groups: Iterable[Iterable[Value]]) -> Values:
    values = tuple(dict.fromkeys(chain.from_iterable(groups)))
    return values if len(values) <= _MOST else (*values[: _MOST - 1], UNKNOWN)


def joined(referents: Iterable[Referent]) -> Referent:
    first, *others = [*referents] or [Referent()]
    if not others:
        return first
    own = [first, *others]
    return Referent(
        tuple(dict.fromkeys(chain.from_iterable(referent.declarations for referent in own))),
        union(referent.values for referent in own),
        union(referent.receivers for referent in own),
        any(referent.is_unknown for referent in own),
        any(referent.is_guess for referent in own),
    )


def substituted(
    values: Values, variables: Mapping[Declaration, Values], receiver: Value | None, depth: int = 0
) -> Values:
    """With the type variables filled in, and the receiver in place of `this`."""
    if depth > _MAX_NESTING:
        return (UNKNOWN,)
    found: list[Value] = []
    for value in values:
        if isinstance(value, TypeVariable):
            found += variables.get(value.declaration) or [value]
        elif isinstance(value, Instance | Type) and value.is_this and isinstance(receiver, Instance | Type):
            found.append(type(value)(receiver.declaration, receiver.arguments, receiver.is_this))
        elif isinstance(value, Instance | Type | Foreign | Name) and value.arguments:
            arguments = tuple(substituted(own, variables, receiver, depth + 1) for own in value.arguments)
            found.append(replace(value, arguments=arguments))
        elif isinstance(value, Function) and receiver and not value.receiver:
            found.append(Function(value.declaration, receiver))
        else:
            found.append(value)
    return union([found])


def is_among(declaration: Declaration, values: Values) -> bool:
    identity = declaration.identity
    return any(isinstance(own, Type | Instance | Function) and own.declaration.identity == identity for own in values)
