"""What the standard collections and wrappers give back, so that a type can be followed through them."""

import sys
from collections.abc import Callable
from typing import TypeGuard

from libucksd.graph.resolution.values import (
    LITERAL,
    UNKNOWN,
    Arguments,
    Foreign,
    Instance,
    Name,
    Type,
    Value,
    Values,
    union,
)

LIST, TUPLE = "list", "tuple"
POINTEE = "Target"  # The alias by which a type says whose members it has too.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Types that have the members of their first argument.
_TRANSPARENT = _words(
    "Annotated ClassVar Final Required NotRequired Mapped InstanceType Partial Readonly NonNullable Pick Omit Awaited "
    "Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard ManuallyDrop NonNull "
    "Nullable LazyLock LazyCell AssertUnwindSafe"
)
_ANYTHING = _words(
    "Any any unknown dynamic mixed object Object id auto var interface Record Callable Function AnyObject "
    "iterator const_iterator"
)
_POINTERS = ("_ptr", "Ptr", "Pointer", "optional")  # The ends of their names.
_TUPLES = _words("tuple Tuple Pair pair Entry KeyValuePair")
_MAPS = _words(
    "dict Dict defaultdict DefaultDict OrderedDict Mapping MutableMapping Map WeakMap ReadonlyMap Record HashMap "
    "LinkedHashMap TreeMap ConcurrentMap ConcurrentHashMap MutableMap BTreeMap IndexMap Dictionary IDictionary "
    "IReadOnlyDictionary ConcurrentDictionary map unordered_map"
)
_WRAPPERS = _words(
    "Promise PromiseLike Awaitable Future Task ValueTask Deferred Option Optional Result Some Ok Poll JoinHandle"
)
_FUNCTIONS = _words("Callable Function BiFunction Supplier Func Lazy Provider")
MARKERS = _words(
    "Generic Protocol ABC Serializable Cloneable Clone Copy Debug Send Sync Default"
)  # Bases with few members.
# These say nothing more of a value that has been taken out of its wrapper already.
UNWRAPPING = _words(
    "unwrap expect unwrap_or unwrap_or_else unwrap_or_default ok ok_or ok_or_else map_err context with_context as_ref "
    "as_mut as_deref as_deref_mut borrow borrow_mut clone cloned copied to_owned orElse orElseThrow orElseGet "
    "ConfigureAwait apply also takeIf takeUnless copy"
)
_GIVES_AN_ELEMENT = _words(
    "get get_mut getOrDefault getOrNull getOrPut getValue computeIfAbsent setdefault pop popleft pop_front pop_back "
    "poll peek shift remove at first last firstOrNull lastOrNull single singleOrNull find findLast findFirst findAny "
    "next take front back join result lock read write upgrade into_inner unwrap expect unwrap_or unwrap_or_else "
    "unwrap_or_default orElse orElseThrow orElseGet borrow borrow_mut value current Value Result Current First Last "
    "FirstOrDefault LastOrDefault Single SingleOrDefault ElementAt Find Dequeue Pop Peek FirstOrDefaultAsync "
    "SingleOrDefaultAsync FirstAsync SingleAsync FindAsync"
)
_GIVES_THE_SAME = UNWRAPPING | _words(
    "iter iter_mut into_iter iterator stream drain rev filter filterNot filterNotNull slice concat sort sorted "
    "sortedBy reverse reversed distinct limit skip subList toList toSet toArray toMutableList asSequence to_vec Where "
    "OrderBy OrderByDescending ThenBy Skip Take Distinct ToList ToArray ToListAsync AsEnumerable GetEnumerator"
)
_GIVES_THE_VALUES = _words("values values_mut into_values Values")
_GIVES_THE_PAIRS = _words("items entries entrySet")
_MAKES_ONE = _words("new of from pin default with_capacity ofNullable resolve asList")
_COLLECTS = _words("list set frozenset sorted reversed iter tuple listOf mutableListOf setOf arrayOf")
_PASSES_ON = _words(
    "cast new make append requireNonNull requireNotNull checkNotNull copy deepcopy freeze spy mock inject app resolve"
)
_FOLLOWED = _COLLECTS | _PASSES_ON | _WRAPPERS | _words("next min max enumerate get_object_or_404")
_QUERY_SET = "QuerySet"
_NARROWS_A_QUERY = _words(
    "all exclude order_by select_related prefetch_related select_for_update annotate only defer using"
)
_GIVES_A_ROW = _words("create latest earliest aget afirst acreate")
_PLAIN_VALUES = _words("str int float bool bytes open len repr range")
_GLOBALS = _words("console window document process navigator location history localStorage sessionStorage crypto std")


def instance_of(name: Name) -> Values:
    last, arguments = name.last, name.arguments
    if arguments and (last in _TRANSPARENT or (last == "Optional" and name.paths[-1].startswith("typing"))):
        return arguments[0]
    if last == "Union":
        return union(arguments)
    if last in ("type", "Type", "Class", "KClass") and arguments:
        return tuple(Type(own.declaration) if isinstance(own, Instance) else own for own in arguments[0])
    return (UNKNOWN,) if last in _ANYTHING and not arguments else (Foreign(last, arguments),)


def is_known(name: str) -> bool:
    """Whether an undeclared name is surely a library's, and not a variable whose declaration was missed."""
    is_a_variable = name[:1].islower() or (name[:1] == "$" and name[1:].isidentifier())
    return not is_a_variable or name in _GLOBALS or name in _PLAIN_VALUES or name in _FOLLOWED


def is_standard(name: Name) -> bool:
    root = name.paths[-1].partition(".")[0]
    return root != "window" and (root in _GLOBALS or root in sys.stdlib_module_names or root.startswith("node:"))


def may_be_an_object(name: Name) -> bool:
    """And not a library itself."""
    path = name.paths[-1].removesuffix(".default")
    return "." in path or path == "window"


def element(value: Foreign) -> Values:
    """What a subscript gives."""
    if not value.arguments:
        return (LITERAL,) if value == LITERAL else (UNKNOWN,)
    return value.arguments[-1] if value.type in _MAPS else value.arguments[0]


def looped(value: Foreign) -> Values:
    """Some languages loop over a map's keys, and the others over its pairs."""
    if value.type in _MAPS and len(value.arguments) == 2:
        return (Foreign(TUPLE, value.arguments), *value.arguments[0])
    return element(value)


def part(value: Value, place: int) -> Values:
    """What unpacking gives. A value that is no tuple may come with an error or a flag beside it."""
    if not isinstance(value, Foreign):
        return (value,) if place == 0 else (UNKNOWN,)
    if value.type in _TUPLES and place < len(value.arguments):
        return value.arguments[place]
    return element(value) if value.arguments else (value if place == 0 else UNKNOWN,)


def unwrapped(value: Value) -> Values:
    if isinstance(value, Foreign) and (value.type in _WRAPPERS or value.type.endswith(_POINTERS)):
        return element(value)
    return (value,)


def result(owner: Foreign, method: str) -> Values | None:
    """None if it is not one of the well-known methods."""
    if method in _GIVES_AN_ELEMENT and (owner.arguments or method not in UNWRAPPING):
        return element(owner)
    if method in _GIVES_THE_SAME or (owner.type == _QUERY_SET and method in _NARROWS_A_QUERY):
        return (owner,)
    if owner.type == _QUERY_SET and method in _GIVES_A_ROW:
        return element(owner)
    if method in _GIVES_THE_VALUES:
        return (Foreign(LIST, (element(owner),)),)
    if method in _GIVES_THE_PAIRS and owner.type in _MAPS:
        return (Foreign(LIST, ((Foreign(TUPLE, owner.arguments),),)),)
    if method == "enumerate":
        return _numbered(element(owner))
    return (LITERAL,) if owner == LITERAL else None


def manager(owner: Type, ancestors: Values, name: str) -> Values:
    """What Django gives each of its models."""
    is_a_model = any(isinstance(own, Foreign) and own.type == "Model" for own in ancestors)
    return (Foreign(_QUERY_SET, ((Instance(owner.declaration),),)),) if is_a_model and name == "objects" else ()


def called(function: Foreign) -> Values:
    return function.arguments[-1] if function.type in _FUNCTIONS and function.arguments else (UNKNOWN,)


def function_result(name: Name, arguments: Callable[[], Arguments]) -> Values | None:
    """None if it is not a well-known function. Types among the `arguments` are instances."""
    *_, owner, last = ["", *name.paths[-1].split(".")]
    makes_one = last in _MAKES_ONE and owner[:1].isupper() and owner != "Default"
    if last in _PLAIN_VALUES and not owner:
        return (LITERAL,)
    if last in ("make_unique", "make_shared"):
        return (Foreign("unique_ptr", name.arguments),)
    if not makes_one and last not in _FOLLOWED:
        return None
    first = next(iter(arguments()), (UNKNOWN,))
    if makes_one:
        return instance_of(Name((owner,), name.arguments or ((first,) if last != "with_capacity" else ())))
    if last in _PASSES_ON:
        return name.arguments[0] if name.arguments else first
    if last in _WRAPPERS:
        return (Foreign(last, (first,)),)
    elements = union(looped(own) if isinstance(own, Foreign) and own.arguments else [own] for own in first)
    if last in _COLLECTS:
        return (Foreign(LIST, (elements,)),)
    return _numbered(elements) if last == "enumerate" else elements


def callback_parameter(owner: Foreign, method: str, place: int) -> Values:
    """Of the closure in `items.map(item => ...)`."""
    if owner.type in _MAPS or (place and method.lower() not in ("sort", "reduce", "fold")):
        return (UNKNOWN,)
    return element(owner) if place or method.lower() not in ("reduce", "fold", "catch", "map_err") else (UNKNOWN,)


def is_a_generator(value: Value) -> TypeGuard[Foreign]:
    return isinstance(value, Foreign) and value.type.endswith(("Generator", "Iterator"))


def _numbered(elements: Values) -> Values:
    return (Foreign(LIST, ((Foreign(TUPLE, ((LITERAL,), elements)),),)),)
