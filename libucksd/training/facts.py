"""Facts that can be read off the syntax tree, each of which is one name or number. Runs in a worker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.grammars import parser_for
from libucksd.source.syntax.languages import BY_NAME

_CALL = lazy_regex(r"call|call_expression|\w+_call(?:_expression)?|method_invocation|invocation_expression")
_PARAMETERS = lazy_regex(r"(?:\w+_)?parameters|parameter_list")
_BINDING = lazy_regex(r"assign|declar|argument|parameter|pair|_spec|keyed")
_WORD = lazy_regex(r"[A-Za-z_]\w{2,40}|\d{2,9}")
_RAISED = lazy_regex(r"(?:raise|throw)\s+(?:new\s+)?(?:\w+\.)*([A-Z]\w+)")
_LITERAL = lazy_regex(rf"""["']({_WORD.pattern})["']""")
_PATH = lazy_regex(r"(?:not |[!*&@(\[\]]|extends |< )*+(?:\w++\.)*+(\w++)\)?")
_KEYWORDS = frozenset("self cls this None null nil undefined True False true false err".split())


class Fact(NamedTuple):
    line: int
    kind: str  # A key of `wordings.WORDINGS`.
    subject: str  # The name that it is about, if the definition's own is not enough.
    answer: str


_Found = Iterator[tuple[Node, str, str, str]]


def find_facts(text: str, language: str) -> list[Fact]:
    facts = []
    nodes = [parser_for(BY_NAME[language].grammar).parse(text.encode()).root_node]
    while nodes:
        node = nodes.pop()
        nodes += reversed(node.named_children)
        for place, kind, subject, answer in (*_of_declaration(node), *_of_statement(node), *_of_binding(node)):
            if _is_a_word(answer):
                facts.append(Fact(place.start_point[0] + 1, kind, subject, answer))
    return facts


def _of_declaration(node: Node) -> _Found:
    if _PARAMETERS.fullmatch(node.type) and "type" not in node.type and "lambda" not in node.type:
        parameters = [own for own in node.named_children if _is_a_word(_parameter_name(own))]
        if parameters:
            yield parameters[0], "first parameter", "", _parameter_name(parameters[0])
        if parameters[1:]:
            yield parameters[-1], "last parameter", "", _parameter_name(parameters[-1])
    elif node.type == "decorator":
        yield node, "decorator", "", _last_name(node)
    elif node.type == "class_heritage":
        yield node, "base", "", _last_name(node)
    elif base := _field(node, "superclasses", "superclass"):
        yield base, "base", "", _last_name(base)
    elif (declared := _field(node, "type")) and _is_a_word(name := _last_name(_field(node, "name", "left"))):
        yield declared, "type", name, _last_name(declared)


def _of_statement(node: Node) -> _Found:
    if node.type.startswith("return") and node.named_child_count:
        yield node, "returned", "", _callee(node.named_children[0])
    elif node.type.startswith(("raise", "throw")) and (raised := _RAISED.match(_text(node))):
        yield node, "raised", "", raised[1]
    elif node.type.startswith("if") and (condition := _field(node, "condition")):
        yield condition, "condition", "", _callee(condition) or _last_name(condition)
    elif _is_a_word(callee := _callee(node)) and (arguments := _field(node, "arguments")):
        for argument in arguments.named_children[:3]:
            if literal := _LITERAL.fullmatch(_text(argument)):
                yield argument, "string passed", callee, literal[1]
            elif _is_a_word(name := _last_name(argument)):
                yield node, "called with", name, callee
                yield argument, "passed", callee, name


def _of_binding(node: Node) -> _Found:
    target, value = _field(node, "left", "name", "pattern", "key"), _field(node, "right", "value")
    if not target or not value or not _BINDING.search(node.type):
        return
    name = _last_name(target) or _text(target).strip("\"'")
    if not _is_a_word(name):
        return
    if literal := _LITERAL.fullmatch(_text(value)):
        yield value, "string", name, literal[1]
    elif callee := _callee(value):
        yield value, "computed", name, callee
        yield target, "assigned", callee, name
    else:
        yield value, "number" if _text(value).isdecimal() else "value", name, _last_name(value)


def _is_a_word(name: str) -> bool:
    return bool(_WORD.fullmatch(name)) and name not in _KEYWORDS


def _last_name(node: Node | None) -> str:
    """Of a name or a dotted path, and of nothing longer."""
    is_short = node and node.end_byte - node.start_byte < 100
    path = _PATH.fullmatch(_text(node)) if node and is_short else None
    return path[1] if path else ""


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
