"""Finds the definitions in source code, for any language in the table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from libucksd.base.patterns import lazy_regex
from libucksd.source.chunk import Kind
from libucksd.source.names import split_name
from libucksd.source.syntax.grammars import Part
from libucksd.source.syntax.languages import Language
from libucksd.source.syntax.matching import Captures, Matched, match_file, text_of

_MAX_DEPTH = 24  # Below this is data.
_MAX_NAME_CHARS = 200
_TYPE_ARGUMENTS = lazy_regex(r"<[^<>]*>|\[[^\[\]]*\]")
_OPERATOR = lazy_regex(r"(?<=\boperator)[-=].*")
_NAME = lazy_regex(r"""[\s*&("'`@$#:\\.]*((?:[\w$~-]+(?:\.|::?|\\))*[\w$~-]+(?:[?!]|=$)?)""")
KINDS = {
    "function": Kind.FUNCTION,
    "type": Kind.TYPE,
    "interface": Kind.TYPE,
    "module": Kind.TYPE,
    "extension": Kind.TYPE,
    "variable": Kind.VARIABLE,
    "field": Kind.VARIABLE,
}
_MARKS = (*KINDS, "namespace", "ignore", "import")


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


class Declared(NamedTuple):
    """What a pattern above the divider matched."""

    mark: str  # The capture that says what it is.
    node: Node
    name: Node
    owner: Node | None
    last: Node  # The one that it ends with.
    is_global: bool = False


def declarations_in(matched: Matched) -> Iterator[Declared]:
    seen = set[tuple[int, int]]()
    for captures in matched.matches:
        if "name" in captures and (mark := _mark_of(captures)):
            name = captures["name"][0]
            if name.byte_range not in seen and mark in KINDS and not name.is_missing:
                owner = captures["owner"][0] if "owner" in captures else None
                last = captures.get("end", captures[mark])[0]
                yield Declared(mark, captures[mark][0], name, owner, last, "global" in captures)
            seen.add(name.byte_range)


def _mark_of(captures: Captures) -> str:
    return next(filter(captures.__contains__, _MARKS), "")


def name_parts_of(node: Node) -> list[str]:
    """A name's owners and then itself, without sigils, quotes and type arguments."""
    text = text_of(node)
    if text.isidentifier():
        return [text]
    text, count = _OPERATOR.sub("", text[:_MAX_NAME_CHARS]), 1
    while count:
        text, count = _TYPE_ARGUMENTS.subn("", text)
    match = _NAME.match(text)
    return split_name(match[1]) if match else ["operator"]


class _Open(NamedTuple):
    """Something that the next definition may be inside."""

    end_byte: int
    children: list[Definition]  # Where a definition inside it goes.
    type: Definition | None  # The innermost.
    functions: int  # Around it, since that type. One without a name counts 1, and one with a name 2.


def find_definitions(text: str, language: Language) -> list[Definition]:
    matched = match_file(text, language, Part.DEFINITIONS)
    found: list[tuple[Node, Declared | None]] = [
        (declared.node, declared) for declared in declarations_in(matched) if declared.mark in KINDS
    ]
    found += [(captures["closure"][0], None) for captures in matched.matches if "closure" in captures]
    # A block of locals counts as two closures.
    found += [(captures["locals"][0], None) for captures in matched.matches if "locals" in captures] * 2
    found.sort(key=lambda pair: (pair[0].start_byte, -pair[0].end_byte))
    top: list[Definition] = []
    around, last_node = [_Open(1 << 62, top, None, 0)], None
    fields: list[tuple[Definition, _Open]] = []
    for node, declared in found:
        start, end = node.start_byte, (declared.last if declared else node).end_byte
        # In `a = b = 1` and `int a, b`, one name does not hold the other, and the first holds what is inside.
        first = around.pop() if declared and node == last_node and around[-1].end_byte == end else None
        while around[-1].end_byte <= start:
            around.pop()
        last_node = None
        outer = around[-1]
        if declared is None:
            around.append(outer._replace(end_byte=end, functions=outer.functions + 1))
            continue
        if declared.is_global:
            outer = around[0]
        # What one function without a name holds is often all of a script, and is not local.
        if (declared.mark == "variable" and outer.functions > 1) or len(around) > _MAX_DEPTH:
            continue
        definition = _definition(declared, matched.hidden_rows)
        if declared.mark == "field":
            fields.append((definition, outer))
            continue
        outer.children.append(definition)
        if declared.is_global:
            continue
        if first:
            around.append(first)
        elif definition.kind is Kind.TYPE:
            around.append(_Open(end, definition.children, definition, 0))
        else:
            functions = outer.functions + (2 if definition.kind is Kind.FUNCTION else 0)
            around.append(_Open(end, definition.children, outer.type, functions))
        last_node = node
    _add_fields(fields)
    return top


def _add_fields(fields: list[tuple[Definition, _Open]]) -> None:
    """A field that is set in several places is defined where it is declared, or else first set."""
    names: dict[int, set[str]] = {}
    for definition, outer in fields:
        siblings = outer.type.children if outer.type else outer.children
        if id(siblings) not in names:
            names[id(siblings)] = {sibling.name for sibling in siblings}
        if definition.name not in names[id(siblings)]:
            names[id(siblings)].add(definition.name)
            siblings.append(definition)


def _definition(declared: Declared, hidden_rows: frozenset[int]) -> Definition:
    *owners, name = name_parts_of(declared.name)
    if declared.owner:
        owners = name_parts_of(declared.owner) + owners
    kind, row = KINDS[declared.mark], declared.name.start_point[0]
    text = declared.last.text or b""
    # A body that ends by its indentation runs on over blank lines to the next definition.
    last = declared.last.end_point[0] - text.count(b"\n", len(text.rstrip()))
    if row in hidden_rows and kind is not Kind.TYPE:  # A fault makes it run on too.
        last = next((own - 1 for own in range(row, last + 1) if own not in hidden_rows), last)
    first = min(declared.node.start_point[0], row)
    return Definition(kind, name, row + 1, first + 1, max(row, last) + 1, ".".join(owners))
