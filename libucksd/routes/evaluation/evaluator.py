"""Goes through files and functions in order, as a run would, and keeps what their variables hold."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from libucksd.index.index import File
from libucksd.routes.candidates import Candidates
from libucksd.routes.evaluation.annotated import Annotated
from libucksd.routes.evaluation.forcing import SELVES, Forcing, home_of
from libucksd.routes.evaluation.mounts import Mounts
from libucksd.routes.evaluation.names import Names
from libucksd.routes.evaluation.registrar import Registrar
from libucksd.routes.evaluation.routers import Routers
from libucksd.routes.evaluation.values import (
    UNKNOWN,
    Application,
    Call,
    Choice,
    Closure,
    Collection,
    Declared,
    Frame,
    Group,
    Joined,
    Reference,
    Router,
    Scope,
    String,
    Truth,
    Type,
    Typed,
    Value,
    is_an_import,
)
from libucksd.routes.syntax import tree
from libucksd.routes.syntax.lowering import DEFAULT_EXPORT

_STEPS, _STEPS_A_KILOBYTE = 50_000, 1000  # Of compressed text. Calls can multiply without end.
_MOST_STEPS = 400_000  # About ten seconds, and ten times what a large application takes.
_MAX_DEPTH = 110  # Each level takes up to 6 of the 1,000 frames that Python allows.
_MAX_TURNS = 500
_ADDERS = ("append", "push", "extend", "insert", "Add")


class Evaluator:
    def __init__(self, candidates: Candidates, names: Names) -> None:
        self.candidates, self.names = candidates, names
        self.forcing = Forcing(self)
        self.routers, self.mounts = Routers(self), Mounts(self)
        self.registrar, self.annotated = Registrar(self), Annotated(self)
        self.frame = Frame(())
        self.called: set[tree.Node] = set()
        self.declared: dict[tuple[str, int, str], Value] = {}  # By path, line and name.
        self.fields: dict[tuple[str, str], list[tuple[Value, bool]]] = {}  # With whether its own object set each.
        self.modules: dict[str, Scope] = {}
        self._waiting: deque[tuple[Closure, tuple[tree.Node, ...]]] = deque()
        self._started: set[tree.Node] = set()
        self._steps = self._depth = 0
        kilobytes = sum(len(own.parsed.text) for own in candidates.files) // 1000
        self._most_steps = min(_STEPS + _STEPS_A_KILOBYTE * kilobytes, _MOST_STEPS)

    @property
    def is_cut_short(self) -> bool:
        return self._steps > self._most_steps

    def run(self) -> None:
        """The files, and then each function that may register routes and that nothing has called, callers first."""
        for file in self.candidates.files:
            self.module(file)
        while self._waiting:
            turn = sorted(self._waiting, key=lambda own: -self.candidates.height(own[0].node))
            self._waiting.clear()
            for closure, starts in turn:
                self._start(closure, starts)

    def start_setters(self, file: File, name: str) -> None:
        """A field may be read by a function that is reached before the one that sets it."""
        for closure in self.forcing.setters.pop((home_of(file), name), ()):
            self._start(closure, ())

    def module(self, file: File) -> Scope:
        if file.path not in self.modules:
            scope, body = self.modules.setdefault(file.path, Scope(file)), self.candidates.trees.of(file)
            with self._in(Frame((body,))):
                self.evaluate(body.body, scope)
                self.mounts.finish_module(scope)
        return self.modules[file.path]

    def include(self, file: File, ambient: Group | None) -> None:
        body = self.candidates.trees.of(file)
        self.invoke(Closure(body, Scope(file)), None, ambient=ambient)

    def invoke(self, closure: Closure, call: Call | None, this: Value = UNKNOWN, ambient: Group | None = None) -> Value:
        if any(frame.function is closure.node for frame in self.frame.outward()):
            return UNKNOWN
        self.called.add(closure.node)
        frame = Frame(self.frame.starts, self.frame, call, closure.node, ambient or self.frame.ambient)
        return self._run(closure, frame, call.arguments if call else Collection(), this)

    @contextmanager
    def deeper(self) -> Iterator[bool]:
        """Whether there is room to go on."""
        self._depth += 1
        self._steps += 1
        try:
            yield self._depth < _MAX_DEPTH and not self.is_cut_short
        finally:
            self._depth -= 1

    def evaluate(self, node: tree.Node, scope: Scope) -> Value:
        if isinstance(node, tree.Name):
            holder = scope.holder(node.name)
            return holder.variables[node.name] if holder else Reference(scope, node)
        with self.deeper() as has_room:
            return self._evaluate(node, scope) if has_room and not self.frame.is_done else UNKNOWN

    def collect(self, items: tree.Items, scope: Scope) -> Collection:
        listed = [self.evaluate(item, scope) for item in items.listed]
        return Collection(listed, {key: self.evaluate(item, scope) for key, item in items.keyed.items()})

    @contextmanager
    def _in(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer

    def _start(self, closure: Closure, starts: tuple[tree.Node, ...]) -> None:
        node = closure.node
        if node in self.called or node in self._started or not self.candidates.is_wanted(closure.scope.file, node.line):
            return
        self._started.add(node)
        guesses = [self.routers.guess(own, closure.scope.file) for own in node.parameters]
        self._run(closure, Frame((*starts, node), function=node), Collection(guesses), UNKNOWN)

    def _run(self, closure: Closure, frame: Frame, arguments: Collection, this: Value) -> Value:
        node, scope = closure.node, closure.scope.inner()
        parameters, given = list(node.parameters), list(arguments.listed)
        if parameters and parameters[0].name in SELVES:
            parameters.pop(0)
        elif scope.file.language == "csharp" and isinstance(this, Router):  # An extension method.
            given.insert(0, this)
        if node.receiver:
            scope.variables[node.receiver.name] = this = Typed(this, node.receiver.type, scope.file)
            if node.receiver.name == "this" and isinstance(router := self.forcing.force(this), Router):
                frame.ambient = frame.ambient or router.group
        with self._in(frame):
            for at, parameter in enumerate(parameters):
                value = given[at] if at < len(given) else arguments.keyed.get(parameter.name)
                value = Collection(given[at:]) if parameter.takes_rest and frame.call else value
                value = self.evaluate(parameter.default or tree.NOTHING, scope) if value is None else value
                self._bind(parameter, value, scope)
            last = self.evaluate(node.body, scope)
        has_statements = isinstance(node.body, tree.Block) and scope.file.language != "rust"
        return frame.result if has_statements else _either(last, frame.result)

    def _bind(self, parameter: tree.Parameter, value: Value, scope: Scope) -> None:
        if parameter.name.startswith("{"):  # As in `function ({ app })`.
            for name in parameter.name.strip("{}").replace(",", " ").split():
                scope.variables[name] = Reference(scope, tree.Name(name, 0, 0), value)
        elif not isinstance(value, Router) and self.candidates.router_type(scope.file, parameter.type):
            scope.variables[parameter.name] = Typed(value, parameter.type, scope.file)
        else:
            scope.variables[parameter.name] = value

    def _evaluate(self, node: tree.Node, scope: Scope) -> Value:
        match node:
            case tree.Chain():
                return self._chain(node, scope)
            case tree.Text():
                parts = [
                    String(own, (self.frame,)) if isinstance(own, str) else self.evaluate(own, scope)
                    for own in node.parts
                ]
                return parts[0] if len(parts) == 1 and isinstance(parts[0], String) else Joined(parts)
            case tree.Flag():
                return Truth(node.value)
            case tree.Not():
                value = self.evaluate(node.value, scope)
                return Truth(not value.value) if isinstance(value, Truth) else UNKNOWN
            case tree.Default():
                return Choice(self.evaluate(node.value, scope), self.evaluate(node.fallback, scope))
            case tree.Items():
                return self.collect(node, scope)
            case tree.Pair():
                return self.evaluate(node.value, scope)
            case tree.Assignment():
                return self._assign(node, scope)
            case tree.Return():
                self.frame.result = _either(self.evaluate(node.value, scope), self.frame.result)
                self.frame.is_done = not self.frame.doubts
            case tree.Branch():
                return self._branch(node, scope)
            case tree.Loop():
                return self._loop(node, scope)
            case tree.Block():
                inner = scope.inner() if node.is_scope and scope.parent else scope
                values = [self.evaluate(statement, inner) for statement in node.statements]
                return values[-1] if values and node.is_scope else UNKNOWN
            case tree.Function():
                return self._define(node, scope)
            case tree.Class():
                return self._define_type(node, scope)
        return UNKNOWN

    def _chain(self, node: tree.Chain, scope: Scope, decorated: Value | None = None) -> Value:
        value = self.evaluate(node.head, scope)
        name = node.head if isinstance(node.head, tree.Name) else tree.Name("", 1, 0)
        for step in node.steps:
            if isinstance(step, tree.Name):
                is_at_hand = isinstance(value, Collection) and step.name in value.keyed
                value = (
                    value.keyed[step.name]
                    if isinstance(value, Collection) and is_at_hand
                    else Reference(scope, step, value)
                )
                name = step
            else:
                arguments = self.collect(step, scope)
                if decorated and step is node.steps[-1]:
                    arguments.keyed["decorated"] = decorated
                value = self._call(value, Call(scope, name.line, name.name, arguments))
        return value

    def _call(self, callee: Value, call: Call) -> Value:
        if (routed := self.registrar.apply(callee, call)) is not None:
            return routed
        owner = callee.owner if isinstance(callee, Reference) else None
        is_local = owner and not isinstance(owner, Reference)
        if call.word in _ADDERS and owner and is_local and isinstance(items := self.forcing.force(owner), Collection):
            items.listed += call.arguments.listed[-1:] if call.word == "insert" else call.arguments.listed
        application = Application(callee, call)
        has_a_router = any(isinstance(own, Router) for own in (*call.arguments, owner))
        if has_a_router or self._may_register(callee, call.word):
            forced = self.forcing.force(application)
            if isinstance(forced, Router):
                return forced
        if self.frame.ambient and call.scope.file.language == "kotlin":  # As in `authenticate { get(…) }`.
            for block in call.arguments.listed[-1:]:
                if isinstance(block, Closure) and block.node not in self.called:
                    self.invoke(block, None)
        return application

    def _may_register(self, callee: Value, word: str) -> bool:
        if isinstance(callee, Closure) or not self.candidates.may_register(word):
            return self._registers(callee)
        target = self.forcing.force(callee)
        return not isinstance(target, Declared) or target.declaration.source.file in self.candidates.files

    def _registers(self, value: Value) -> bool:
        return isinstance(value, Closure) and self.candidates.height(value.node) >= 0

    def _assign(self, node: tree.Assignment, scope: Scope) -> Value:
        value, target = self.evaluate(node.value, scope), node.target
        if node.declares and is_an_import(value) and tree.spelling(target) != DEFAULT_EXPORT:
            return value  # The graph resolves the name.
        if self.candidates.router_type(scope.file, node.type):
            value = value if isinstance(value, Router) else Typed(value, node.type, scope.file)
        if isinstance(target, tree.Name):
            holder = (None if node.declares else scope.holder(target.name)) or scope
            if self.frame.doubts and isinstance(earlier := holder.variables.get(target.name), String):
                value = Choice(value, earlier, is_either=True)
            holder.variables[target.name] = self.declared[scope.file.path, target.line, target.name] = value
        elif isinstance(target, tree.Items):
            _unpack(target, value, scope)
        elif isinstance(target, tree.Chain) and target.steps and isinstance(name := target.steps[-1], tree.Name):
            owner, head = self._chain(tree.Chain(target.head, target.steps[:-1]), scope), tree.spelling(target.head)
            if isinstance(owner, Collection):
                owner.keyed[name.name] = value
            self.declared[scope.file.path, name.line, name.name] = value
            self.fields.setdefault((home_of(scope.file), name.name), []).append((value, head in (*SELVES, "exports")))
        return value

    def _branch(self, node: tree.Branch, scope: Scope) -> Value:
        condition = self.evaluate(node.condition, scope)
        if isinstance(condition, Truth) and self.frame.call:  # A flag that a caller gave. Any other may be a setting.
            return self.evaluate(node.then if condition.value else node.otherwise, scope)
        self.frame.doubts += 1
        then, otherwise = self.evaluate(node.then, scope), self.evaluate(node.otherwise, scope)
        self.frame.doubts -= 1
        return _either(then, otherwise)

    def _loop(self, node: tree.Loop, scope: Scope) -> Value:
        over, values = self.evaluate(node.over, scope), []
        scope = scope.inner() if node.collects else scope
        self.frame.doubts += 1
        for item in self.turns(over):
            if isinstance(node.target, tree.Items):
                _unpack(node.target, self.forcing.force(item), scope)
            else:
                scope.variables[tree.spelling(node.target)] = item
            values.append(self.evaluate(node.body, scope))
        self.frame.doubts -= 1
        return Collection(values) if node.collects else UNKNOWN

    def turns(self, over: Value) -> Sequence[Value]:
        items = self.forcing.force(over)
        return items.listed[:_MAX_TURNS] if isinstance(items, Collection) and items.listed else [UNKNOWN]

    def _define(self, node: tree.Function, scope: Scope) -> Value:
        closure = Closure(node, scope)
        if node.name:
            self.declared[scope.file.path, node.line, node.name] = closure
            if not node.receiver and scope.file.language not in ("java", "kotlin", "csharp"):  # They have overloads.
                scope.variables[node.name] = closure
        for name in node.sets:
            self.forcing.setters.setdefault((home_of(scope.file), name), []).append(closure)
        if self._registers(closure):
            self._waiting.append((closure, self.frame.starts))
        if scope.file.language == "python":
            for decorator in node.annotations:
                self._chain(decorator, scope, closure)
        elif scope.file.language == "rust":
            self.annotated.add_function(closure)
        return closure

    def _define_type(self, node: tree.Class, scope: Scope) -> Value:
        inside = scope.inner()
        made = self.declared[scope.file.path, node.line, node.name] = scope.variables[node.name] = Type(node, inside)
        for member in node.members:
            self.evaluate(member, inside)
        for name, value in inside.variables.items():
            self.fields.setdefault((home_of(scope.file), name), []).append((value, True))
        if scope.file.language == "python":
            for decorator in node.annotations:
                self._chain(decorator, scope, made)
        self.annotated.add_class(made)
        return made


def _unpack(target: tree.Items, value: Value, scope: Scope) -> None:
    for one, part in zip(target.listed, value.listed if isinstance(value, Collection) else (), strict=False):
        scope.variables[tree.spelling(one)] = part
    for key, own in target.keyed.items():
        if isinstance(own, tree.Name):
            scope.variables[own.name] = Reference(scope, tree.Name(key, own.line, own.position), value)


def _either(one: Value, other: Value) -> Value:
    return other if one is UNKNOWN else one if other is UNKNOWN else Choice(one, other, is_either=True)
