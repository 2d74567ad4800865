"""What an expression is known to be. Most are `Lazy`, and are worked out only if a route turns out to need them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from libucksd.graph.source import Declaration
from libucksd.index.index import File
from libucksd.routes.frameworks import Framework
from libucksd.routes.route import Middleware
from libucksd.routes.syntax import tree


class Value:
    """This class alone stands for a value of which nothing is known."""


UNKNOWN = Value()


@dataclass(eq=False)
class Scope:
    file: File
    parent: "Scope | None" = None
    variables: dict[str, Value] = field(default_factory=dict)

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope and name not in scope.variables:
            scope = scope.parent
        return scope

    def inner(self) -> "Scope":
        return Scope(self.file, self)


@dataclass(eq=False)
class Collection(Value):
    listed: list[Value] = field(default_factory=list)
    keyed: dict[str, Value] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Value]:
        return iter([*self.listed, *self.keyed.values()])


@dataclass(eq=False)
class Call:
    scope: Scope
    line: int
    word: str  # The last name before the brackets.
    arguments: Collection


@dataclass(eq=False)
class Frame:
    """One run of a function or a file."""

    # The functions that were run with no caller to get here. What it registers is void if one is later called.
    starts: tuple[tree.Node, ...]
    caller: "Frame | None" = None
    call: Call | None = None
    function: tree.Function | None = None
    ambient: "Group | None" = None
    result: Value = UNKNOWN
    doubts: int = 0  # How many conditions around this point may not hold.
    is_done: bool = False

    def outward(self) -> Iterator["Frame"]:
        frame: Frame | None = self
        while frame:
            yield frame
            frame = frame.caller


@dataclass(eq=False)
class String(Value):
    text: str
    writers: tuple[Frame, ...] = ()  # Those that wrote its parts.


@dataclass(eq=False)
class Truth(Value):
    value: bool


@dataclass(eq=False)
class Closure(Value):
    node: tree.Function
    scope: Scope


@dataclass(eq=False)
class Type(Value):
    """A class, or an instance of one."""

    node: tree.Class
    scope: Scope


@dataclass(eq=False)
class Declared(Value):
    """A function or a type whose file need not have been read."""

    declaration: Declaration


@dataclass(eq=False)
class Module(Value):
    file: File


@dataclass(eq=False)
class Mount:
    parent: "Group"
    prefix: str
    starts: tuple[tree.Node, ...]
    replaces: bool = False
    name: str = ""
    middleware: Sequence[Middleware] = ()


@dataclass(eq=False)
class Group:
    """A router, or the part of one under a prefix."""

    framework: Framework
    prefix: str = ""
    parent: "Group | None" = None
    may_be_root: bool = False
    mounts: list[Mount] = field(default_factory=list)  # Where it is mounted, if it has no parent.
    name: str = ""  # What the names of its routes begin with.
    methods: Sequence[str] = ()
    own_path: str | None = None  # What a handler with no path serves, if there can be one.
    options: dict[str, Value] = field(default_factory=dict)
    has_mounted: bool = False
    exempt: set[str] = field(default_factory=set)  # The paths that do not get its prefix.
    via: Call | None = None  # Of the helper that was told its prefix.
    middleware: list[Middleware] = field(default_factory=list)

    def outward(self) -> Iterator["Group"]:
        group: Group | None = self
        while group:
            yield group
            group = group.parent

    @property
    def top(self) -> "Group":
        return [*self.outward()][-1]


@dataclass(eq=False)
class Entry:
    """A registration."""

    group: Group
    methods: Sequence[str]
    path: str
    file: File
    line: int
    handler: Value
    starts: tuple[tree.Node, ...]
    name: str = ""
    member: str = ""  # The handler is a class, and this is its method.
    is_void: bool = False
    middleware: list[Middleware] = field(default_factory=list)


@dataclass(eq=False)
class Router(Value):
    group: Group
    entries: Sequence[Entry] = ()  # Those that the call which gave it made.


class Lazy(Value):
    forced: Value | None = None


@dataclass(eq=False)
class Reference(Lazy):
    """A name that is not a local variable's, or a member."""

    scope: Scope
    name: tree.Name
    owner: Value | None = None


@dataclass(eq=False)
class Application(Lazy):
    callee: Value
    call: Call


@dataclass(eq=False)
class Joined(Lazy):
    parts: Sequence[Value]


@dataclass(eq=False)
class Choice(Lazy):
    """A setting and its default."""

    value: Value
    default: Value
    is_either: bool = False  # The default holds only if the value is not a different known text.


@dataclass(eq=False)
class Typed(Lazy):
    value: Value
    type: str
    file: File


def spelled(value: Value) -> str:
    """The names that lead to it, joined by dots. It begins with a dot if what they are members of has no name."""
    names = []
    while isinstance(value, Reference):
        names.append(value.name.name)
        if value.owner is None:
            return ".".join(reversed(names))
        value = value.owner
    if (
        isinstance(value, Application)
        and is_an_import(value)
        and isinstance(text := value.call.arguments.listed[0], String)
    ):
        return ".".join([text.text, *reversed(names)])
    return "".join(f".{name}" for name in reversed(names))


def is_an_import(value: Value) -> bool:
    """CommonJS' `require("name")`, or a member of it."""
    value = value.owner or value if isinstance(value, Reference) else value
    if not isinstance(value, Application) or not isinstance(value.callee, Reference):
        return False
    return value.call.word == "require" and len(value.call.arguments.listed) == 1
