"""Rust's grammar leaves a macro's arguments unparsed. Most are ordinary code, once the macro's marks are hidden.

The macro keeps an empty pair of brackets, so that it is still called: `check!(a, b)` is read as `check!()(a, b)`.
"""

from collections.abc import Callable, Iterator
from functools import cache

from tree_sitter import Node, Query, QueryCursor

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.blanking import blank
from libucksd.source.syntax.grammars import parser_for

_GRAMMAR = "rust:language"
_MAX_NESTING = 4  # Each level costs one more parse of the file.
_MACRO = lazy_regex(rb"\w!\s*[({\[]\s*[^\s)}\]]")
_ITEM = lazy_regex(rb"\b(?:fn|struct|enum|union|trait|impl|mod|use|type|const|static|macro_rules)\b")
_FLAGS = lazy_regex(rb"\bstruct +(\w+) *: *\w+ *\{")
_FLAG = lazy_regex(rb"\b(const +\w+) *=")
_BRANCH = lazy_regex(rb"\s*(?:if\b|\w+ *: *\{)")
_HOLDS_ITEMS = ("source_file", "declaration_list")

Opener = Callable[[Node, Node], bytes | None]


def open_item_macros(source: bytes) -> bytes:
    return _opened(source, _items_in, _as_items)


def open_expression_macros(source: bytes) -> bytes:
    return _opened(source, _macros_in, _as_arguments)


def _opened(source: bytes, find: Callable[[Node], Iterator[Node]], opener: Opener) -> bytes:
    wanted = None  # Only what the last round opened can hold a macro that was not tried yet.
    for _ in range(_MAX_NESTING):
        if not _MACRO.search(source if wanted is None else wanted):
            break
        pieces, end = list[bytes](), 0
        for macro in find(parser_for(_GRAMMAR).parse(source).root_node):
            tokens = macro.children[-1]
            is_whole = tokens.type == "token_tree" and tokens.child_count > 2 and not tokens.has_error
            if is_whole and tokens.start_byte >= end and (code := opener(macro, tokens)):
                pieces += [source[end : tokens.start_byte], code]
                end = tokens.end_byte
        source, wanted = b"".join([*pieces, source[end:]]), b"".join(pieces[1::2])
    return source


def _items_in(root: Node) -> Iterator[Node]:
    """The macros that stand where an item may, outside any function."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.type == "macro_invocation":
            yield node
        elif node.type in (*_HOLDS_ITEMS, "mod_item", "impl_item", "trait_item", "foreign_mod_item", "ERROR"):
            waiting += reversed(node.named_children)
        elif node.type == "expression_statement":
            waiting += node.named_children[:1]


def _macros_in(root: Node) -> Iterator[Node]:
    captures = QueryCursor(_macro_query()).captures(root)
    others = {node.id for node in captures.get("other", ())}
    macros = sorted(captures.get("macro", ()), key=lambda node: node.start_byte)
    return (node for node in macros if node.id not in others)


@cache
def _macro_query() -> Query:
    language = parser_for(_GRAMMAR).language
    assert language
    # A call cannot stand for an item, a pattern or a type.
    lists = "declaration_list match_pattern or_pattern tuple_pattern tuple_struct_pattern type_arguments"
    fields = (
        "let_declaration pattern:, let_declaration type:, let_condition pattern:, parameter type:, type_item type:, "
        "field_declaration type:, function_item return_type:, impl_item type:, const_item type:, reference_type type:"
    )
    others = [f"({place} (macro_invocation) @other)" for place in (*lists.split(), *fields.split(", "))]
    return Query(language, " ".join(["(macro_invocation) @macro", *others]))


def _as_items(_macro: Node, tokens: Node) -> bytes | None:
    body = _inside(tokens)
    if not _ITEM.search(body):
        return None
    # The semicolon ends the macro's call, and the one after the body an item that was written without.
    readings = (own for own in (body, _as_flags(body), _branches(tokens)) if _ITEM.search(own))
    items = next((own for own in readings if _parses(b"mod m {" + own + b";}")), None)
    if items is None and b"\n" in body and _keeps_its_errors(body):
        items = body
    return items and b"();" + items + b";"


def _keeps_its_errors(body: bytes) -> bool:
    """Items in a macro's own dialect are worth reading, unless they would derail the code after them."""
    first, *others = parser_for(_GRAMMAR).parse(b"mod m {" + body + b";} mod n {}").root_node.children
    return first.type == "mod_item" and [own.text for own in others] == [b"mod n {}"]


def _as_flags(body: bytes) -> bytes:
    """As in `bitflags! { struct Mode: u8 { const READ = 1; } }`."""
    return _FLAG.sub(rb"\1: Self =", _FLAGS.sub(rb"struct \1; impl \1 {", body)) if _FLAGS.search(body) else b""


def _branches(tokens: Node) -> bytes:
    """As in `cfg_if! { if #[cfg(unix)] { items } else { items } }`."""
    text, start = tokens.text or b"", tokens.start_byte
    if not _BRANCH.match(text, 1):
        return b""
    kept = bytearray(blank(text))
    for child in tokens.named_children:
        first, last = child.start_byte - start + 1, child.end_byte - start - 1
        if child.type == "token_tree" and text[first - 1 : first] == b"{":
            kept[first:last] = text[first:last]
    return bytes(kept)


def _as_arguments(macro: Node, tokens: Node) -> bytes | None:
    body = _inside(tokens)
    readings = [b"([%b])", b"(%b)"] if tokens.children[0].type == "[" else [b"(%b)"]
    # A macro in braces may be a whole statement with no semicolon, which a block may be too.
    if tokens.children[0].type == "{":
        is_a_statement = macro.parent and macro.parent.type in ("block", "source_file", "expression_statement")
        readings = [b";{%b}", b";{(%b)}"] if is_a_statement else [b"({%b})", b"(%b)"]
    calls = (reading % body for reading in readings)
    return next((b"()" + call for call in calls if _parses(b"fn f() { f" + call + b" }")), None)


def _inside(tokens: Node) -> bytes:
    return (tokens.text or b"")[1:-1]


def _parses(code: bytes) -> bool:
    return not parser_for(_GRAMMAR).parse(code).root_node.has_error
