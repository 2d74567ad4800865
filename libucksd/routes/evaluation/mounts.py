"""Puts one router under another: by a mount, a plugin, or an included file."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from libucksd.routes.evaluation import middleware
from libucksd.routes.evaluation.arguments import HANDLER_KEYS, Arguments
from libucksd.routes.evaluation.values import (
    UNKNOWN,
    Application,
    Call,
    Closure,
    Collection,
    Declared,
    Group,
    Module,
    Mount,
    Reference,
    Router,
    Scope,
    String,
    Value,
    spelled,
)
from libucksd.routes.frameworks import DJANGO, Action, Framework, Habit
from libucksd.routes.paths import HOLE, REST, standard

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

_PLUGIN_WORDS = ("register", "configure")  # They call what they are given, with the router.
_MAX_WRAPPERS = 6


class Mounts:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator, self._candidates, self._forcing = evaluator, evaluator.candidates, evaluator.forcing
        self.lost: set[Framework] = set()  # Under a prefix, each was given a router that could not be followed.
        self.sites: set[tuple[str, int]] = set()  # The paths and lines of the mounts that could.

    def mount(self, action: Action, group: Group, given: Arguments, call: Call) -> None:
        children = [*given.rest, *(given.options[key] for key in HANDLER_KEYS if key in given.options)]
        paths = given.paths or ([HOLE] if self._has_unknown_prefix(action, given) else None)
        if group.framework is DJANGO:  # Its text is a module's name.
            children, paths = list(call.arguments.listed[:1]), None
        if call.word == "add_namespace":  # Its path comes after the router.
            children = list(call.arguments.listed[:1])
            written = [*call.arguments.listed[1:2], *filter(None, [call.arguments.keyed.get("path")])]
            paths = [self._forcing.path(own) for own in written] or None
        name = self._forcing.text(given.options.get("namespace"))
        replaces = paths is not None and Habit.MOUNT_REPLACES in group.framework.habits
        for path in map(standard, paths or [""]):
            found, kept = [], len(group.middleware)
            group.middleware += middleware.named_in((), call)
            for own in children:
                found.append(self.mount_all(group, own, path, call, replaces=replaces, name=name))
                if not found[-1] and call.word.lower() == "use":
                    is_global = group.may_be_root and not path
                    group.middleware += middleware.named_in([own], call, under=path, is_global=is_global)
            if any(found):  # What came with a router is for that router alone.
                del group.middleware[kept:]
                self.sites.add((call.scope.file.path, call.line))
            if not any(found) and action is Action.MOUNT and (path or group.framework is DJANGO) and children:
                self._evaluator.registrar.add(
                    group,
                    (),
                    f"{path}/{REST}" if path else REST,
                    self._evaluator.registrar.site(given, call),
                    children[-1],
                )
                self.lost.add(group.framework)
                group.top.has_mounted = True

    def _has_unknown_prefix(self, action: Action, given: Arguments) -> bool:
        """Where middleware may come first instead, only a member such as `config.base` is taken for a prefix."""
        if "prefix" in given.options or "url_prefix" in given.options:
            return True
        if len(given.rest) < 2 or not isinstance(first := given.rest[0], Reference):
            return False
        return self._forcing.force(first) is UNKNOWN and (action is Action.MOUNT or "." in spelled(first))

    def mount_handler(self, group: Group, handler: Value, path: str) -> bool:
        """Whether what a route was given is a router."""
        if Habit.WHOLE_PATHS not in group.framework.habits:
            may_be_one = group.framework is DJANGO or isinstance(self._forcing.force(handler), Router)
            return may_be_one and not isinstance(handler, Closure) and self.mount_all(group, handler, path)
        prefix = ""
        if isinstance(handler, Application) and handler.call.word == "StripPrefix" and handler.call.arguments.listed:
            prefix = self._forcing.path(handler.call.arguments.listed[0])
        return self.mount_all(group.top, handler, prefix)

    def mount_all(
        self,
        parent: Group,
        value: Value,
        prefix: str,
        call: Call | None = None,
        *,
        replaces: bool = False,
        name: str | None = None,
    ) -> bool:
        if call and call.word in _PLUGIN_WORDS and isinstance(plugin := self._forcing.loaded(value), Closure):
            self.run_block(plugin, Group(parent.framework, prefix, parent), call)
            return True
        tops = [own.top for own in self._groups_in(value, call, _MAX_WRAPPERS) if own.top is not parent.top]
        for top in dict.fromkeys(tops):
            starts, before = self._evaluator.frame.starts, middleware.so_far(parent)
            top.mounts.append(Mount(parent, prefix, starts, replaces, f"{name}:" if name else "", before))
            parent.top.has_mounted = True
        return bool(tops)

    def finish_module(self, scope: Scope) -> None:
        """Django takes a module's routes from a variable."""
        if patterns := scope.variables.get("urlpatterns"):
            group = self._evaluator.routers.urlconf(scope.file)
            name = self._forcing.text(scope.variables.get("app_name"))
            group.name = f"{name}:" if name else ""
            self.mount_all(group, patterns, "")

    def run_block(self, block: Closure, group: Group, call: Call) -> None:
        ambient = group if (Habit.AMBIENT | Habit.NESTS) & group.framework.habits else None
        given = Call(call.scope, call.line, call.word, Collection([Router(group)]))
        self._evaluator.invoke(block, given, ambient=ambient)

    def include(self, path: Value, group: Group | None, call: Call) -> Value:
        file = self._evaluator.names.module(call.scope.file, self._forcing.text(path) or HOLE)
        if file and file in self._candidates.files:
            self._evaluator.include(file, group)
        elif not file and group and any(own.prefix for own in group.outward()):
            self.lost.add(group.framework)
        return Module(file) if file else UNKNOWN

    def include_files(self, group: Group, call: Call) -> Value:
        options = call.arguments.keyed
        for key, prefix in (("web", ""), ("api", self._forcing.text(options.get("apiPrefix")) or "api")):
            for path in self._forcing.texts(options.get(key)):
                self.include(String(path), Group(group.framework, prefix, group), call)
        return UNKNOWN

    def _groups_in(self, value: Value, call: Call | None, room: int) -> Iterator[Group]:
        """Through lists, middleware that wraps a router, and objects that hold one."""
        forced = self._forcing.force(value)
        if isinstance(forced, String) and call and call.word == "include":
            file = self._evaluator.names.module(call.scope.file, forced.text)
            forced = Module(file) if file else UNKNOWN
        if isinstance(forced, Module) and forced.file.language == "python":
            if "urlpatterns" in self._evaluator.module(forced.file).variables:
                yield self._evaluator.routers.urlconf(forced.file)
            return
        is_a_function = isinstance(forced, Declared) and forced.declaration.source.file.language == "rust"
        if isinstance(forced, Module) or is_a_function:
            forced = self._forcing.loaded(forced)
        if isinstance(forced, Router):
            yield forced.group
        elif isinstance(forced, Closure) and (group := self._evaluator.annotated.groups.get(forced.node)):
            yield group
        elif isinstance(forced, Collection) and room:
            held = [own for key, own in forced.keyed.items() if isinstance(own, Router) or key in ("Handler", "router")]
            for own in (*forced.listed, *held):
                yield from self._groups_in(own, call, room - 1)
        elif isinstance(value, Application) and value.call.scope.file.language in ("go", "rust") and room:
            owner = value.callee.call.arguments if isinstance(value.callee, Application) else Collection()
            for own in (*value.call.arguments.listed, *owner.listed):
                yield from self._groups_in(own, None, room - 2 if room > 1 else 0)
