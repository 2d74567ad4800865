"""Rails' routes. Its blocks carry a path, a module, a controller and a name, so they get a walk of their own."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.graph.modules.layout import file_beside, files_ending
from libucksd.index.index import File
from libucksd.index.symbols import symbols_in
from libucksd.routes.evaluation.names import Names
from libucksd.routes.evaluation.resources import singular
from libucksd.routes.paths import HOLE, REST, joined, standard
from libucksd.routes.route import ANY, METHODS, Handler, Route, handler_of
from libucksd.routes.syntax import tree
from libucksd.routes.syntax.trees import Trees
from libucksd.source.chunk import Kind

NAME = "Rails"
# Each action's methods, whether it is for one item, and what follows in its path and begins its name.
_ACTIONS = {
    "index": ("GET", False, ""),
    "create": ("POST", False, ""),
    "new": ("GET", False, "new"),
    "edit": ("GET", True, "edit"),
    "show": ("GET", True, ""),
    "update": ("PATCH PUT", True, ""),
    "destroy": ("DELETE", True, ""),
}
_OPTIONS = ("to", "as", "via", "on", "controller", "action", "constraints", "defaults", "format", "path")
_OPTIONAL = lazy_regex(r"\(([^()]*)\)")
_MAX_VARIANTS, _MAX_DEPTH, _MAX_CALLS = 8, 30, 50_000


class _Resource(NamedTuple):
    collection: str  # The paths...
    member: str
    plural: str  # ...and the names.
    one: str


class _Place(NamedTuple):
    file: File
    path: str = ""
    module: str = ""
    controller: str = ""
    name: str = ""
    resource: _Resource | None = None
    on: str = ""  # "member" or "collection".
    shallow: tuple[str, str] = ("", "")  # The path and the name outside all resources.
    is_shallow: bool = False
    variables: Mapping[str, str] = {}
    defaults: Mapping[str, tree.Node] = {}
    depth: int = 0


class _Call(NamedTuple):
    word: str
    line: int
    listed: Sequence[tree.Node]
    options: Mapping[str, tree.Node]
    block: tree.Function | None


def is_routes_file(file: File) -> bool:
    return f"/{file.relative}".endswith("/config/routes.rb")


class Rails:
    def __init__(self, names: Names, trees: Trees) -> None:
        self._index, self._names, self._trees = names.index, names, trees
        self._concerns: dict[str, tree.Function] = {}
        self._calls = 0

    @property
    def is_cut_short(self) -> bool:
        return self._calls > _MAX_CALLS

    def routes_in(self, file: File) -> Iterator[Route]:
        return self._walk(self._trees.of(file).body, _Place(file))

    def _walk(self, node: tree.Node, place: _Place) -> Iterator[Route]:
        self._calls += 1
        if place.depth > _MAX_DEPTH or self.is_cut_short:
            return
        if isinstance(node, tree.Block):
            for statement in node.statements:
                yield from self._walk(statement, place)
        elif isinstance(node, tree.Chain) and node.steps and isinstance(items := node.steps[-1], tree.Items):
            word = node.steps[-2] if node.steps[1:] else node.head
            blocks = [own for own in items.listed[-1:] if isinstance(own, tree.Function)]
            listed = items.listed[:-1] if blocks else items.listed
            if isinstance(word, tree.Name):
                call = _Call(word.name, word.line, listed, {**place.defaults, **items.keyed}, next(iter(blocks), None))
                inner = place._replace(depth=place.depth + 1)
                yield from self._on_receiver(node, call, inner) if node.steps[1:] else self._call(call, inner)

    def _on_receiver(self, node: tree.Chain, call: _Call, place: _Place) -> Iterator[Route]:
        if call.word == "each" and call.block and call.block.parameters:
            for text in _texts(node.head, place) if isinstance(node.head, tree.Items) else [HOLE]:
                variables = {**place.variables, call.block.parameters[0].name: text}
                yield from self._inside(call, place._replace(variables=variables))
        elif call.word in ("draw", "append", "prepend"):
            # An engine is mounted by the application that uses it.
            is_an_engine = "Engine" in tree.spelling(node)
            yield from self._inside(call, place._replace(path=HOLE) if is_an_engine else place)

    def _inside(self, call: _Call, place: _Place) -> Iterator[Route]:
        return self._walk(call.block.body, place) if call.block else iter(())

    def _call(self, call: _Call, place: _Place) -> Iterator[Route]:
        first = _text(next(iter(call.listed), None), place) or ""
        if call.word.upper() in METHODS or call.word in ("match", "root"):
            yield from self._route(call, place)
        elif call.word in ("resources", "resource"):
            for name in (text for own in call.listed for text in _texts(own, place)):
                yield from self._resource(name, call, place)
        elif call.word in ("namespace", "scope", "controller"):
            yield from self._inside(call, _scoped(call, first, place))
        elif call.word in ("member", "collection") and place.resource:
            yield from self._inside(call, _on(call.word, place))
        elif call.word == "concern" and call.block:
            self._concerns[first] = call.block
        elif call.word == "concerns":
            yield from self._with_concerns([text for own in call.listed for text in _texts(own, place)], place)
        elif call.word == "draw":
            folder = place.file.relative.rpartition("config/")[0]
            if file := file_beside(self._index, place.file, f"{folder}config/routes/{first}.rb"):
                yield from self._walk(self._trees.of(file).body, place._replace(file=file))
        elif call.word == "mount":
            pair = next((own for own in call.listed if isinstance(own, tree.Pair)), None)
            at, mounted = (
                (pair.value, pair.key) if pair else (call.options.get("at"), next(iter(call.listed), tree.NOTHING))
            )
            path = joined([place.path, standard(_text(at, place) or HOLE), REST])
            yield Route(ANY, path, place.file, call.line, None, NAME, written=tree.spelling(mounted))
        else:  # Such as `constraints` or `authenticate`.
            defaults = call.options if call.word == "with_options" else place.defaults
            yield from self._inside(
                call, place._replace(defaults=defaults, is_shallow=place.is_shallow or call.word == "shallow")
            )

    def _with_concerns(self, names: Sequence[str], place: _Place) -> Iterator[Route]:
        for concern in filter(None, map(self._concerns.get, names)):
            yield from self._walk(concern.body, place)

    def _route(self, call: _Call, place: _Place) -> Iterator[Route]:
        options = call.options
        if (on := _text(options.get("on"), place)) and place.resource:
            place = _on(on, place)
        pairs = [(_text(own.key, place) or HOLE, own.value) for own in call.listed if isinstance(own, tree.Pair)]
        pairs += [(key, value) for key, value in options.items() if not call.listed and key not in _OPTIONS][:1]
        if call.word == "root":
            word, target = "", options.get("to") or next(iter(call.listed), None)
        elif pairs:
            word, target = pairs[0]
        else:
            word, target = _text(next(iter(call.listed), None), place) or HOLE, options.get("to")
        controller, action = self._target(word, target, call, place)
        via = [own.upper() for own in _texts(options.get("via"), place)] if call.word == "match" else []
        methods = [own for own in (via or [call.word.upper().replace("ROOT", "GET")]) if own in METHODS] or [ANY]
        own_name = _text(options.get("as"), place) or ("root" if call.word == "root" else _as_a_name(word))
        name = own_name and _path_name(*((own_name, place.name) if place.on else (place.name, own_name)))
        handler = self._handler(place, controller, action)
        written = f"{controller}#{action}" if controller else tree.spelling(target or tree.NOTHING)
        for path in _variants(f"{place.path}/{_text(options.get('path'), place) or word}"):
            yield from (Route(own, path, place.file, call.line, handler, NAME, name, written) for own in methods)

    def _target(self, word: str, target: tree.Node | None, call: _Call, place: _Place) -> tuple[str, str]:
        """The controller and the action, or nothing for a redirect or a Rack application."""
        text = _text(target, place) if isinstance(target, tree.Text) or target is None else None
        if target and text is None:
            return "", ""
        controller, _, action = (text or "").rpartition("#")
        controller = controller or _text(call.options.get("controller"), place) or place.controller
        action = action or _text(call.options.get("action"), place) or ""
        if not action:  # As in `get "photos/search"`.
            folder, _, action = word.strip("/").replace("-", "_").rpartition("/")
            controller = folder or controller
        return posixpath.join(place.module, controller).lstrip("/"), action

    def _resource(self, word: str, call: _Call, place: _Place) -> Iterator[Route]:
        def option(key: str) -> str | None:
            return _text(call.options.get(key), place)

        is_many, own_name = call.word == "resources", option("as") or word
        one, segment = singular(own_name) if is_many else own_name, word if option("path") is None else option("path")
        is_shallow = place.is_shallow or isinstance(call.options.get("shallow"), tree.Flag)
        base, prefix = place.shallow if is_shallow and is_many else (place.path, place.name)
        key = option("param") or "id"
        collection = f"{place.path}/{segment}"
        member = f"{base}/{segment}/:{key}" if is_many else collection
        plural = _name(place.name, own_name, "index" if is_many and one == own_name else "")
        resource = _Resource(collection, member, plural, _name(prefix, one))
        module = posixpath.join(place.module, option("module") or "").rstrip("/")
        controller = option("controller") or (word if is_many else _plural(word))
        target = posixpath.join(module, controller).lstrip("/")
        only, left_out = (_texts(call.options.get(own), place) for own in ("only", "except"))
        for action, (methods, is_for_one, ending) in _ACTIONS.items():
            if (
                action in left_out
                or ("only" in call.options and action not in only)
                or (action == "index" and not is_many)
            ):
                continue
            handler = self._handler(place, target, action)
            if handler or only or not self._controller(place, target):  # Otherwise a request for it would fail.
                path = _variants(f"{member if is_for_one else collection}/{ending}")[0]
                name = _path_name(ending, resource.one if is_for_one or ending or not is_many else plural)
                for method in methods.split():
                    yield Route(method, path, place.file, call.line, handler, NAME, name, f"{target}#{action}")
        nested = f"{base}/{segment}/:{one}_{key}" if is_many else collection
        inner = place._replace(
            path=nested,
            module=module,
            controller=controller,
            name=resource.one,
            resource=resource,
            on="",
            is_shallow=is_shallow,
        )
        yield from self._with_concerns(_texts(call.options.get("concerns"), place), inner)
        yield from self._inside(call, inner)

    def _controller(self, place: _Place, controller: str) -> File | None:
        return next(iter(files_ending(self._index, place.file, f"controllers/{controller}_controller.rb")), None)

    def _handler(self, place: _Place, controller: str, action: str) -> Handler | None:
        """The action, even if it is inherited, or else the view that Rails renders for it."""
        if not controller or not (file := self._controller(place, controller)):
            return None
        symbols = list(symbols_in(self._index, file.path))
        if own := next((one for one in symbols if one.name == action and one.kind is Kind.FUNCTION), None):
            return handler_of(self._index, own)
        for owner in (one for one in symbols if one.kind is Kind.TYPE and one.name.endswith("Controller")):
            declaration = self._names.declaration_at(file, owner.line, owner.name)
            member = declaration and self._names.member(declaration, action)
            if symbol := member and self._names.symbol(member):
                return handler_of(self._index, symbol)
        views = (
            f"views/{controller}/{action}.{suffix}"
            for suffix in ("html.erb", "html.haml", "html.slim", "json.jbuilder")
        )
        view = next(
            (own for ending in views for own in files_ending(self._index, file, ending) if own.parsed.chunks), None
        )
        return Handler(view, range(1, view.parsed.chunks[-1].end + 1)) if view else None


def _scoped(call: _Call, first: str, place: _Place) -> _Place:
    def option(key: str, default: str) -> str:
        own = _text(call.options.get(key), place)
        return default if own is None else own

    if call.word == "controller":
        return place._replace(controller=first)
    default = first if call.word == "namespace" else ""
    path, name = f"{place.path}/{option('path', first)}", _name(place.name, option("as", default))
    return place._replace(
        path=path,
        module=posixpath.join(place.module, option("module", default)).rstrip("/"),
        controller=option("controller", place.controller),
        name=name,
        shallow=place.shallow if place.resource else (path, name),
        is_shallow=place.is_shallow or "shallow" in call.options,
    )


def _on(which: str, place: _Place) -> _Place:
    own = place.resource
    assert own
    path, name = (own.member, own.one) if which == "member" else (own.collection, own.plural)
    return place._replace(path=path, name=name, on=which)


def _text(node: tree.Node | None, place: _Place) -> str | None:
    if isinstance(node, tree.Text):
        return "".join(part if isinstance(part, str) else _text(part, place) or "" for part in node.parts)
    if isinstance(node, tree.Name):
        return place.variables.get(node.name, HOLE)
    return HOLE if isinstance(node, tree.Chain) else None


def _texts(node: tree.Node | None, place: _Place) -> list[str]:
    found = (_text(own, place) for own in (node.listed if isinstance(node, tree.Items) else [node]))
    return [own for own in found if own is not None]


def _variants(path: str) -> list[str]:
    """With and without each part in brackets."""
    waiting, found = [path.replace("(.:format)", "")], list[str]()
    while waiting and len(found) < _MAX_VARIANTS:
        own = waiting.pop()
        if optional := _OPTIONAL.search(own):
            waiting += [own[: optional.start()] + text + own[optional.end() :] for text in (optional[1], "")]
        else:
            found.append(joined([standard(own).rstrip("/")]))
    return list(dict.fromkeys(found))


def _plural(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + "es" if word.endswith(("ch", "sh", "x", "ss", "us")) else word.removesuffix("s") + "s"


def _as_a_name(path: str) -> str:
    return re.sub("[/-]", "_", path.strip("/")) if re.fullmatch(r"[\w/-]+", path) else ""


def _name(*parts: str) -> str:
    return "_".join(filter(None, parts))


def _path_name(*parts: str) -> str:
    return _name(*parts, "path")
