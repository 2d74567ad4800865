"""What the graph needs to know of one file's content. It says nothing of paths or other files, so it can be stored.

Records refer to each other by number. Expression 0 and binding 0 stand for none, and scope 0 is the file.
"""

from enum import IntEnum, IntFlag, auto
from typing import NamedTuple

from msgspec import Struct

FILE_SCOPE, EXPORT_SCOPE = 0, 1
WILDCARD, DEFAULT = "*", "default"  # The names of the bindings that `import *` and `export default` make.
LAST = -1  # The place of a closure that follows a call's brackets.
OF_A_MACRO = 1  # The `right` of a name or a member that calls one.


class Form(IntEnum):
    """Of an expression or a type. Each comment says what `left` and `right` are."""

    UNKNOWN = 0
    NOTHING = auto()  # null, None or void.
    LITERAL = auto()
    NAME = auto()
    MEMBER = auto()  # The object.
    MODULE = auto()  # Its name is the text of an import.
    THIS = auto()
    THIS_TYPE = auto()
    SUPER = auto()
    DEFINED = auto()  # The binding of a closure, an object or a class that is written in place.
    PAIR = auto()  # One item of a list of expressions, and the rest.
    CALL = auto()  # The callee, and a list of arguments.
    INSTANCE = auto()  # The type that is constructed or cast to, and a list of arguments.
    APPLY = auto()  # A generic type or a collection, and a list of what stands in its brackets.
    EITHER = auto()  # A list.
    TUPLE = auto()  # A list.
    LIST = auto()  # An item.
    PART = auto()  # A tuple, and a place in it.
    ELEMENT = auto()  # What a loop goes through.
    ENTERED = auto()  # What a `with` enters.
    UNWRAPPED = auto()  # A promise, an option or a result.
    ARGUMENT = auto()  # The call that a closure is passed to, and its place among the arguments.


class Use(IntEnum):
    MENTION = 0
    CALL = auto()
    INHERIT = auto()
    IMPORT = auto()
    TYPE = auto()
    LABEL = auto()  # A named argument or a key, which can only be a field.


class Expression(NamedTuple):
    form: int
    name: int = 0
    left: int = 0
    right: int = 0
    scope: int = 0
    position: int = 0  # In bytes.
    line: int = 0
    use: int = Use.MENTION


class Bound(IntEnum):
    """What a binding gives a name to."""

    VARIABLE = 0
    PARAMETER = auto()
    RECEIVER = auto()  # A parameter such as `self`.
    FIELD = auto()
    FUNCTION = auto()
    TYPE = auto()
    MODULE = auto()
    OBJECT = auto()
    EXTENSION = auto()  # A block that adds members to its owner.
    TYPE_PARAMETER = auto()
    IMPORT = auto()  # Or an export under another name.


class Trait(IntFlag):
    NONE = 0
    INTERFACE = auto()
    GETTER = auto()  # Naming it calls it.
    PRIVATE = auto()  # To its file.
    HAS_MEMBERS = auto()  # Its file assigns some to it.
    REASSIGNMENT = auto()
    LEXICAL = auto()  # A function that keeps the `this` of the code around it.
    CALLABLE = auto()  # A field that is also a method which returns it.
    MACRO = auto()  # Its name is apart from those of functions and variables.
    LEAKS = auto()  # It can be named outside the types that it is in.
    DOTTED = auto()  # A member that its name alone never means.
    APART = auto()  # It is not one thing with its namesakes of another kind, or in other files.


class Binding(NamedTuple):
    name: int
    bound: int
    scope: int
    inner: int  # The scope that it opens.
    line: int
    start: int  # It holds from this byte...
    until: int  # ...and up to this one it hides the earlier bindings of its name.
    declared: int  # Its type. For a function it is the result's, and for a type a list of its bases.
    value: int  # For a function, what it returns. For a type, what it is another name for.
    owner: int  # What it is a member of, if that is spelled out. For a closure, its ARGUMENT.
    traits: int


class Enclosure(IntEnum):
    """What opens a scope."""

    BLOCK = 0
    FILE = auto()
    PACKAGE = auto()
    MODULE = auto()
    TYPE = auto()
    OBJECT = auto()
    FUNCTION = auto()


class Scope(NamedTuple):
    parent: int
    enclosure: int
    binding: int  # The one whose inner scope it is.
    name: int  # A package's.


class Table(Struct, frozen=True, array_like=True):
    """The records are packed as int32, so that a table is cheap to load and to keep."""

    names: str = ""  # One a line. Name 0 is empty.
    expressions: bytes = b""
    bindings: bytes = b""
    scopes: bytes = b""
    unread: frozenset[int] = frozenset()  # Lines whose names may be missing here.
