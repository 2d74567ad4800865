"""Works out a lazy value: it follows a name to its declaration, calls a function, or joins text."""

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from libucksd.base.patterns import lazy_regex
from libucksd.graph.source import Declaration
from libucksd.index.index import File
from libucksd.routes.evaluation.values import (
    UNKNOWN,
    Application,
    Call,
    Choice,
    Closure,
    Collection,
    Declared,
    Joined,
    Lazy,
    Module,
    Reference,
    Router,
    String,
    Type,
    Typed,
    Value,
    spelled,
)
from libucksd.routes.paths import HOLE, MAX_CHARS, standard
from libucksd.routes.syntax.lowering import DEFAULT_EXPORT
from libucksd.source.references.table import Bound

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

SELVES = ("this", "self", "$this", "cls", "static")
_CONSTRUCTORS = ("constructor", "__init__", "__construct")
_ITS_ROUTER = ("urls", "router", "routes", "Router", "Mux", "RouterGroup", "Engine", "blueprint")
_PATH_JOINERS = ("path.Join", "url.JoinPath", "filepath.Join", "path.join", "path.posix.join")
_FORMATTERS = ("fmt.Sprintf", "format!", "String.format", "string.Format", "sprintf")
_LISTS = (
    "listOf",
    "arrayOf",
    "setOf",
    "List.of",
    "Vec.new",
    "append",
    "i18n_patterns",
    "format_suffix_patterns",
    "list",
)
# They give their first argument, or else what they are called on, as far as routes go.
_WRAPPERS = (
    "base_path",
    "String.from",
    "Object.freeze",
    "fp",
    "fastifyPlugin",
    "str",
    "_",
    "gettext_lazy",
    "createRoute",
)
_CONVERSIONS = ("to_string", "as_str", "into", "to_owned", "clone", "unwrap", "expect", "toString", "value")
_TRIMMERS = {"strip": str.strip, "lstrip": str.lstrip, "rstrip": str.rstrip}
_BLANK = lazy_regex(r"%[sdv]|\{\w*\}")
_MAX_ITEMS = 5000
_LAST_FEW = 4  # Of the assignments to one field.


def home_of(file: File) -> str:
    """Where the methods of one type are."""
    return posixpath.dirname(file.path) if file.language == "go" else file.path


class Forcing:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator, self._names = evaluator, evaluator.names
        self.setters: dict[tuple[str, str], list[Closure]] = {}  # The functions that assign to each field.

    def force(self, value: Value) -> Value:
        if not isinstance(value, Lazy):
            return value
        if value.forced is None:
            value.forced = UNKNOWN  # In case it is defined by itself.
            with self._evaluator.deeper() as has_room:
                value.forced = self.force(self._step(value)) if has_room else UNKNOWN
        return value.forced

    def loaded(self, value: Value) -> Value:
        """Forced, with the code of a function or a class, and with a module's default export in its place."""
        value = self.force(value)
        if isinstance(value, Module):
            value = self.force(self._evaluator.module(value.file).variables.get(DEFAULT_EXPORT, value))
        if isinstance(value, Declared):
            own = self.force(self.held_by(value.declaration))
            return value if own is UNKNOWN else own
        return value

    def behind(self, reference: Reference) -> Value:
        """What a name was given, as it was written."""
        return self._referent(reference)

    def text(self, value: Value | None) -> str | None:
        forced = value and self.force(value)
        return forced.text if isinstance(forced, String) else None

    def path(self, value: Value) -> str:
        text = self.text(value)
        return HOLE if text is None else standard(text)

    def texts(self, value: Value | None) -> list[str]:
        """Of a text, or of each in a list."""
        forced = value and self.force(value)
        found = map(self.text, forced.listed if isinstance(forced, Collection) else [forced])
        return [own for own in found if own is not None]

    def held_by(self, declaration: Declaration) -> Value:
        file = declaration.source.file
        scope = self._evaluator.module(file)
        found = self._evaluator.declared.get((file.path, declaration.binding.line, declaration.name))
        is_global = declaration.name == DEFAULT_EXPORT or not declaration.container
        if declaration.bound != Bound.FUNCTION and is_global and declaration.name in scope.variables:
            return scope.variables[declaration.name]  # It may have been added to since.
        return found or UNKNOWN

    def _step(self, value: Lazy) -> Value:
        match value:
            case Reference():
                return self._referent(value)
            case Application():
                return self._result(value.callee, value.call)
            case Joined():
                return self._joined(value.parts)
            case Choice():
                return self._chosen(value)
            case Typed():
                own = self.force(value.value)
                return own if isinstance(own, Router) else self._evaluator.routers.typed(value.file, value.type) or own
        return UNKNOWN

    def _chosen(self, choice: Choice) -> Value:
        value, default = self.force(choice.value), self.force(choice.default)
        if isinstance(value, Collection) and isinstance(default, Collection) and choice.is_either:
            return Collection([*value.listed, *default.listed][:_MAX_ITEMS], default.keyed | value.keyed)
        if not isinstance(value, String):
            return default if value is UNKNOWN else value
        if HOLE in value.text:
            return default
        differs = isinstance(default, String) and default.text != value.text
        return String(HOLE) if choice.is_either and differs else value if value.text else default

    def _referent(self, reference: Reference) -> Value:
        name, file = reference.name.name, reference.scope.file
        owner = reference.owner and self.force(reference.owner)
        if isinstance(owner, Module) and name not in self._evaluator.module(owner.file).variables:
            owner = self.loaded(owner)
        if isinstance(owner, Router) and name in _ITS_ROUTER:
            return owner
        if isinstance(owner, Collection) and name in owner.keyed:
            return owner.keyed[name]
        if name == "class" and owner:
            return owner
        if isinstance(owner, Type) and (held := owner.scope.variables.get(name)) and not self._is_unset(held):
            return held
        if isinstance(owner, Module) and name in (variables := self._evaluator.module(owner.file).variables):
            return variables[name]
        found = self._names.referent(file, reference.name)
        if isinstance(found, File):
            return Module(found)
        if found:
            return self._declared(found)
        if owner is None:
            return UNKNOWN
        if isinstance(owner, Type | Module):
            return self._field(owner.scope.file if isinstance(owner, Type) else owner.file, name)
        return self._field(file, name) if reference.owner and spelled(reference.owner) in SELVES else UNKNOWN

    def _is_unset(self, value: Value) -> bool:
        return not isinstance(value, Application) and self.force(value) is UNKNOWN

    def _declared(self, declaration: Declaration) -> Value:
        source = declaration.source
        if declaration.bound in (Bound.FUNCTION, Bound.TYPE, Bound.OBJECT) and declaration.name != DEFAULT_EXPORT:
            return Declared(declaration)
        if declaration.bound in (Bound.PARAMETER, Bound.RECEIVER) or not self._evaluator.candidates.is_code(
            source.file
        ):
            return UNKNOWN
        value = self.held_by(declaration)
        if declaration.bound == Bound.FIELD and self.force(value) is UNKNOWN:
            value = self._field(source.file, declaration.name)
        if value is UNKNOWN:
            # One router for the declaration, whoever reads it.
            value = Typed(value, source.spelling(declaration.binding.declared), source.file)
            key = (source.file.path, -declaration.binding.line, declaration.name)
            return self._evaluator.declared.setdefault(key, value)
        return value

    def _field(self, file: File, name: str) -> Value:
        """Objects are not told apart. Text is not taken from an assignment that may be to another's field."""
        self._evaluator.module(file)
        key = (home_of(file), name)
        if all(self._is_unset(value) for value, _ in self._evaluator.fields.get(key, [])[-_LAST_FEW:]):
            self._evaluator.start_setters(file, name)
        for value, is_own in reversed(self._evaluator.fields.get(key, [])[-_LAST_FEW:]):
            forced = self.force(value)
            if isinstance(forced, Router | Type) or (is_own and forced is not UNKNOWN):
                return forced
        return UNKNOWN

    def _result(self, callee: Value, call: Call) -> Value:
        result = self._returned(callee, call)
        if call.scope.file.language != "go" or isinstance(self.force(result), Router | Collection | String):
            return result
        # Go's middleware takes a router, and gives a handler that leads to it.
        wrapped = [own for own in call.arguments.listed if isinstance(own, Router)]
        return Collection(list(wrapped)) if wrapped else result

    def _returned(self, callee: Value, call: Call) -> Value:
        owner = callee.owner if isinstance(callee, Reference) else None
        if isinstance(callee, Reference) and (built_in := self._built_in(spelled(callee), owner, call)):
            return built_in
        if call.word.endswith("!"):  # A macro, such as `vec!`, has its arguments in a second pair of brackets.
            return self._built_in(call.word, None, call) or Collection(list(call.arguments.listed))
        target, this = self.loaded(callee), self.force(owner) if owner else UNKNOWN
        if isinstance(target, Closure):
            result = self._evaluator.invoke(target, call, this)
            return this if isinstance(this, Router) and result is UNKNOWN else result
        if isinstance(target, Type):
            return self._instance(target, call)
        return this if isinstance(this, Router) else UNKNOWN  # Middleware, a guard or the like was added.

    def _instance(self, made: Type, call: Call) -> Value:
        for base in made.node.bases:
            if router := self._evaluator.routers.made(made.scope.file, base, call):
                return router
        for name in _CONSTRUCTORS:
            constructor = made.scope.variables.get(name)
            if isinstance(constructor, Closure) and self._evaluator.candidates.height(constructor.node) >= 0:
                self._evaluator.invoke(constructor, call)
        return made

    def _built_in(self, name: str, owner: Value | None, call: Call) -> Value | None:
        given = call.arguments.listed
        if call.word == "concat" and isinstance(owner, Collection):  # Rust joins texts so, and JavaScript lists.
            return self._joined([owner, *given] if given else owner.listed)
        if name in ("require", "import") and given:
            file = self._names.module(call.scope.file, self.text(given[0]) or HOLE)
            return Module(file) if file else UNKNOWN
        if name in _PATH_JOINERS:
            joined = self._string([part for own in given for part in (String("/"), own)][1:])
            return String(re.sub("/+", "/", joined.text).removesuffix("/") or "/", joined.writers)
        if name in _FORMATTERS and given:
            pieces, fills = _BLANK.split(self.text(given[0]) or HOLE), iter(given[1:])
            return self._string([part for own in pieces for part in (String(own), next(fills, UNKNOWN))][:-1])
        if owner and call.word in _TRIMMERS and isinstance(whole := self.force(owner), String):
            return String(_TRIMMERS[call.word](whole.text, self.text(given[0]) if given else None), whole.writers)
        if name in _LISTS:
            return Collection(list(given))
        if name in _WRAPPERS and given:
            return given[0]
        return owner if owner and call.word in _CONVERSIONS and len(given) <= (call.word == "expect") else None

    def _joined(self, parts: Sequence[Value]) -> Value:
        forced = list(map(self.force, parts))
        if not any(isinstance(own, Collection | Router) for own in forced):
            return self._string(forced)
        lists = [own.listed if isinstance(own, Collection) else [own] for own in forced]
        return Collection([item for own in lists for item in own][:_MAX_ITEMS])

    def _string(self, parts: Sequence[Value]) -> String:
        strings = [own if isinstance(own, String) else String(HOLE) for own in map(self.force, parts)]
        writers = dict.fromkeys(frame for own in strings for frame in own.writers)
        return String("".join(own.text for own in strings)[:MAX_CHARS], tuple(writers))
