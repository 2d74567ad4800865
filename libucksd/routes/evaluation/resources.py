"""The routes that one line makes for a class: Laravel's resources, and Django REST framework's view sets."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from libucksd.graph.source import Declaration
from libucksd.routes.evaluation.arguments import Arguments, methods_in
from libucksd.routes.evaluation.values import Call, Closure, Declared, Entry, Group, Truth, Type, Value
from libucksd.routes.frameworks import LARAVEL
from libucksd.routes.paths import HOLE, from_regex
from libucksd.routes.syntax import tree

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

# Each action's methods, whether it is for one item, and what follows in its path.
RESOURCE = {
    "index": (("GET",), False, ""),
    "create": (("GET",), False, "create"),
    "store": (("POST",), False, ""),
    "show": (("GET",), True, ""),
    "edit": (("GET",), True, "edit"),
    "update": (("PUT", "PATCH"), True, ""),
    "destroy": (("DELETE",), True, ""),
}
# Each action's method, whether it is for one item, and the library's classes that bring it.
_VIEW_SET = {
    "list": ("GET", False, "ListModelMixin ReadOnlyModelViewSet ModelViewSet"),
    "create": ("POST", False, "CreateModelMixin ModelViewSet"),
    "retrieve": ("GET", True, "RetrieveModelMixin ReadOnlyModelViewSet ModelViewSet"),
    "update": ("PUT", True, "UpdateModelMixin ModelViewSet"),
    "partial_update": ("PATCH", True, "UpdateModelMixin ModelViewSet"),
    "destroy": ("DELETE", True, "DestroyModelMixin ModelViewSet"),
}


def singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word.removesuffix("s")


def add(evaluator: "Evaluator", group: Group, given: Arguments, call: Call) -> list[Entry]:
    handler = given.options.get("viewset") or next(reversed(given.rest), None)
    if handler is None:
        return []
    path = given.paths[0] if given.paths else HOLE
    expand = _resource if group.framework is LARAVEL else _view_set
    entries = []
    for methods, own, member, name in expand(evaluator, group, path, handler, given, call):
        entries.append(evaluator.registrar.add(group, methods, own, call, handler, name))
        entries[-1].member = member
    return entries


Row = tuple[Sequence[str], str, str, str]  # The methods, the path, the class's method and the route's name.


def _resource(evaluator: "Evaluator", _: Group, path: str, __: Value, given: Arguments, call: Call) -> Iterator[Row]:
    only, left_out = (evaluator.forcing.texts(given.options.get(key)) for key in ("only", "except"))
    left_out += ["create", "edit"] if call.word == "apiResource" else []
    folder, _slash, name = path.rpartition("/")
    steps = [step for part in name.split(".") for step in (part, "{" + singular(part).replace("-", "_") + "}")]
    for action, (methods, is_for_one, ending) in RESOURCE.items():
        if action not in left_out and (not only or action in only):
            own = "/".join(filter(None, [folder, *(steps if is_for_one else steps[:-1]), ending]))
            yield methods, own, action, f"{name}.{action}"


def _view_set(evaluator: "Evaluator", group: Group, path: str, view: Value, given: Arguments, _: Call) -> Iterator[Row]:
    forcing, names, path = evaluator.forcing, evaluator.names, from_regex(path).rstrip("/")
    declaration = declaration_of(evaluator, view)
    if not declaration:
        yield (), f"{path}/{{rest...}}", "", ""
        return
    lineage, foreign = names.lineage(declaration)
    classes = [own for one in lineage if isinstance(own := forcing.loaded(Declared(one)), Type)]
    settings = {name: value for own in reversed(classes) for name, value in own.scope.variables.items()}
    key = forcing.text(settings.get("lookup_url_kwarg")) or forcing.text(settings.get("lookup_field")) or "pk"
    slash = group.options.get("trailing_slash")
    end = "" if isinstance(slash, Truth) and not slash.value else "/"
    base = forcing.text(given.options.get("basename")) or singular(path.rpartition("/")[2])
    allowed = [own.upper() for own in forcing.texts(settings.get("http_method_names"))]
    bases = {name.rpartition(".")[2] for name in foreign}

    def path_of(is_for_one: bool, *more: str) -> str:
        return "/".join(filter(None, [path, f"{{{key}}}" if is_for_one else "", *more])) + end

    for action, (method, is_for_one, mixins) in _VIEW_SET.items():
        if (action in settings or bases.intersection(mixins.split())) and (not allowed or method in allowed):
            yield [method], path_of(is_for_one), action, f"{base}-{'detail' if is_for_one else 'list'}"
    for action, closure in settings.items():
        for decorator in closure.node.annotations if isinstance(closure, Closure) else ():
            arguments = decorator.steps[-1]
            if tree.spelling(decorator).rpartition(".")[2] == "action" and isinstance(arguments, tree.Items):
                assert isinstance(closure, Closure)
                options = evaluator.collect(arguments, closure.scope)
                detail = options.keyed.get("detail")
                methods = methods_in(forcing, options.keyed.get("methods") or next(iter(options.listed), None))
                ending = from_regex(forcing.text(options.keyed.get("url_path")) or action)
                name = forcing.text(options.keyed.get("url_name")) or action.replace("_", "-")
                yield (
                    methods or ["GET"],
                    path_of(isinstance(detail, Truth) and detail.value, ending),
                    action,
                    f"{base}-{name}",
                )


def declaration_of(evaluator: "Evaluator", value: Value) -> Declaration | None:
    """Of a function or a class."""
    forced = evaluator.forcing.force(value)
    if isinstance(forced, Type | Closure):
        return evaluator.names.declaration_at(forced.scope.file, forced.node.line, forced.node.name)
    return forced.declaration if isinstance(forced, Declared) else None
