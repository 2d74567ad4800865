"""From a grammar's tree to ours. Runs in a worker."""

import re
import zlib
from collections.abc import Iterator, Sequence

from tree_sitter import Node as Syntax

from libucksd.base.patterns import lazy_regex
from libucksd.routes.syntax import tree
from libucksd.routes.syntax.shapes import ANNOTATION_HOLDERS, SHAPES
from libucksd.routes.syntax.tree import NOTHING, Block, Chain, Function, Items, Name, Node, Pair, Text
from libucksd.source.references.expressions import items_of
from libucksd.source.syntax.blanking import without_nulls
from libucksd.source.syntax.grammars import parser_for
from libucksd.source.syntax.languages import BY_NAME
from libucksd.source.syntax.matching import text_of

INCLUDE = "require"  # What PHP's four ways to run another file are called here.
DEFAULT_EXPORT = "default"
_MAX_DEPTH = 60
_MAX_TEXT = 300
_FILLED_IN = ("interpolation", "template_substitution", "variable_name", "member_access_expression")
_KOTLIN_VARIABLE = lazy_regex(r"\$([^\W\d]\w*)")
# Kotlin's grammar takes `get<Page> { }` for two comparisons. With no path after it, the type stands for one.
_TYPED_VERB = lazy_regex(rb"(?<![\w.])(get|post|put|patch|delete)<([\w.]{1,100})>(\()?")
_TYPE_NAME = lazy_regex(r"[^\W\d]\w*(?:(?:\.|::|\\)\w+)*")
_CONTEXTS = ("ctx", "Context")
_NOT_A_TYPE = ("mut", "impl", "dyn", "extends", "implements", "readonly")


def lower_batch(files: Sequence[tuple[bytes, str]]) -> list[Function]:
    """Each (compressed text, language name) as a function whose body is the file."""
    return [lower(zlib.decompress(text), language) for text, language in files]


def lower(source: bytes, language_name: str) -> Function:
    language, source = BY_NAME[language_name], source + b"\n"
    for rewrite in filter(None, (language.prepare, language.expand)):
        source = rewrite(source)
    if language_name == "kotlin":
        source = _TYPED_VERB.sub(lambda call: call[1] + (b"(" if call[3] else b"(%b)" % call[2]), source)
    return Lowering(language_name).function(
        parser_for(language.grammar).parse(without_nulls(source)).root_node, "-", "-", "*"
    )


def _pick(node: Syntax, where: str) -> Syntax | None:
    for choice in where.split("|"):
        found: Syntax | None = node
        for step in choice.split(">"):
            found = found and _child(found, step)
        if found:
            return found
    return None


def _child(node: Syntax, step: str) -> Syntax | None:
    if step == "-":
        return None
    if step[0] == ":":
        return next((child for child in node.named_children if child.type == step[1:]), None)
    if step[0].isalpha():
        return node.child_by_field_name(step)
    children = items_of(node)
    return children[int(step)] if -len(children) <= int(step) < len(children) else None


def _type_names(node: Syntax | None) -> list[str]:
    names = _TYPE_NAME.findall(text_of(node)[:_MAX_TEXT]) if node else []
    return [re.sub(r"::|\\", ".", name) for name in names if name not in _NOT_A_TYPE]


def _type_name(node: Syntax | None) -> str:
    return next(iter(_type_names(node)), "")


class Lowering:
    """Its public methods are the shapes."""

    def __init__(self, language: str) -> None:
        self._language, self._shapes = language, SHAPES[language]
        self._calls: dict[str, int] = {}
        self._sets: list[str] = []
        self._depth = 0
        self._waiting: list[Chain] = []  # The annotations that stand before the next definition.

    def name(self, node: Syntax) -> Name:
        return Name(text_of(node), node.start_point[0] + 1, node.start_byte)

    def macro(self, node: Syntax, name: str) -> Node:
        return Name(f"{text_of(_pick(node, name) or node)}!", node.start_point[0] + 1, node.start_byte)

    def shorthand(self, node: Syntax) -> Node:
        return Pair(Text([text_of(node)]), self.name(node))

    def string(self, node: Syntax) -> Node:
        if not node.named_child_count:
            return Text([text_of(node).lstrip(":@").strip("\"'`")])
        parts: list[str | Node] = []
        for child in node.named_children:
            if child.type in _FILLED_IN:
                parts.append(self._filled_in(child))
            elif child.type.endswith(("content", "fragment", "escape_sequence")):
                parts.append(text_of(child)[:_MAX_TEXT])
        if self._language == "kotlin" and all(isinstance(part, str) for part in parts):
            pieces = enumerate(_KOTLIN_VARIABLE.split("".join(map(str, parts))))
            parts = [Name(piece, node.start_point[0] + 1, node.start_byte) if at % 2 else piece for at, piece in pieces]
        return Text(parts or [""])

    def pattern(self, node: Syntax, body: str) -> Node:
        return Text(["^" + text_of(_pick(node, body) or node).lstrip("^")])

    def joined(self, node: Syntax) -> Node:
        return Text([self._of(child) for child in items_of(node)])

    def binary(self, node: Syntax) -> Node:
        operator = _pick(node, "operator")
        left, right = self._at(node, "left"), self._at(node, "right")
        if operator and operator.type in ("+", "."):
            return Text([left, right])
        return (
            tree.Default(left, right) if operator and operator.type in ("or", "||", "??", "?:") else _all([left, right])
        )

    def flag(self, node: Syntax) -> Node:
        return tree.Flag(text_of(node).lower() == "true")

    def member(self, node: Syntax, *_: str) -> Node:
        steps: list[Name | Items] = []
        head: Syntax | None = node
        links = []
        while head and (shape := self._shapes.get(head.type, ("",)))[0] in ("member", "call"):
            links.append((head, shape))
            head = _pick(head, shape[1])
        first = self._of(head)
        for link, (kind, _owner, name, *arguments) in reversed(links):
            if isinstance(own := self._at(link, name), Name):
                steps.append(own)
            if kind == "call":
                self._add_call(first, steps, [_pick(link, where) for where in arguments])
        if not head and steps:
            first, steps = steps[0], steps[1:]
        return Chain(first, steps)

    call = member

    def inclusion(self, node: Syntax) -> Node:
        self._calls[INCLUDE] = 1
        return Chain(Name(INCLUDE, node.start_point[0] + 1, node.start_byte), [Items([self._at(node, "0")])])

    def keyword(self, node: Syntax, key: str, value: str) -> Node:
        own = self._at(node, key)
        return Pair(Text([own.name]) if isinstance(own, Name) else own, self._at(node, value))

    def pair(self, node: Syntax, key: str, value: str) -> Node:
        return Pair(self._at(node, key), self._at(node, value)) if _pick(node, value) else self._at(node, key)

    def argument(self, node: Syntax) -> Node:
        return self.keyword(node, "0", "-1") if len(items_of(node)) > 1 else self._at(node, "0")

    def items(self, node: Syntax) -> Items:
        listed, keyed = list[Node](), dict[str, Node]()
        for item in map(self._of, items_of(node)):
            if isinstance(item, Pair) and (key := tree.literal(item.key)):
                keyed[key] = item.value
            elif isinstance(item, Function) and item.name:
                keyed[item.name] = item
            else:
                listed.append(item)
        return Items(listed, keyed)

    def tokens(self, node: Syntax) -> Items:
        """Rust's grammar leaves an attribute's arguments as words. Their strings are all that counts."""
        return Items([self.string(child) for child in node.named_children if child.type == "string_literal"])

    def declaration(self, node: Syntax, target: str, value: str, declared: str) -> Node:
        return tree.Assignment(self._at(node, target), self._at(node, value), _type_name(_pick(node, declared)))

    def assignment(self, node: Syntax, target: str, value: str) -> Node:
        operator, left, right = _pick(node, "operator"), self._at(node, target), self._at(node, value)
        if tree.spelling(left) == "module.exports":
            return tree.Assignment(Name(DEFAULT_EXPORT, node.start_point[0] + 1, 0), right)
        return tree.Assignment(left, Text([left, right]) if operator and operator.type == "+=" else right, "", False)

    def export(self, node: Syntax) -> Node:
        exported = self._other(node)
        if any(child.type == "default" for child in node.children):
            return tree.Assignment(Name(DEFAULT_EXPORT, node.start_point[0] + 1, 0), exported)
        return exported

    def same(self, node: Syntax, inner: str) -> Node:
        for child in node.named_children:
            if self._is_annotation(child):
                self._of(child)
        return self._at(node, inner)

    def skip(self, _: Syntax) -> Node:
        self._waiting = []
        return NOTHING

    def result(self, node: Syntax, value: str) -> Node:
        return tree.Return(self._at(node, value))

    def branch(self, node: Syntax, condition: str, then: str, otherwise: str) -> Node:
        others: Sequence[Syntax | None] = node.children_by_field_name(otherwise)
        others = others or [_pick(node, otherwise)]
        first = self._at(node, "initializer")
        own = tree.Branch(self._at(node, condition), self._at(node, then), _one([self._of(other) for other in others]))
        return own if first is NOTHING else Block([first, own], is_scope=True)

    def loop(self, node: Syntax, variable: str, over: str, body: str) -> Node:
        return tree.Loop(self._at(node, variable), self._at(node, over), self._at(node, body))

    def comprehension(self, node: Syntax, body: str) -> Node:
        """Its conditions are taken to hold."""
        inner = self._at(node, body)
        for clause in reversed([own for own in node.named_children if own.type == "for_in_clause"][:_MAX_DEPTH]):
            inner = tree.Loop(self._at(clause, "left"), self._at(clause, "right"), inner, collects=True)
        return inner

    def block(self, node: Syntax) -> Node:
        return Block([own for own in map(self._of, items_of(node)) if own is not NOTHING], is_scope=True)

    def function(self, node: Syntax, name: str, parameters: str, body: str, receiver: str = "-") -> Function:
        annotations, named, listed = self._annotations(node), _pick(node, name), _pick(node, parameters)
        outer, self._calls = self._calls, {}
        outer_sets, self._sets = self._sets, []
        if body == "*":
            inside = _one([self._of(child) for child in items_of(node) if child != listed])
        else:
            inside = self._at(node, body)
        calls, self._calls = self._calls, outer
        sets, self._sets = self._sets, outer_sets
        for called, count in calls.items():
            outer[called] = max(outer.get(called, 0), count)
        own = [] if not listed else items_of(listed) if listed.type.endswith(("parameters", "list")) else [listed]
        owner = self._at(node, receiver)
        first = min([node.start_point[0] + 1, *(one.head.line for one in annotations if isinstance(one.head, Name))])
        return Function(
            text_of(named) if named else "",
            (named or node).start_point[0] + 1,
            range(first, node.end_point[0] + 2),
            [parameter for one in own for parameter in self._parameters(one)],
            inside,
            calls,
            annotations,
            owner if isinstance(owner, tree.Parameter) else None,
            sets,
        )

    def extension(self, node: Syntax, name: str, parameters: str, body: str, receiver: str) -> Node:
        """In Kotlin, a type before a function's name is that of its `this`."""
        function, owner, named = self.function(node, name, parameters, body), _pick(node, receiver), _pick(node, name)
        if owner and named and owner.start_byte < named.start_byte:
            function.receiver = tree.Parameter("this", _type_name(owner))
        return function

    def parameter(self, node: Syntax, name: str, declared: str, default: str) -> Node:
        named = _pick(node, name)
        return tree.Parameter(
            text_of(named) if named else "", _type_name(_pick(node, declared)), self._at(node, default)
        )

    def rest(self, node: Syntax, name: str) -> Node:
        return tree.Parameter(text_of(_pick(node, name) or node), "", takes_rest=True)

    def type(self, node: Syntax, name: str, bases: str, body: str) -> Node:
        annotations, named, inside = self._annotations(node), _pick(node, name), _pick(node, body)
        members = [self._of(child) for child in items_of(inside)] if inside else []
        names = [own for where in bases.split("|") for own in _type_names(_pick(node, where))]
        return tree.Class(
            text_of(named) if named else "", (named or node).start_point[0] + 1, names, members, annotations
        )

    def annotation(self, node: Syntax, name: str, arguments: str) -> Node:
        waiting = self._waiting
        own, given = self._at(node, name), self._at(node, arguments)
        chain = own if isinstance(own, Chain) else Chain(own, [])
        if not (chain.steps and isinstance(chain.steps[-1], Items)):
            chain = Chain(chain.head, [*chain.steps, given if isinstance(given, Items) else Items()])
        # What it is put on counts as an argument.
        self._calls[tree.spelling(chain).rpartition(".")[2]] = 2
        self._waiting = [*waiting, chain]
        return NOTHING

    def _of(self, node: Syntax | None) -> Node:
        if node is None or self._depth > _MAX_DEPTH:
            return NOTHING
        self._depth += 1
        shape = self._shapes.get(node.type)
        found: Node = getattr(self, shape[0])(node, *shape[1:]) if shape else self._other(node)
        self._depth -= 1
        if isinstance(found, tree.Assignment):
            self._waiting = []
            if isinstance(found.target, Chain):
                self._sets.append(tree.spelling(found.target).rpartition(".")[2])
        return found

    def _at(self, node: Syntax, where: str) -> Node:
        return self._of(_pick(node, where))

    def _other(self, node: Syntax) -> Node:
        """Brackets, `await`, pointers and the like stand for the one thing that is in them."""
        inner = [self._of(child) for child in items_of(node) if not self._is_annotation(child) or self._note(child)]
        if len(inner) != 1:
            if node.type.endswith("declaration"):  # Of a field, whose annotations are no method's.
                self._waiting = []
            return _all(inner)
        return tree.Not(inner[0]) if node.children[0].type in ("!", "not") else inner[0]

    def _note(self, annotation: Syntax) -> bool:
        self._of(annotation)
        return False

    def _is_annotation(self, node: Syntax) -> bool:
        return self._shapes.get(node.type, ("",))[0] == "annotation"

    def _annotations(self, node: Syntax) -> list[Chain]:
        for child in node.named_children:
            if child.type in ANNOTATION_HOLDERS:
                for own in self._held(child):
                    self._of(own)
            elif self._is_annotation(child):
                self._of(child)
        found, self._waiting = self._waiting, []
        return found

    def _held(self, holder: Syntax) -> Iterator[Syntax]:
        for child in holder.named_children:
            if child.type in ANNOTATION_HOLDERS:
                yield from self._held(child)
            elif self._is_annotation(child):
                yield child

    def _parameters(self, node: Syntax) -> list[tree.Parameter]:
        if node.type == "self_parameter":
            return []
        is_shaped = self._shapes.get(node.type, ("",))[0] in ("parameter", "rest")
        own = self._of(node) if is_shaped else tree.Parameter(text_of(node), "")
        if not isinstance(own, tree.Parameter):
            return []
        names = node.children_by_field_name("name")  # Go gives several one type.
        return [tree.Parameter(text_of(name), own.type) for name in names] if len(names) > 1 else [own]

    def _filled_in(self, node: Syntax) -> Node:
        inner = next((child for child in items_of(node) if child.type != "interpolation_brace"), None)
        return self._of(node if node.type in self._shapes else inner)

    def _add_call(self, head: Node, steps: list[Name | Items], given: Sequence[Syntax | None]) -> None:
        """What is given is the arguments in brackets, and then any block after them."""
        waiting, self._waiting = self._waiting, []
        inside, *blocks = [self._of(node) for node in given]
        self._waiting = waiting
        arguments = inside if isinstance(inside, Items) else Items([] if inside is NOTHING else [inside])
        if not given[0] and steps and isinstance(last := steps[-1], Items):  # Kotlin takes `f(a) { }` for two calls.
            arguments = last
            steps.pop()
        arguments = Items([*arguments.listed, *(own for own in blocks if own is not NOTHING)], arguments.keyed)
        callee = steps[-1] if steps else head
        if isinstance(callee, Name):
            count = len(arguments.listed) + len(arguments.keyed)
            if arguments.listed and tree.spelling(arguments.listed[0]).rpartition(".")[2] in _CONTEXTS:
                count = 1  # It takes no path, though it may be called `Get`.
            if self._language == "python" and callee.name == "get" and not arguments.keyed:
                count = 1  # A dict's. A router's is a decorator.
            self._calls[callee.name] = max(self._calls.get(callee.name, 0), count)
            if len(steps) == 1 and isinstance(head, Name):
                self._calls[f"{head.name}.{callee.name}"] = count
        steps.append(arguments)


def _all(nodes: Sequence[Node]) -> Node:
    """For what they do, and not for their values."""
    kept = [node for node in nodes if node is not NOTHING and not isinstance(node, Name | Text | tree.Flag)]
    return Block(kept) if kept else NOTHING


def _one(nodes: Sequence[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else _all(nodes)
