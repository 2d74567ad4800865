"""The nodes. They compare by identity."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Node(Struct, eq=False):
    """This class alone stands for code whose value does not matter."""


NOTHING = Node()


class Text(Node):
    """A string, or whatever `+` joins."""

    parts: Sequence[str | Node]


class Flag(Node):
    value: bool


class Not(Node):
    value: Node


class Default(Node):
    """`value or fallback`."""

    value: Node
    fallback: Node


class Name(Node):
    name: str
    line: int
    position: int  # In bytes.


class Items(Node):
    """A list, a map, a struct, or the arguments of a call."""

    listed: Sequence[Node] = ()
    keyed: Mapping[str, Node] = {}


class Pair(Node):
    key: Node
    value: Node


class Chain(Node):
    """`head.name(items).name`. It is flat, since a router may be built by hundreds of calls in a row."""

    head: Node
    steps: Sequence[Name | Items]


class Assignment(Node):
    target: Node
    value: Node
    type: str = ""
    declares: bool = True


class Return(Node):
    value: Node


class Branch(Node):
    condition: Node
    then: Node
    otherwise: Node


class Loop(Node):
    target: Node
    over: Node
    body: Node
    collects: bool = False  # A comprehension, whose value is the list of its body's values.


class Block(Node):
    statements: Sequence[Node]
    is_scope: bool = False  # Then its value is its last statement's.


class Parameter(Node):
    name: str
    type: str
    default: Node | None = None
    takes_rest: bool = False


class Function(Node):
    name: str
    line: int  # Of its name.
    lines: range
    parameters: Sequence[Parameter]
    body: Node
    calls: Mapping[str, int]  # Each name that is called inside it, with the most arguments that it is given.
    annotations: Sequence[Chain] = ()
    receiver: Parameter | None = None
    sets: Sequence[str] = ()  # The fields that it assigns to.


class Class(Node):
    name: str
    line: int
    bases: Sequence[str]
    members: Sequence[Node]
    annotations: Sequence[Chain] = ()


def spelling(node: Node) -> str:
    """The names that it begins with, joined by dots."""
    if isinstance(node, Name):
        return node.name
    if not isinstance(node, Chain):
        return ""
    names = [spelling(node.head)]
    for step in node.steps:
        if not isinstance(step, Name):
            break
        names.append(step.name)
    return ".".join(names)


def literal(node: Node | None) -> str:
    """The text of a string with nothing filled in."""
    if isinstance(node, Text) and all(isinstance(part, str) for part in node.parts):
        return "".join(map(str, node.parts))
    return ""
