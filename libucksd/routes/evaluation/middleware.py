"""What a router, a group or a registration is told to run before a handler."""

from collections.abc import Iterable, Iterator

from libucksd.routes.evaluation.values import Application, Call, Closure, Collection, Group, String, Value, spelled
from libucksd.routes.route import Middleware

_KEYS = ("middleware", "middlewares", "dependencies", "preHandler", "onRequest", "preValidation")
_MAX_DEPTH = 3


def named_in(values: Iterable[Value], call: Call, *, under: str = "", is_global: bool = False) -> list[Middleware]:
    """Those values, and whatever the call's options name."""
    options = [own for one in (call.arguments, *call.arguments.listed) for own in _options(one)]
    return [
        Middleware(name, call.scope.file, call.line, under, is_global, _body(value, call))
        for value in (*values, *options)
        for name in _names(value, _MAX_DEPTH)
    ]


def _body(value: Value, call: Call) -> range:
    if isinstance(value, Closure) and not value.node.name and value.scope.file is call.scope.file:
        return value.node.lines
    return range(0)


def lists_in(handler: Value) -> list[Value]:
    """As in `chain(handler, guards...)`."""
    given = handler.call.arguments.listed[1:] if isinstance(handler, Application) else []
    lists = [own for own in given if isinstance(own, Collection)]
    return [own for own in lists if not any(isinstance(item, String) for item in own)]


def so_far(group: Group) -> list[Middleware]:
    """The outermost first. What a router is given later does not apply to the routes that it has now."""
    return [own for one in reversed(list(group.outward())) for own in one.middleware]


def _options(value: Value) -> list[Value]:
    return [value.keyed[key] for key in _KEYS if key in value.keyed] if isinstance(value, Collection) else []


def _names(value: Value, room: int) -> Iterator[str]:
    if not room:
        return
    if isinstance(value, Collection):
        yield from (name for own in value.listed for name in _names(own, room - 1))
    elif isinstance(value, Application):
        arguments = ", ".join(_names(value.call.arguments, room))
        yield f"{spelled(value.callee).lstrip('.') or value.call.word}({arguments})"
    elif isinstance(value, Closure):
        yield value.node.name or "a function"
    elif name := value.text if isinstance(value, String) else spelled(value).lstrip("."):
        yield name
