"""From what a registration was given to the code that serves the request."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.graph.source import Declaration
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import Symbol, find_symbols, symbols_at
from libucksd.routes.evaluation.resources import declaration_of
from libucksd.routes.evaluation.values import (
    UNKNOWN,
    Application,
    Closure,
    Collection,
    Declared,
    Entry,
    Module,
    Reference,
    String,
    Type,
    Typed,
    Value,
    spelled,
)
from libucksd.routes.frameworks import DJANGO
from libucksd.routes.route import ANY, METHODS, Handler, handler_of
from libucksd.routes.syntax.lowering import DEFAULT_EXPORT
from libucksd.source.chunk import Kind
from libucksd.source.references.table import Bound

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

_MAX_WRAPPERS = 5
_ONE_ACTION = ("__invoke", "ServeHTTP")
_GIVEN_A_FUNCTION = lazy_regex(r"""([^(=]*+)=[^"'`]*?(?:=>|\bfunc|\blambda\b|\($)""")
_GUARD = lazy_regex(r"@(?:[\w.]+\.)?(?:require_(GET|POST|safe)\b|(?:require_http_methods|api_view)\(([^()]{0,200})\))")
# The bases of a class-based view that bring no method of their own.
_BARE_VIEWS = ("View", "APIView", "GenericAPIView", "MethodView", "Resource", "HTTPEndpoint", "object")
_GENERIC_VIEW = {"List": "GET", "Retrieve": "GET", "Create": "POST", "Update": "PUT PATCH", "Destroy": "DELETE"}


def symbol_on(index: Index, file: File, line: int, name: str) -> Symbol | None:
    symbols = symbols_at(index, index.row_at(file.path, line))
    return next((own for own in symbols if own.line == line and own.name == name), None)


def as_written(value: Value, room: int = _MAX_WRAPPERS) -> str:
    if isinstance(value, Application) and room:
        return f"{as_written(value.callee, room - 1)}(…)"
    if isinstance(value, Collection) and room:
        return " ".join(as_written(own, room - 1) for own in value.listed[:2])
    return value.text if isinstance(value, String) else spelled(value).lstrip(".")


class Handlers:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator, self._names, self._forcing = evaluator, evaluator.names, evaluator.forcing
        self._index = evaluator.names.index

    def of(self, entry: Entry) -> Iterator[tuple[str, Handler | None]]:
        """Each method that it serves."""
        found = self._in_php(entry) if entry.file.language == "php" else self._code_in(entry.handler, _MAX_WRAPPERS)
        is_a_class = isinstance(found, Declaration) and found.bound == Bound.TYPE
        if isinstance(found, Declaration) and is_a_class and entry.file.language == "python" and not entry.member:
            yield from self._of_view(entry, found)
            return
        if isinstance(found, Declaration) and is_a_class:
            members = (self._names.member(found, name) for name in ([entry.member] if entry.member else _ONE_ACTION))
            found = next(filter(None, members), found)
        handler = self._handler(found)
        methods = entry.methods or (self._guarded(handler) if entry.group.framework is DJANGO else [])
        yield from ((method, handler) for method in methods or [ANY])

    def _handler(self, found: Declaration | Handler | None) -> Handler | None:
        if not isinstance(found, Declaration):
            return found
        if symbol := self._names.symbol(found):
            return handler_of(self._index, symbol)
        held = self._forcing.force(self._forcing.held_by(found))
        return Handler(held.scope.file, held.node.lines) if isinstance(held, Closure) else None

    def _code_in(self, value: Value, room: int) -> Declaration | Handler | None:
        if isinstance(value, Closure):
            file, node = value.scope.file, value.node
            symbol = symbol_on(self._index, file, node.line, node.name) or self._named_on(file, node.line)
            return handler_of(self._index, symbol) if symbol else Handler(file, node.lines)
        if isinstance(value, Type | Declared):
            return declaration_of(self._evaluator, value)
        if not room:
            return None
        if isinstance(value, Typed):
            return self._code_in(value.value, room - 1)
        if isinstance(value, Collection):
            return self._code_in(value.listed[-1], room - 1) if value.listed else None
        if isinstance(value, Application):
            return self._wrapped(value, room)
        return self._named(value, room) if isinstance(value, Reference) else None

    def _named_on(self, file: File, line: int) -> Symbol | None:
        """The variable that a function with no name is given to."""
        symbols = symbols_at(self._index, self._index.row_at(file.path, line))
        text = lines_of(file.parsed.text)[line - 1]
        given = _GIVEN_A_FUNCTION.match(text)
        return next((own for own in symbols if own.line == line and given and has_word(given[1], own.name)), None)

    def _named(self, reference: Reference, room: int) -> Declaration | Handler | None:
        if reference.name.name == "class" and reference.owner:
            return self._code_in(reference.owner, room - 1)
        found = self._names.referent(reference.scope.file, reference.name)
        if isinstance(found, Declaration) and found.bound in (Bound.FUNCTION, Bound.TYPE):
            return found
        held = self._forcing.behind(reference)
        if isinstance(held, Module):
            held = self._evaluator.module(held.file).variables.get(DEFAULT_EXPORT, UNKNOWN)
        code = self._code_in(held, room - 1)
        if not code and isinstance(found, Declaration) and (function := self._names.function_in(found)):
            return function
        is_a_definition = isinstance(found, Declaration) and self._names.symbol(found)
        is_made = isinstance(held, Application) and not self._wraps(held)
        return found if isinstance(found, Declaration) and is_a_definition and (is_made or not code) else code

    def _wrapped(self, application: Application, room: int) -> Declaration | Handler | None:
        """What is wrapped, or else the function that makes the handler."""
        callee, word = application.callee, application.call.word
        if word in ("as_view", "bind") and isinstance(callee, Reference) and callee.owner:
            return self._code_in(callee.owner, room - 1)
        for argument in sorted(application.call.arguments.listed, key=self._mentions):
            found = self._code_in(argument, room - 1)
            if isinstance(argument, Closure):
                return found
            is_code = isinstance(found, Declaration) and found.bound in (Bound.FUNCTION, Bound.TYPE)
            is_made = isinstance(argument, Application) and not self._wraps(argument)
            is_a_function = isinstance(found, Handler) and (not found.symbol or found.symbol.kind is Kind.FUNCTION)
            if (is_code or is_a_function) and not (is_made and self._code_in(callee, 1)):
                return found
        # As in `wrap(usage)` or `wrap(makeLogin(ttl))`. Of two such arguments, either may be middleware.
        functions = [own for own in application.call.arguments.listed if self._gives_a_function(own)]
        only = self._code_in(functions[0], room - 1) if len(functions) == 1 else None
        return only or self._code_in(callee, room - 1)

    def _gives_a_function(self, value: Value) -> bool:
        return isinstance(self._forcing.force(value), Closure)

    def _mentions(self, value: Value) -> int:
        """Of the functions that a wrapper is given, middleware is the one that many routes name."""
        if not isinstance(value, Reference):
            return 0
        return len(self._names.sources.one(value.scope.file).references(value.name.name))

    def _wraps(self, application: Application) -> bool:
        return application.call.word in ("as_view", "bind") or any(
            isinstance(self._forcing.force(own), Closure | Declared) for own in application.call.arguments.listed
        )

    def _in_php(self, entry: Entry) -> Declaration | Handler | None:
        """`[Class::class, 'method']`, `'Class@method'`, or a method of the group's controller."""
        value, member = entry.handler, entry.member
        if isinstance(value, Collection) and len(value.listed) == 2:
            member, value = self._forcing.text(value.listed[1]) or "", value.listed[0]
        if isinstance(value, String):
            options = (own.options.get("controller") for own in entry.group.outward())
            if "@" not in value.text and (controller := next(filter(None, options), None)):
                member, value = value.text, controller
            else:
                return self._by_name(value.text, member)
        found = self._code_in(value, _MAX_WRAPPERS)
        if isinstance(found, Declaration) and member:
            return self._names.member(found, member)
        return found

    def _by_name(self, text: str, member: str) -> Handler | None:
        owner, _, method = text.replace(":", "@").partition("@")
        *folders, name = owner.replace("\\\\", "\\").split("\\")
        symbols = find_symbols(self._index, f"{name}.{method or member or '__invoke'}") if name[:1].isupper() else []
        ending = "/".join([*folders[-1:], f"{name}.php"])
        own = [one for one in symbols if self._index.file(one.row).path.endswith(ending)]
        return handler_of(self._index, own[0]) if len(own) == 1 else None

    def _of_view(self, entry: Entry, view: Declaration) -> Iterator[tuple[str, Handler | None]]:
        whole = self._handler(view)
        actions = entry.handler.call.arguments.listed if isinstance(entry.handler, Application) else []
        if actions and isinstance(actions[0], Collection) and actions[0].keyed:  # `as_view({"get": "list"})`
            for method, action in actions[0].keyed.items():
                yield method.upper(), self._handler(self._names.member(view, self._forcing.text(action) or "")) or whole
            return
        served = {own: self._handler(found) for own in METHODS if (found := self._names.member(view, own.lower()))}
        bases = [name.rpartition(".")[2] for name in self._names.lineage(view)[1]]
        for base in (own for own in bases if own.endswith("APIView")):
            served = {
                own: whole for word, methods in _GENERIC_VIEW.items() if word in base for own in methods.split()
            } | served
        yield from served.items()
        is_open = any(own.endswith("View") and own not in _BARE_VIEWS and not own.endswith("APIView") for own in bases)
        if is_open or not served:
            yield from ((method, whole) for method in entry.methods or [ANY] if method not in served)

    def _guarded(self, handler: Handler | None) -> list[str]:
        """The methods that a Django view's decorators let through."""
        if not handler or not handler.symbol:
            return []
        above = "\n".join(lines_of(handler.file.parsed.text)[handler.lines.start - 1 : handler.symbol.line - 1])
        guard = _GUARD.search(above)
        if not guard:
            return []
        return [guard[1].replace("safe", "GET")] if guard[1] else [own for own in METHODS if own in guard[2].upper()]
