"""Routes that annotations declare: a prefix on a class, and a method and a path on each of its functions."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import lines_of
from libucksd.routes.evaluation.arguments import method_named, methods_in, sort_arguments
from libucksd.routes.evaluation.resources import declaration_of
from libucksd.routes.evaluation.values import Call, Closure, Collection, Declared, Group, Scope, Type, Value
from libucksd.routes.frameworks import ASP_NET, DEFAULT_VERSION, NEST, URI_VERSIONS, Annotations, Framework
from libucksd.routes.paths import HOLE, standard
from libucksd.routes.syntax import tree

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

_TOKEN = lazy_regex(r"(?i)\[(controller|action|area)\]")


class _Mark(NamedTuple):
    word: str
    line: int
    methods: Sequence[str]
    paths: Sequence[str]  # None of them is not the same as an empty one.
    name: str
    version: str = ""


class Annotated:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator = evaluator
        self.groups: dict[tree.Node, Group] = {}  # A function's own, which a router has yet to mount.

    def add_function(self, closure: Closure) -> None:
        for framework, rules in self._frameworks(closure.scope):
            for mark in self._marks(closure.node.annotations, closure.scope, rules.verbs):
                group = self.groups.setdefault(closure.node, Group(framework))
                call = Call(closure.scope, mark.line, mark.word, Collection())
                for path in mark.paths[:1]:
                    more = [own for own in mark.paths[1:] if method_named(own)]
                    self._evaluator.registrar.add(
                        group, mark.methods or more, standard(path.partition("?")[0]), call, closure
                    )

    def add_class(self, made: Type) -> None:
        for framework, rules in self._frameworks(made.scope):
            if rules.paths and self._evaluator.candidates.is_wanted(made.scope.file, made.node.line):
                self._add_class(made, framework, rules)

    def resource_path(self, value: Value) -> str:
        """Ktor lets a class stand for a path. One that is inside another goes on from that one's."""
        made = self._evaluator.forcing.loaded(value)
        if not isinstance(made, Type):
            return HOLE
        paths = [path for mark in self._marks(made.node.annotations, made.scope, "Resource") for path in mark.paths]
        is_nested = made.scope.parent and made.scope.parent.parent
        return f"{HOLE}/{paths[0]}" if paths and is_nested else next(iter(paths), HOLE)

    def _frameworks(self, scope: Scope) -> Iterator[tuple[Framework, Annotations]]:
        used = self._evaluator.candidates.used_by(scope.file)
        return ((own, own.annotations) for own in used if own.annotations)

    def _add_class(self, made: Type, framework: Framework, rules: Annotations) -> None:
        evaluator, words = self._evaluator, {_word(own) for own in made.node.annotations}
        if words.intersection(rules.clients.split()) or (rules.controllers and rules.controllers not in words):
            return
        lineage = self._lineage(made)
        marks = (self._marks(own.node.annotations, own.scope, rules.paths) for own in lineage)
        prefixes = next(filter(None, marks), [])
        root = evaluator.routers.root(framework, made.scope.file)
        paths = [path for mark in prefixes for path in mark.paths] or [
            HOLE if framework.name == "JAX-RS" and not prefixes else ""
        ]
        handlers: dict[tuple[str, int], Closure] = {}
        outer, evaluator.frame.starts = evaluator.frame.starts, (made.node,)
        for own in lineage:
            for node in (member for member in own.node.members if isinstance(member, tree.Function)):
                handler = handlers.setdefault((node.name, len(node.parameters)), closure := Closure(node, own.scope))
                for prefix in paths:
                    group = Group(framework, standard(prefix), root, name=prefixes[0].name if prefixes else "")
                    if framework is NEST:
                        group.prefix = f"{self._version(made, closure)}/{group.prefix}"
                    found = self._add_method(
                        made, closure, closure if own is made else handler, group, rules, is_routed=bool(prefixes)
                    )
                    if found and own is not made:  # Its routes are served by its heirs.
                        evaluator.called.add(own.node)
        evaluator.frame.starts = outer

    def _version(self, made: Type, closure: Closure) -> str:
        """What NestJS puts before a controller's path, if versions are part of URLs."""
        candidates, file = self._evaluator.candidates, made.scope.file
        if not candidates.setting(URI_VERSIONS, file):
            return ""
        own = [path for mark in self._marks(closure.node.annotations, closure.scope, "Version") for path in mark.paths]
        own += [mark.version for mark in self._marks(made.node.annotations, made.scope, "Controller") if mark.version]
        version = own[0] if own else candidates.setting(DEFAULT_VERSION, file)
        return HOLE if version == HOLE else f"v{version}" if version else ""

    def _lineage(self, made: Type) -> list[Type]:
        declaration = made.node.bases and declaration_of(self._evaluator, made)
        bases = self._evaluator.names.lineage(declaration)[0][1:] if declaration else []
        return [
            made,
            *(own for base in bases if isinstance(own := self._evaluator.forcing.loaded(Declared(base)), Type)),
        ]

    def _add_method(
        self, made: Type, closure: Closure, handler: Closure, group: Group, rules: Annotations, *, is_routed: bool
    ) -> bool:
        node, scope = closure.node, closure.scope
        verbs = self._marks(node.annotations, scope, rules.verbs)
        paths = [
            own for own in self._marks(node.annotations, scope, rules.paths) if own.word not in rules.verbs.split()
        ]
        if not verbs and rules.lone_path_serves:
            verbs = [own._replace(methods=()) for own in paths] or self._by_convention(made, closure, group)
        for verb in verbs:
            own_paths = verb.paths or [path for mark in paths for path in mark.paths]
            if group.framework is ASP_NET and not own_paths and not is_routed:
                own_paths = [f"{HOLE}/[controller]/[action]/{{id?}}"]
            call = Call(scope, verb.line, verb.word, Collection())
            for path in own_paths or [""]:
                parent = group
                if group.framework is ASP_NET:
                    prefix = "" if path.startswith(("/", "~/")) else self._with_names(group.prefix, made, node)
                    parent, path = Group(ASP_NET, prefix, group.parent), self._with_names(path.lstrip("~"), made, node)
                self._evaluator.registrar.add(parent, verb.methods, standard(path), call, handler, verb.name)
        return bool(verbs)

    def _by_convention(self, made: Type, closure: Closure, group: Group) -> list[_Mark]:
        """Every public method of an ASP.NET controller is an action."""
        node, file = closure.node, closure.scope.file
        words = lines_of(file.parsed.text)[node.line - 1].split()
        is_an_action = "public" in words and not {"static", "override", "abstract"}.intersection(words)
        is_marked = any(_word(own) == "NonAction" for own in node.annotations)
        is_a_controller = made.node.name.endswith("Controller") and node in made.node.members and made.node.bases
        is_reached = "[action]" in group.prefix or (not group.prefix and self._evaluator.candidates.has_conventions)
        is_its = is_an_action and is_a_controller and is_reached and not is_marked and node.name != made.node.name
        return [_Mark("", node.line, (), (), "")] if is_its else []

    def _with_names(self, path: str, made: Type, node: tree.Function) -> str:
        area = next(
            (mark.paths[0] for mark in self._marks(made.node.annotations, made.scope, "Area") if mark.paths), HOLE
        )
        renamed = [path for mark in self._marks(node.annotations, made.scope, "ActionName") for path in mark.paths]
        action = renamed[0] if renamed else node.name.removesuffix("Async")
        names = {"controller": made.node.name.removesuffix("Controller"), "action": action, "area": area}
        return _TOKEN.sub(lambda found: names[found[1].lower()], path)

    def _marks(self, annotations: Sequence[tree.Chain], scope: Scope, words: str) -> list[_Mark]:
        forcing, marks = self._evaluator.forcing, []
        for annotation in annotations:
            word, items = _word(annotation), annotation.steps[-1]
            if word not in words.split() or not isinstance(items, tree.Items):
                continue
            arguments = self._evaluator.collect(items, scope)
            given = sort_arguments(forcing, arguments)
            methods = list(given.methods or filter(None, [method_named(word)]))
            has_path = given.rest or "value" in given.options or "path" in given.options
            paths = list(given.paths or ([HOLE] if has_path else []))
            if word == "AcceptVerbs":
                methods, paths = (
                    methods_in(forcing, Collection(arguments.listed)),
                    forcing.texts(given.options.get("Route")),
                )
            elif given.paths:
                paths += [text for own in given.rest for text in forcing.texts(own) if scope.file.language != "php"]
            name = forcing.text(given.options.get("name") or given.options.get("Name")) or ""
            line = annotation.head.line if isinstance(annotation.head, tree.Name) else 1
            version = forcing.text(given.options["version"]) or HOLE if "version" in given.options else ""
            marks.append(_Mark(word, line, methods, paths, name, version))
        return marks


def _word(annotation: tree.Chain) -> str:
    return tree.spelling(annotation).rpartition(".")[2]
