"""What a call on a router does, by the table of frameworks."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from libucksd.index.index import File
from libucksd.routes.evaluation import resources
from libucksd.routes.evaluation.arguments import HANDLER_KEYS, Arguments, method_named, methods_in, sort_arguments
from libucksd.routes.evaluation.values import (
    UNKNOWN,
    Application,
    Call,
    Closure,
    Collection,
    Declared,
    Entry,
    Group,
    Module,
    Mount,
    Reference,
    Router,
    Scope,
    String,
    Truth,
    Value,
    spelled,
)
from libucksd.routes.frameworks import AUTOLOAD, DJANGO, LARAVEL, Action, Framework, Habit
from libucksd.routes.paths import HOLE, REST, from_regex, standard
from libucksd.routes.route import METHODS
from libucksd.routes.syntax import tree
from libucksd.routes.syntax.lowering import INCLUDE

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

_REGEX_WORDS = ("re_path", "url")
_NAME_KEYS = ("name", "as", "endpoint", "url_name")
_LOOPS = ("forEach", "map", "each")
_PLUGIN_WORDS = ("register", "configure")  # They call what they are given, with the router.
_MAX_WRAPPERS = 6


class Registrar:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator, self._candidates, self._forcing = evaluator, evaluator.candidates, evaluator.forcing
        self.entries: list[Entry] = []
        self.lost: set[Framework] = set()  # Under a prefix, each was given a router that could not be followed.
        self._urlconfs: dict[str, Group] = {}
        self._roots: dict[tuple[Framework, str], Group] = {}
        self._guessed: set[Group] = set()

    def apply(self, callee: Value, call: Call) -> Value | None:
        """None if the call is no framework's."""
        file, name = call.scope.file, spelled(callee) or call.word
        owner = callee.owner if isinstance(callee, Reference) else None
        if call.word == INCLUDE and file.language == "php":
            return self._include(call.arguments.listed[0], self._evaluator.frame.ambient, call)
        if owner and call.word in _LOOPS and self._loop(owner, call):
            return UNKNOWN
        if not isinstance(owner, Router) and (made := self.made(file, name, call)):
            return made
        for framework in self._candidates.used_by(file) if not isinstance(owner, Router) else ():
            action = framework.free_actions.get(name) or framework.free_actions.get(f".{call.word}")
            if action and not isinstance(callee, Closure) and (group := self._free_group(framework, action, call)):
                return self._act(action, Router(group), call)
        count = len(call.arguments.listed) + len(call.arguments.keyed)
        if owner and (isinstance(owner, Router) or self._candidates.is_routing(file, call.word, count)):
            router = self._forcing.force(owner)
            if (
                router is UNKNOWN
                and self._candidates.used_by(file)
                and any(isinstance(own, Closure) for own in call.arguments)
            ):
                router = self.guess(tree.Parameter(spelled(owner).rpartition(".")[2], ""), file)
            if isinstance(router, Router) and (action := router.group.framework.actions.get(call.word)):
                return self._act(action, router, call)
        return None

    def made(self, file: File, name: str, call: Call) -> Router | None:
        """By a constructor."""
        if not (router := self.typed(file, name)):
            return None
        group, given = router.group, sort_arguments(self._forcing, call.arguments)
        prefix = given.options.get("prefix") or given.options.get("url_prefix")
        group.prefix = self._path(prefix) if prefix else ""
        if call.word == "Blueprint" and given.paths:
            group.name = f"{self._forcing.text(next(iter(call.arguments), None))}."
        group.options = dict(given.options)
        if routes := given.options.get("routes"):
            self._mount_all(group, routes, "")
        return router

    def typed(self, file: File, name: str) -> Router | None:
        found = self._candidates.router_type(file, name)
        return found and Router(
            Group(found[0], "" if found[1] else self._loaded_under(found[0], file), may_be_root=found[1])
        )

    def guess(self, parameter: tree.Parameter, file: File) -> Value:
        """Where only its name can say that something is a router, as with the parameter of a function never called."""
        for framework in () if parameter.type else self._candidates.in_use(file):
            if parameter.name in framework.parameters.split():
                self._guessed.add(group := Group(framework, self._loaded_under(framework, file)))
                return Router(group)
        return UNKNOWN

    def root(self, framework: Framework, file: File) -> Group:
        """The one that an application has without making it."""
        key = (framework, self._candidates.project_of(file))
        if key not in self._roots:
            base = framework.base and self._candidates.setting(framework.base, file)
            self._roots[key] = Group(framework, standard(base or ""), may_be_root=True, has_mounted=True)
        return self._roots[key]

    def add(self, group: Group, methods: Sequence[str], path: str, call: Call, handler: Value, name: str = "") -> Entry:
        entry = Entry(group, methods, path, call.scope.file, call.line, handler, self._evaluator.frame.starts, name)
        self.entries.append(entry)
        return entry

    def finish_module(self, scope: Scope) -> None:
        """Django takes a module's routes from a variable."""
        if patterns := scope.variables.get("urlpatterns"):
            group = self._urlconf(scope.file)
            name = self._forcing.text(scope.variables.get("app_name"))
            group.name = f"{name}:" if name else ""
            self._mount_all(group, patterns, "")

    def _loaded_under(self, framework: Framework, file: File) -> str:
        """Fastify's autoloader takes the folders below `routes` for a prefix."""
        _, is_below, path = f"/{file.relative}".partition("/routes/")
        if framework.name != "Fastify" or not is_below or not self._candidates.setting(AUTOLOAD, file):
            return ""
        return standard(f"/{posixpath.dirname(path)}".replace("/_", "/:"))

    def _urlconf(self, file: File) -> Group:
        if file.path not in self._urlconfs:
            self._urlconfs[file.path] = Group(
                DJANGO, may_be_root=self._candidates.is_root_urlconf(file), has_mounted=True
            )
        return self._urlconfs[file.path]

    def _free_group(self, framework: Framework, action: Action, call: Call) -> Group | None:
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

    def _act(self, action: Action, router: Router, call: Call) -> Value:
        group = router.group
        if action in (Action.METHODS, Action.NAME, Action.OPTION):
            return self._modify(action, router, call)
        if action is Action.FILES:
            return self._files(group, call)
        given = sort_arguments(self._forcing, call.arguments, may_name_methods=action is Action.ROUTE)
        if action in (Action.VERB, Action.ROUTE):
            return Router(group, self._route(action, group, given, call))
        if action is Action.RESOURCE:
            return Router(group, resources.add(self._evaluator, group, given, call))
        if action in (Action.MOUNT, Action.USE):
            self._mount(action, group, given, call)
        elif action is Action.PREFIX:
            known = standard(given.paths[0]) if given.paths else None
            group.prefix = f"{known}/{group.prefix}" if known is not None else f"{group.prefix}/{HOLE}"
        else:
            return self._group(action, router, given, call)
        return Router(group)

    def _modify(self, action: Action, router: Router, call: Call) -> Value:
        texts = [text for own in call.arguments for text in self._forcing.texts(own)]
        methods = methods_in(self._forcing, call.arguments) or list(filter(None, [method_named(call.word)]))
        for entry in router.entries:
            if action is Action.METHODS:
                entry.methods = methods
            elif action is Action.NAME:
                entry.name = "".join(texts[:1])
            elif call.word in ("only", "except"):
                entry.is_void = entry.is_void or (entry.member in texts) == (call.word == "except")
        if router.entries:
            return router
        inner = Group(router.group.framework, parent=router.group, own_path=router.group.own_path)
        if action is Action.METHODS:
            inner.methods, inner.own_path = methods, inner.own_path or ""
        elif action is Action.NAME:
            inner.name = "".join(texts[:1])
        else:
            inner.options[call.word] = next(iter(call.arguments), UNKNOWN)
        return Router(inner)

    def _route(self, action: Action, group: Group, given: Arguments, call: Call) -> list[Entry]:
        habits, rest, paths = group.framework.habits, list(given.rest), given.paths
        named = next((given.options[key] for key in HANDLER_KEYS if self._may_handle(given.options.get(key))), None)
        if paths is None and (group.own_path is None or call.word == "route") and len(rest) + bool(named) > 1:
            paths, rest = [self._evaluator.annotated.resource_path(rest[0]) if rest else HOLE], rest[1:]
        if paths is None and (group.own_path is not None or Habit.PATHLESS in habits or named):
            paths = [group.own_path or ""]
        if call.word in ("add_resource", "add_route") and given.paths is None and len(given.rest) > 1:
            paths, rest = [path for own in given.rest[1:] for path in self._forcing.texts(own)], list(given.rest[:1])
        is_a_page = group.framework is LARAVEL and action is Action.ROUTE and call.word != "match"
        if group.framework is not LARAVEL:
            rest = [own for own in rest if self._may_handle(own)]
        handler = named or (rest[0 if Habit.HANDLER_FIRST in habits else -1] if rest else None)
        is_a_verb_alone = action is Action.VERB and Habit.DECORATORS in habits and not named
        if paths is None or handler is None or is_a_verb_alone or not self._is_plausible(group, paths):
            return []
        methods = given.methods or list(filter(None, [method_named(call.word)])) or self._methods_of(group)
        if not methods and (is_a_page or (Habit.GET_BY_DEFAULT in habits and isinstance(handler, Closure))):
            methods = [] if "edirect" in call.word else ["GET"]
        name = next(filter(None, (self._forcing.text(given.options.get(key)) for key in _NAME_KEYS)), "")
        site, entries = self._site(given, call), []
        for path in paths:
            verb, _, after = path.partition(" ")
            own_methods, path = ([verb], after.strip()) if verb in METHODS else (methods, path)
            own = from_regex(path) if call.word in _REGEX_WORDS else standard(path)
            if action is Action.ROUTE and self._mount_handler(group, handler, own):
                continue
            is_included = group.framework is DJANGO and self._is_included(handler)
            if is_included or (Habit.SUBTREES in habits and path.endswith("/")):
                own += REST
            chosen = (
                handler if site is call else next(reversed(list(filter(self._may_handle, site.arguments))), handler)
            )
            entries.append(self.add(group, own_methods, own, site, chosen, name))
        return entries

    def _site(self, given: Arguments, call: Call) -> Call:
        """Where a helper registers what it is told, the line that names the path and the handler is its caller's."""
        told = self._helper_call(given)
        return told if told and any(map(self._is_code, told.arguments)) else call

    def _helper_call(self, given: Arguments) -> Call | None:
        """The call by which the function that wrote the path handed it on."""
        frames = list(self._evaluator.frame.outward())
        outermost = max((at for at, frame in enumerate(frames) if frame in given.writers), default=0)
        helper = frames[outermost - 1]
        return helper.call if outermost and helper.function and helper.function.name else None

    def _is_code(self, value: Value) -> bool:
        return isinstance(self._forcing.force(value), Closure | Declared)

    def _may_handle(self, value: Value | None) -> bool:
        return value is not None and not isinstance(value, String | Truth)

    def _is_plausible(self, group: Group, paths: Sequence[str]) -> bool:
        return group.top not in self._guessed or all(path.startswith(("/", "*")) for path in paths)

    def _is_included(self, handler: Value) -> bool:
        return spelled(handler).endswith(".urls") or (
            isinstance(handler, Application) and handler.call.word == "include"
        )

    def _methods_of(self, group: Group) -> Sequence[str]:
        return next((own.methods for own in group.outward() if own.methods), ())

    def _group(self, action: Action, router: Router, given: Arguments, call: Call) -> Value:
        group, framework = router.group, router.group.framework
        if router.entries and framework is LARAVEL:  # As in `get(…)->middleware(…)`.
            return router
        inner = Group(framework, self._prefix_of(framework, given, call), group, options=dict(given.options))
        inner.name, inner.via = self._forcing.text(given.options.get("as")) or "", self._helper_call(given)
        named = (own for own in given.rest if isinstance(own, Reference))
        inner.methods = [method for own in named for method in methods_in(self._forcing, own)]
        if action is Action.PATH:
            inner.own_path = REST if call.word == "PathPrefix" else ""
        # Go's `Group` takes middleware after a prefix, and a block if it has none.
        takes_block = action is Action.GROUP and (call.word != "Group" or framework.name == "chi")
        for last in call.arguments.listed[-1:] if takes_block else ():
            if isinstance(block := self._forcing.loaded(last), Closure):
                self._run_block(block, inner, call)
            elif framework is LARAVEL and call.word == "group":
                self._include(last, inner, call)
        return Router(inner)

    def _prefix_of(self, framework: Framework, given: Arguments, call: Call) -> str:
        if framework is LARAVEL and call.word != "prefix":
            return self._path(given.options["prefix"]) if "prefix" in given.options else ""
        if given.paths:
            return standard(given.paths[0])
        return HOLE if given.rest and not self._is_code(given.rest[0]) else ""

    def _run_block(self, block: Closure, group: Group, call: Call) -> None:
        ambient = group if Habit.AMBIENT in group.framework.habits else None
        given = Call(call.scope, call.line, call.word, Collection([Router(group)]))
        self._evaluator.invoke(block, given, ambient=ambient)

    def _include(self, path: Value, group: Group | None, call: Call) -> Value:
        file = self._evaluator.names.module(call.scope.file, self._forcing.text(path) or HOLE)
        if file and file in self._candidates.files:
            self._evaluator.include(file, group)
        elif not file and group and any(own.prefix for own in group.outward()):
            self.lost.add(group.framework)
        return Module(file) if file else UNKNOWN

    def _files(self, group: Group, call: Call) -> Value:
        options = call.arguments.keyed
        for key, prefix in (("web", ""), ("api", self._forcing.text(options.get("apiPrefix")) or "api")):
            for path in self._forcing.texts(options.get(key)):
                self._include(String(path), Group(group.framework, prefix, group), call)
        return UNKNOWN

    def _loop(self, over: Value, call: Call) -> bool:
        block = next(iter(call.arguments), None)
        if not isinstance(block, Closure) or self._candidates.height(block.node) < 0:
            return False
        for item in self._evaluator.turns(over):
            self._evaluator.invoke(block, Call(call.scope, call.line, call.word, Collection([item])))
        return True

    def _mount(self, action: Action, group: Group, given: Arguments, call: Call) -> None:
        children = [*given.rest, *(given.options[key] for key in HANDLER_KEYS if key in given.options)]
        paths = given.paths
        if paths is None:
            has_key = "prefix" in given.options or "url_prefix" in given.options
            is_unknown = (
                len(given.rest) > 1 and isinstance(given.rest[0], Reference) and not self._is_known(given.rest[0])
            )
            paths = (
                [HOLE]
                if has_key or (is_unknown and (action is Action.MOUNT or "." in spelled(given.rest[0])))
                else None
            )
        if group.framework is DJANGO:  # Its text is a module's name.
            children, paths = list(call.arguments.listed[:1]), None
        name = self._forcing.text(given.options.get("namespace"))
        for path in map(standard, paths or [""]):
            replaces = paths is not None and Habit.MOUNT_REPLACES in group.framework.habits
            found = [self._mount_all(group, own, path, call, replaces=replaces, name=name) for own in children]
            if not any(found) and action is Action.MOUNT and (path or group.framework is DJANGO) and children:
                self.add(group, (), f"{path}/{REST}".lstrip("/"), self._site(given, call), children[-1])
                self.lost.add(group.framework)
                group.top.has_mounted = True

    def _is_known(self, value: Value) -> bool:
        return self._forcing.force(value) is not UNKNOWN

    def _mount_handler(self, group: Group, handler: Value, path: str) -> bool:
        if Habit.WHOLE_PATHS not in group.framework.habits:
            is_a_list = group.framework is DJANGO or isinstance(self._forcing.force(handler), Router)
            return is_a_list and not isinstance(handler, Closure) and self._mount_all(group, handler, path)
        is_stripped = isinstance(handler, Application) and handler.call.word == "StripPrefix"
        prefix = (
            self._path(handler.call.arguments.listed[0]) if isinstance(handler, Application) and is_stripped else ""
        )
        return self._mount_all(group.top, handler, prefix)

    def _mount_all(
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
            self._run_block(plugin, Group(parent.framework, prefix, parent), call)
            return True
        tops = [own.top for own in self._groups_in(value, call, _MAX_WRAPPERS) if own.top is not parent.top]
        for top in dict.fromkeys(tops):
            top.mounts.append(Mount(parent, prefix, self._evaluator.frame.starts, replaces, f"{name}:" if name else ""))
            parent.top.has_mounted = True
        return bool(tops)

    def _groups_in(self, value: Value, call: Call | None, room: int) -> Iterator[Group]:
        """Through lists, middleware that wraps a router, and objects that hold one."""
        forced = self._forcing.force(value)
        if isinstance(forced, String) and call and call.word == "include":
            file = self._evaluator.names.module(call.scope.file, forced.text)
            forced = Module(file) if file else UNKNOWN
        if isinstance(forced, Module) and forced.file.language == "python":
            if "urlpatterns" in self._evaluator.module(forced.file).variables:
                yield self._urlconf(forced.file)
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

    def _path(self, value: Value) -> str:
        text = self._forcing.text(value)
        return HOLE if text is None else standard(text)
