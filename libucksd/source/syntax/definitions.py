"""Finds the definitions in source code, for any language in the table."""

import importlib
import re
from dataclasses import dataclass, field
from functools import cache

import tree_sitter
from tree_sitter import Node

from libucksd.source.chunk import Kind
from libucksd.source.names import split_name
from libucksd.source.syntax.languages import LAMBDAS, Language, Rule

# Definitions sit near the top of a syntax tree; below this is data.
_MAX_DEPTH = 24
_MAX_WRAPPERS = 8
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_NAME = re.compile(r"""[\s*&("'@$]*((?:[\w$~-]+(?:\.|::?))*[\w$~]+[?!]?)""")
_WORD = re.compile(r"\w+")


@dataclass(slots=True)
class Definition:
    """A named range of lines, counted from 1: a function, a type, a variable or a section."""

    kind: Kind
    name: str
    line: int
    start: int
    end: int
    owner: str = ""  # Enclosing names that are spelled out, as in `Foo::bar`.
    children: list["Definition"] = field(default_factory=list)


def find_definitions(text: str, language: Language) -> list[Definition]:
    return _Walk(text.encode(), language).definitions()


@cache
def parser_for(grammar: str) -> tree_sitter.Parser:
    module, function = grammar.split(":")
    pointer = getattr(importlib.import_module(f"tree_sitter_{module}"), function)()
    return tree_sitter.Parser(tree_sitter.Language(pointer))


class _Walk:
    def __init__(self, source: bytes, language: Language, first_line: int = 1) -> None:
        self._source = source
        self._language = language
        self._first_line = first_line

    def definitions(self, depth: int = 0) -> list[Definition]:
        return self._below(parser_for(self._language.grammar).parse(self._source).root_node, depth, 0)

    def _below(self, parent: Node, depth: int, wrappers: int) -> list[Definition]:
        """The outermost definitions under `parent`. `wrappers` counts the nodes since the last one."""
        found: list[Definition] = []
        if depth > _MAX_DEPTH or wrappers > _MAX_WRAPPERS:
            return found
        for node in parent.named_children:
            rule = self._rule(node)
            definition = rule and self._define(node, rule)
            tall = node.end_point[0] > node.start_point[0]
            if definition:
                if definition.kind is not Kind.FUNCTION and tall:
                    definition.children = self._below(node, depth + 1, 0)
                found.append(definition)
            elif node.type == self._language.macro_node:
                if tall:
                    inner = self._source[node.start_byte + 1 : node.end_byte - 1]
                    walk = _Walk(inner, self._language, self._first_line + node.start_point[0])
                    found += walk.definitions(depth + _MAX_WRAPPERS)
            elif node.named_child_count and (tall or wrappers < 3):
                found += self._below(node, depth + 1, wrappers + 1)
        return found

    def _rule(self, node: Node) -> Rule | None:
        key = node.type
        if key == self._language.keyword_node:
            key = self._text(node.children[0])
        return self._language.rules.get(key)

    def _define(self, node: Node, rule: Rule) -> Definition | None:
        named = node.child_by_field_name(rule.name) or next((c for c in node.children if c.type == rule.name), None)
        if named is None or (rule.needs and node.child_by_field_name(rule.needs) is None):
            return None
        if rule.kind is Kind.VARIABLE and named.type.endswith("_pattern"):
            return None
        match = _NAME.match(_TYPE_ARGUMENTS.sub("", self._text(named)))
        if match is None and rule.kind is not Kind.FUNCTION:
            return None
        *owners, name = split_name(match[1]) if match else ["operator"]
        if rule.owner and (receiver := node.child_by_field_name(rule.owner)):
            owners = _WORD.findall(_TYPE_ARGUMENTS.sub("", self._text(receiver)))[-1:]
        kind = Kind.FUNCTION if rule.kind is Kind.VARIABLE and _holds_function(node) else rule.kind
        end_row, end_column = node.end_point
        start, line = node.start_point[0], named.start_point[0]
        if end_column == 0:  # The node ends with its last line's line feed.
            end_row -= 1
        end = max(line, end_row)
        first = self._first_line
        return Definition(kind, name, first + line, first + start, first + end, ".".join(owners))

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : min(node.end_byte, node.start_byte + 200)].decode(errors="ignore")


def _holds_function(variable: Node) -> bool:
    value = variable.named_children[-1]
    if value.type == "expression_list" and value.named_child_count:
        value = value.named_children[0]
    return value.type in LAMBDAS
