"""Runs a language's queries over a file. `docs/languages.md` says what each capture means."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.blanking import without_nulls
from libucksd.source.syntax.grammars import Part, parser_for, query_for
from libucksd.source.syntax.languages import NOTEBOOK, Language, Rule
from libucksd.source.syntax.recovery import Reading, errors_in, readings_of, rows_of

Captures = Mapping[str, Sequence[Node]]
# A query takes longer at each node the deeper that lies. Below these depths, names are matched only by spelling.
_MAX_DEPTH = {Part.DEFINITIONS: 100, Part.EVERYTHING: 500}
_PATTERN_DEPTH = 5
_WORD = lazy_regex(rb"\w+")

_IN_A_DECLARATOR = ("declarator", "identifier", "_name")


class Matched(NamedTuple):
    matches: Sequence[Captures]  # In the order of their patterns, since an earlier pattern overrules a later.
    hidden_rows: frozenset[int]  # Those that the main tree lacks.
    unread_rows: frozenset[int]  # Those whose names the matches may miss. Both are counted from 0.


def match_file(text: str, language: Language, part: Part) -> Matched:
    written = text.encode() + b"\n"  # Some grammars need the last line ended too.
    source = language.prepare(written) if language.prepare else written
    if language.expand and part is Part.EVERYTHING:
        source = language.expand(source)
    found: list[tuple[int, Captures]] = []
    hidden, unread = set[int](), set[int]()
    if source.strip():
        query = query_for(language.grammar, language.queries or language.name, part)
        main, *others = _readings(source, language, part)
        found += _matches(query, main.root, part)
        found.sort(key=_pattern)
        for other in others:
            found += sorted(_within(other, _matches(query, other.root, part)), key=_pattern)
            hidden |= other.rows or set()
        unread = {row for error in errors_in(main.root) for row in rows_of(error)} | hidden
        if part is Part.EVERYTHING:
            unread.update(row for node in _too_deep(main.root) for row in rows_of(node))
    if part is Part.EVERYTHING and source != written and language is not NOTEBOOK:
        pairs = zip(source.split(b"\n"), written.split(b"\n"), strict=True)
        unread.update(row for row, (seen, line) in enumerate(pairs) if seen != line and _hides_a_word(seen, line))
    return Matched([captures for _, captures in found], frozenset(hidden), frozenset(unread))


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _readings(source: bytes, language: Language, part: Part) -> list[Reading]:
    parser = parser_for(language.grammar)
    if language.outline and part is Part.DEFINITIONS:
        root = parser.parse(language.outline(without_nulls(source))).root_node
        if not root.has_error:
            return [Reading(root)]
    return readings_of(source, parser, has_preprocessor=Rule.PREPROCESSOR in language.rules)


def _matches(query: Query, root: Node, part: Part) -> list[tuple[int, Captures]]:
    found: list[tuple[int, Captures]] = []
    cursor = QueryCursor(query)
    cursor.set_max_start_depth(_MAX_DEPTH[part])
    for pattern, captures in cursor.matches(root):
        if "declarator" not in captures:
            found.append((pattern, captures))
        elif name := _name_in(captures["declarator"][0]):
            found.append((pattern, {**captures, "name": [name]}))
    return found


def _name_in(node: Node | None) -> Node | None:
    """No query can follow pointers, arrays and brackets to any depth."""
    while node and node.type.endswith("declarator"):
        inner = (child for child in node.named_children if child.type.endswith(_IN_A_DECLARATOR))
        node = node.child_by_field_name("declarator") or next(inner, None)
    return node


def _too_deep(root: Node) -> Iterator[Node]:
    waiting = [(root, _MAX_DEPTH[Part.EVERYTHING] - _PATTERN_DEPTH)]
    while waiting:
        node, room = waiting.pop()
        if room:
            waiting += [(child, room - 1) for child in node.children if child.descendant_count >= room]
        else:
            yield node


def _hides_a_word(seen: bytes, written: bytes) -> bool:
    return len(_WORD.findall(seen)) < len(_WORD.findall(written))


def _pattern(match: tuple[int, Captures]) -> int:
    return match[0]


def _within(reading: Reading, matches: Sequence[tuple[int, Captures]]) -> Iterator[tuple[int, Captures]]:
    for pattern, captures in matches:
        nodes = captures.get("name") or next(iter(captures.values()), ())
        if nodes and nodes[0].start_point[0] in (reading.rows or ()):
            yield pattern, captures
