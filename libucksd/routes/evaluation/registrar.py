"""What a call on a router does, by the table of frameworks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from libucksd.routes.evaluation import middleware, resources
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
    Reference,
    Router,
    String,
    Truth,
    Value,
    spelled,
)
from libucksd.routes.frameworks import DJANGO, LARAVEL, Action, Framework, Habit
from libucksd.routes.paths import HOLE, REST, from_regex, joined, standard
from libucksd.routes.route import METHODS
from libucksd.routes.syntax import tree
from libucksd.routes.syntax.lowering import INCLUDE

if TYPE_CHECKING:
    from libucksd.routes.evaluation.evaluator import Evaluator

_REGEX_WORDS = ("re_path", "url")
_NAME_KEYS = ("name", "as", "endpoint", "url_name")
_LOOPS = ("forEach", "map", "each")


class Registrar:
    def __init__(self, evaluator: "Evaluator") -> None:
        self._evaluator, self._candidates, self._forcing = evaluator, evaluator.candidates, evaluator.forcing
        self.entries: list[Entry] = []

    def apply(self, callee: Value, call: Call) -> Value | None:
        """None if the call is no framework's."""
        file, name = call.scope.file, spelled(callee) or call.word
        owner = callee.owner if isinstance(callee, Reference) else None
        if call.word == INCLUDE and file.language == "php":
            return self._evaluator.mounts.include(call.arguments.listed[0], self._evaluator.frame.ambient, call)
        if owner and call.word in _LOOPS and self._loop(owner, call):
            return UNKNOWN
        if not isinstance(owner, Router) and (made := self._evaluator.routers.made(file, name, call)):
            return made
        for framework in self._candidates.used_by(file) if not isinstance(owner, Router) else ():
            action = framework.free_actions.get(name) or framework.free_actions.get(f".{call.word}")
            if (
                action
                and not isinstance(callee, Closure)
                and (group := self._evaluator.routers.for_free_call(framework, action, call))
            ):
                if Habit.ROUTER_FIRST in framework.habits:
                    call = replace(call, arguments=Collection(call.arguments.listed[1:]))
                return self._act(action, Router(group), call)
        count = len(call.arguments.listed) + len(call.arguments.keyed)
        if owner and (isinstance(owner, Router) or self._candidates.is_routing(file, call.word, count)):
            router = self._forcing.force(owner)
            has_a_function = any(isinstance(own, Closure) for own in call.arguments)
            if router is UNKNOWN and has_a_function and self._candidates.used_by(file):
                router = self._evaluator.routers.guess(tree.Parameter(spelled(owner).rpartition(".")[2], ""), file)
            if isinstance(router, Router) and (action := router.group.framework.actions.get(call.word)):
                return self._act(action, self._in_its_block(router), call)
        if owner and file.language == "go" and call.word in ("Use", "With"):
            return self._use(self._forcing.force(owner), call)
        return None

    def _in_its_block(self, router: Router) -> Router:
        group, ambient = router.group, self._evaluator.frame.ambient
        is_nested = Habit.NESTS in group.framework.habits and ambient is not None and ambient.top is group
        return Router(ambient) if ambient and is_nested else router

    def _use(self, router: Value, call: Call) -> Router | None:
        """Go's routers take middleware in the same words. `With` leaves the router itself as it was."""
        if not isinstance(router, Router):
            return None
        group = router.group if call.word == "Use" else Group(router.group.framework, parent=router.group)
        group.middleware += middleware.named_in(call.arguments.listed, call, is_global=group.may_be_root)
        return Router(group)

    def add(self, group: Group, methods: Sequence[str], path: str, call: Call, handler: Value, name: str = "") -> Entry:
        entry = Entry(group, methods, path, call.scope.file, call.line, handler, self._evaluator.frame.starts, name)
        entry.middleware = middleware.so_far(group)
        self.entries.append(entry)
        return entry

    def _act(self, action: Action, router: Router, call: Call) -> Value:
        group = router.group
        if action in (Action.METHODS, Action.NAME, Action.OPTION):
            return self._modify(action, router, call)
        if action is Action.FILES:
            return self._evaluator.mounts.include_files(group, call)
        given = sort_arguments(self._forcing, call.arguments, may_name_methods=action is Action.ROUTE)
        if action in (Action.VERB, Action.ROUTE):
            return Router(group, self._route(action, group, given, call))
        if action is Action.RESOURCE:
            return Router(group, resources.add(self._evaluator, group, given, call))
        if action in (Action.MOUNT, Action.USE):
            self._evaluator.mounts.mount(action, group, given, call)
        elif action is Action.PREFIX:
            self._set_prefix(group, given)
        else:
            return self._group(action, router, given, call)
        return Router(group)

    def _set_prefix(self, group: Group, given: Arguments) -> None:
        """What is not known, such as the prefixes of NestJS' modules, follows what is."""
        known = standard(given.paths[0]) if given.paths else group.prefix.removesuffix(f"/{HOLE}")
        group.prefix = f"{known}/{HOLE}" if not given.paths or group.prefix.endswith(f"/{HOLE}") else known
        for own in self._evaluator.turns(given.options.get("exclude", UNKNOWN)):
            path = own.keyed.get("path", UNKNOWN) if isinstance(own, Collection) else own
            group.exempt.update(joined([standard(text)]) for text in self._forcing.texts(path))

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
        if (
            paths is None
            or handler is None
            or is_a_verb_alone
            or not self._evaluator.routers.is_plausible(group, paths)
        ):
            return []
        methods = given.methods or list(filter(None, [method_named(call.word)])) or self._methods_of(group)
        if not methods and (is_a_page or (Habit.GET_BY_DEFAULT in habits and isinstance(handler, Closure))):
            methods = [] if "edirect" in call.word else ["GET"]
        name = next(filter(None, (self._forcing.text(given.options.get(key)) for key in _NAME_KEYS)), "")
        is_chained = Habit.DECORATORS not in habits and group.framework not in (DJANGO, LARAVEL)
        site, entries = self.site(given, call), []
        told = [] if site is call else list(filter(self._may_handle, site.arguments))
        for path in paths:
            verb, _, after = path.partition(" ")
            own_methods, path = ([verb], after.strip()) if verb in METHODS else (methods, path)
            own = from_regex(path) if call.word in _REGEX_WORDS else standard(path)
            if action is Action.ROUTE and self._evaluator.mounts.mount_handler(group, handler, own):
                continue
            is_included = group.framework is DJANGO and self._is_included(handler)
            if is_included or (Habit.SUBTREES in habits and path.endswith("/")):
                own += REST
            entries.append(self.add(group, own_methods, own, site, told[-1] if told else handler, name))
            entries[-1].middleware += middleware.named_in(
                [*(own for own in rest if own is not handler), *middleware.lists_in(handler)] if is_chained else (),
                call,
            )
        return entries

    def site(self, given: Arguments, call: Call) -> Call:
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

    def _is_included(self, handler: Value) -> bool:
        return spelled(handler).endswith(".urls") or (
            isinstance(handler, Application) and handler.call.word == "include"
        )

    def _methods_of(self, group: Group) -> Sequence[str]:
        return next((own.methods for own in group.outward() if own.methods), ())

    def _group(self, action: Action, router: Router, given: Arguments, call: Call) -> Value:
        group, framework = router.group, router.group.framework
        before = middleware.named_in(self._middleware_of(framework, call), call)
        if router.entries and framework is LARAVEL:  # As in `get(…)->middleware(…)`.
            for entry in router.entries:
                entry.middleware += before
            return router
        inner = Group(framework, self._prefix_of(framework, given, call), group, options=dict(given.options))
        inner.middleware = before
        inner.name, inner.via = self._forcing.text(given.options.get("as")) or "", self._helper_call(given)
        named = (own for own in given.rest if isinstance(own, Reference))
        inner.methods = [method for own in named for method in methods_in(self._forcing, own)]
        if action is Action.PATH:
            inner.own_path = REST if call.word == "PathPrefix" else ""
        for last in self._block_of(framework, call) if action is Action.GROUP else ():
            if isinstance(block := self._forcing.loaded(last), Closure):
                self._evaluator.mounts.run_block(block, inner, call)
            elif framework is LARAVEL and call.word == "group":
                self._evaluator.mounts.include(last, inner, call)
        return Router(inner)

    def _block_of(self, framework: Framework, call: Call) -> Sequence[Value]:
        if Habit.NESTS in framework.habits:
            return call.arguments.listed[1:2]
        # Elsewhere Go's `Group` takes middleware after a prefix, and a block if it has none.
        return call.arguments.listed[-1:] if call.word != "Group" or framework.name == "chi" else ()

    def _middleware_of(self, framework: Framework, call: Call) -> Sequence[Value]:
        if Habit.NESTS in framework.habits:
            return call.arguments.listed[2 if call.word == "Group" else 1 :]
        if call.word == "middleware":
            return call.arguments.listed
        return call.arguments.listed[1:] if call.word == "Group" and framework.name != "chi" else ()

    def _prefix_of(self, framework: Framework, given: Arguments, call: Call) -> str:
        if framework is LARAVEL and call.word != "prefix":
            return self._forcing.path(given.options["prefix"]) if "prefix" in given.options else ""
        if given.paths:
            return standard(given.paths[0])
        return HOLE if given.rest and not self._is_code(given.rest[0]) else ""

    def _loop(self, over: Value, call: Call) -> bool:
        block = next(iter(call.arguments), None)
        if not isinstance(block, Closure) or self._candidates.height(block.node) < 0:
            return False
        for item in self._evaluator.turns(over):
            self._evaluator.invoke(block, Call(call.scope, call.line, call.word, Collection([item])))
        return True
