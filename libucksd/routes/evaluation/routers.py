"""Where routers come from: constructors, declared types, and those that a framework provides."""

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING

from libucksd.index.index import File
from libucksd.routes.evaluation import middleware
from libucksd.routes.evaluation.arguments import sort_arguments
from libucksd.routes.evaluation.values import (
    UNKNOWN,
    Call,
    Group,
    Router,
    Value,
)
from libucksd.routes.frameworks import AUTOLOAD, DJANGO, LARAVEL, Action, Framework, Habit
from libucksd.routes.paths import standard
from libucksd.routes.syntax import tree

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator


class Routers:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator, self._candidates, self._forcing = evaluator, evaluator.candidates, evaluator.forcing
        self._urlconfs: dict[str, Group] = {}
        self._roots: dict[tuple[Framework, str, str], Group] = {}
        self._guessed: set[Group] = set()

    def made(self, file: File, name: str, call: Call) -> Router | None:
        """By a constructor."""
        if not (router := self.typed(file, name)):
            return None
        group, given = router.group, sort_arguments(self._forcing, call.arguments)
        prefix = given.options.get("prefix") or given.options.get("url_prefix")
        group.prefix = self._forcing.path(prefix) if prefix else ""
        if call.word == "Blueprint" and given.paths:
            group.name = f"{self._forcing.text(next(iter(call.arguments), None))}."
        group.options, group.middleware = dict(given.options), middleware.named_in((), call)
        if call.word == "Namespace":
            group.prefix = self._forcing.text(given.options.get("path")) or f"/{''.join((given.paths or [])[:1])}"
        if call.word == "Api":
            self._serve_through(group, call)
        if routes := given.options.get("routes"):
            self._evaluator.mounts.mount_all(group, routes, "")
        return router

    def _serve_through(self, group: Group, call: Call) -> None:
        """Flask's `Api` adds its routes to the application or the blueprint that it is given."""
        for own in call.arguments.listed[:1]:
            if isinstance(parent := self._forcing.force(own), Router):
                self._evaluator.mounts.mount_all(parent.group, Router(group), "")

    def typed(self, file: File, name: str) -> Router | None:
        if not (found := self._candidates.router_type(file, name)):
            return None
        framework, may_be_root = found
        prefix = "" if may_be_root else self._loaded_under(framework, file)
        return Router(Group(framework, prefix, may_be_root=may_be_root))

    def guess(self, parameter: tree.Parameter, file: File) -> Value:
        """Where only its name can say that something is a router, as with the parameter of a function never called."""
        for framework in () if parameter.type else self._candidates.in_use(file):
            if parameter.name in framework.parameters.split():
                self._guessed.add(group := Group(framework, self._loaded_under(framework, file)))
                return Router(group)
        return UNKNOWN

    def is_plausible(self, group: Group, paths: Sequence[str]) -> bool:
        return group.top not in self._guessed or all(path.startswith(("/", "*")) for path in paths)

    def root(self, framework: Framework, file: File) -> Group:
        """The one that an application has without making it."""
        base = (framework.base and self._candidates.setting(framework.base, file)) or ""
        key = (framework, self._candidates.project_of(file), base)
        if key not in self._roots:
            self._roots[key] = Group(framework, standard(base), may_be_root=True, has_mounted=True)
        return self._roots[key]

    def urlconf(self, file: File) -> Group:
        if file.path not in self._urlconfs:
            self._urlconfs[file.path] = Group(
                DJANGO, may_be_root=self._candidates.is_root_urlconf(file), has_mounted=True
            )
        return self._urlconfs[file.path]

    def for_free_call(self, framework: Framework, action: Action, call: Call) -> Group | None:
        file, ambient = call.scope.file, self._evaluator.frame.ambient
        if action is Action.PREFIX:
            return self.root(framework, file)
        if Habit.AMBIENT not in framework.habits:
            return Group(framework)
        if ambient and ambient.framework is framework:
            return ambient
        if framework is LARAVEL:  # Laravel puts a prefix on this file, in a place that was not found.
            return Group(framework, may_be_root=posixpath.basename(file.path) != "api.php")
        return None if file.language == "kotlin" and call.word != "routing" else self.root(framework, file)

    def _loaded_under(self, framework: Framework, file: File) -> str:
        """Fastify's autoloader takes the folders below `routes` for a prefix."""
        _, is_below, path = f"/{file.relative}".partition("/routes/")
        if framework.name != "Fastify" or not is_below or not self._candidates.setting(AUTOLOAD, file):
            return ""
        return standard(f"/{posixpath.dirname(path)}".replace("/_", "/:"))
