"""Reads from the syntax tree how a name is used, for any language in the table. Runs in a worker."""

import re
import zlib
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from libucksd.source.syntax.definitions import parser_for
from libucksd.source.syntax.languages import BY_NAME

ANY_NAME = r"[A-Za-z_]\w*"
_IS_NAME = re.compile(r"\w*identifier|constant|name|word|alias|preproc_arg|shorthand_\w+")
_CALL = re.compile(r"\w*(?:call|invocation|creation)\w*|new_expression|command_name|decorator|jsx_\w+_element")
_NOT_CALLED = ("receiver", "object", "scope", "arguments", "argument")
_BASES = re.compile(r"\w*(?:herit|super_?(?:cl|int)|base_(?:li|cl)|extends|implements|interface_cl|delegation_spec)\w*")
_BASE_FIELDS = {"class_definition": ("superclasses",), "impl_item": ("trait",), "trait_item": ("bounds",)}
_IMPORT = re.compile(r"\w*import\w*|\w*use_(?:declaration|clause)|using_directive")
# Languages in which these are ordinary calls.
_MIXES_IN = re.compile(rb"\s+(?:include|extend|prepend|use|@behaviour)\s+[\w:.\\, ]*$|\s*defimpl\s+[\w.]*$")
_REQUIRES = re.compile(rb"\s*(?:alias|import|require)\s|.*=\s*require\b")
_QUALIFIER = re.compile(rb"(?:\b(\w++)|[)\]])\s*+(?:[?!&]?\.|->|::|(?<=\w):)\s*$")
_OPENS_CALL = re.compile(rb"(?:(?:::)?<[\w\s,.:<>]*>|!)?\(")


class Use(IntEnum):
    CALL = 0
    INHERIT = 1
    MENTION = 2
    IMPORT = 3


class Reference(NamedTuple):
    line: int
    name: str
    use: Use
    qualifier: str  # What stands before the dot: a name, "?" for an expression, or "".


class NameLookup(NamedTuple):
    text: bytes  # As in `Parsed`.
    language: str
    names: str  # A pattern.
    lines: range = range(1, 1 << 31)


def find_references(lookups: list[NameLookup]) -> list[list[Reference]]:
    return [list(_references(lookup)) for lookup in lookups]


def _references(lookup: NameLookup) -> Iterator[Reference]:
    source, language = zlib.decompress(lookup.text), BY_NAME[lookup.language]
    root = parser_for(language.grammar).parse(source).root_node if language.grammar else None
    line, counted = 1, 0
    for match in re.finditer(rf"\b(?:{lookup.names})(?!\w)".encode(), source):
        start, end = match.span()
        line, counted = line + source.count(b"\n", counted, start), start
        if line not in lookup.lines:
            continue
        node = root and root.descendant_for_byte_range(start, end)
        if node and not _IS_NAME.fullmatch(node.type):  # A comment, a string or a keyword.
            continue
        line_start = source.rfind(b"\n", 0, start) + 1
        before = source[max(line_start, start - 100) : start]
        use = _use_of(node) if node else Use.MENTION
        if _MIXES_IN.match(before) and lookup.language in ("ruby", "elixir", "php"):
            use = Use.INHERIT
        elif _requires(source[line_start : source.find(b"\n", start) + 1 or None]):
            use = Use.IMPORT
        elif use is Use.MENTION and _OPENS_CALL.match(source, end):
            use = Use.CALL
        qualifier = _QUALIFIER.search(before)
        yield Reference(line, match[0].decode(), use, (qualifier[1] or b"?").decode() if qualifier else "")


@lru_cache(maxsize=1)
def _requires(line: bytes) -> bool:
    """Asked for each name on the line."""
    return bool(_REQUIRES.match(line))


def _use_of(name: Node) -> Use:
    use, node = Use.MENTION, name
    for _ in range(5):
        if (parent := node.parent) is None or "argument" in node.type.removesuffix("argument_list"):
            break
        if _BASES.fullmatch(parent.type) or _has_field(parent, node, _BASE_FIELDS.get(parent.type, ())):
            return Use.INHERIT
        if _IMPORT.fullmatch(parent.type):
            return Use.IMPORT
        if "argument" in node.type or "body" in node.type or "block" in node.type:
            break
        if (
            _CALL.fullmatch(parent.type)
            and node.end_byte == name.end_byte
            and not _has_field(parent, node, _NOT_CALLED)
        ):
            use = Use.CALL
        node = parent
    return use


def _has_field(parent: Node, child: Node, fields: tuple[str, ...]) -> bool:
    return any(child in parent.children_by_field_name(field) for field in fields)
