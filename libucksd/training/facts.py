"""Questions whose one-word answers can be read off the syntax tree. Runs in a worker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.grammars import parser_for
from libucksd.source.syntax.languages import BY_NAME

_CALL = lazy_regex(r"call|call_expression|\w+_call(?:_expression)?|method_invocation|invocation_expression")
_PARAMETERS = lazy_regex(r"(?:\w+_)?parameters|parameter_list")
_WORD = lazy_regex(r"[A-Za-z_]\w{2,30}")
_RAISED = lazy_regex(r"(?:raise|throw)\s+(?:new\s+)?(?:\w+\.)*([A-Z]\w+)")
_LITERAL = lazy_regex(rf"""["']({_WORD.pattern})["']""")


class Fact(NamedTuple):
    line: int
    question: str  # With {function} where the enclosing function's name goes.
    answer: str


def find_facts(text: str, language: str) -> list[Fact]:
    facts = []
    nodes = [parser_for(BY_NAME[language].grammar).parse(text.encode()).root_node]
    while nodes:
        node = nodes.pop()
        nodes += reversed(node.named_children)
        facts += [Fact(node.start_point[0] + 1, q, a) for q, a in _facts_of(node) if _WORD.fullmatch(a)]
    return facts


def _facts_of(node: Node) -> Iterator[tuple[str, str]]:
    if _PARAMETERS.fullmatch(node.type) and "type" not in node.type and "lambda" not in node.type:
        names = [name for name in map(_parameter_name, node.named_children) if name not in ("self", "cls", "")]
        if names:
            yield "What is the first parameter of {function}?", names[0]
        if names[1:]:
            yield "What is the last parameter of {function}?", names[-1]
    elif node.type.startswith("return") and node.named_child_count:
        yield "Which function does {function} call to get its return value?", _callee(node.named_children[0])
    elif node.type.startswith(("raise", "throw")) and (raised := _RAISED.match(_text(node))):
        yield "Which exception does {function} raise?", raised[1]
    target, value = _field(node, "left", "name", "pattern"), _field(node, "right", "value")
    if target and value and re.search("assign|declar|argument|parameter", node.type):
        name = _text(target).rpartition(".")[2]
        if _WORD.fullmatch(name) and (literal := _LITERAL.fullmatch(_text(value))):
            yield f"In {{function}}, which string is {name} set to?", literal[1]
        elif _WORD.fullmatch(name) and (callee := _callee(value)):
            yield f"In {{function}}, which function is called to compute {name}?", callee
            yield f"In {{function}}, which variable is assigned the result of {callee}?", name


def _callee(node: Node) -> str:
    if node.type == "expression_list" and node.named_child_count == 1:
        node = node.named_children[0]
    called = _field(node, "function", "method", "name") if _CALL.fullmatch(node.type) else None
    match = re.search(r"\b\w++$", _text(called)) if called else None
    return match[0] if match else ""


def _parameter_name(node: Node) -> str:
    while node.named_child_count:
        node = _field(node, "name", "pattern", "declarator") or node.named_children[0]
    return _text(node) if node.type.endswith(("identifier", "name")) else ""


def _field(node: Node, *names: str) -> Node | None:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
