"""From a file's text to its table. Runs in a worker."""

import gc
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import msgspec
from tree_sitter import Node

from libucksd.source.references.bindings import Bindings, mark_of, openings_of
from libucksd.source.references.expressions import Expressions
from libucksd.source.references.marks import Marks, marks_of
from libucksd.source.references.scopes import END, Opening, Scopes
from libucksd.source.references.table import Enclosure, Form, Scope, Table, Use
from libucksd.source.syntax.definitions import name_parts_of
from libucksd.source.syntax.grammars import Part
from libucksd.source.syntax.languages import BY_NAME, Language
from libucksd.source.syntax.matching import match_file
from libucksd.source.syntax.recovery import rows_of

_REFERENCES = ("member", "call", "new", "cast", "path")


def tabulate_batch(files: Sequence[tuple[bytes, str]]) -> list[bytes]:
    """The compressed table of each (compressed text, language name)."""
    gc.disable()  # A table is made of many small objects and no cycles, and looking for some takes half the time.
    try:
        tables = (tabulate(zlib.decompress(text).decode(), BY_NAME[language]) for text, language in files)
        return [zlib.compress(msgspec.msgpack.encode(table), 1) for table in tables]
    finally:
        gc.enable()


def tabulate(text: str, language: Language) -> Table:
    matched = match_file(text, language, Part.EVERYTHING)
    marks = marks_of(matched.matches)
    packages = [facts for facts in marks.named.values() if "namespace" in facts]
    scopes = Scopes([*_package_openings(packages), *openings_of(marks)])
    bindings = Bindings(marks, scopes, language)
    expressions = bindings.expressions
    _add_references(marks, expressions)
    rows = bindings.finish()
    _mark_imports(marks.nodes["importing"], expressions)

    names = {scopes.of_node.get(own["namespace"].id): ".".join(name_parts_of(own["name"])) for own in packages}
    own_scopes = [
        Scope(parent, opening.enclosure, bindings.of_scope.get(number, 0), expressions.name(names.get(number, "")))
        for number, (parent, opening) in enumerate(zip(scopes.parents, scopes.openings, strict=True))
    ]
    unread = matched.unread_rows.union(*map(rows_of, marks.nodes["unread"]))
    lines = frozenset(row + 1 for row in unread)
    return Table("\n".join(expressions.names), _packed(expressions.rows), _packed(rows), _packed(own_scopes), lines)


def _package_openings(packages: Sequence[dict[str, Node]]) -> Iterator[Opening]:
    """One with no body runs to the next such, or to the end of the file."""
    end = END - 1
    for facts in sorted(packages, key=lambda facts: -facts["namespace"].start_byte):
        node = facts["namespace"]
        if "contents" in facts:
            yield Opening.of(node, Enclosure.PACKAGE)
        else:
            yield Opening(node.start_byte, end, Enclosure.PACKAGE, node.id)
            end = end if "nests" in facts else node.start_byte


def _add_references(marks: Marks, expressions: Expressions) -> None:
    declared = {number for number, facts in marks.named.items() if mark_of(facts) not in ("assigned", "narrowed")}
    declared |= {facts["key"].id for facts in marks.named.values() if "key" in facts}
    declared |= {facts["label"].id for facts in marks.unnamed["label"]}
    declared |= {captures["property"][0].id for form, captures in marks.forms.values() if form == "member"}
    names = [captures[form][0] for form, captures in marks.forms.values() if form == "reference"]
    expressions.prefixes = _prefixes(marks.unnamed["group"], names)
    nodes = [node for node in names if node.id not in declared]
    # As in `app.start = function () {}`.
    defined = {number for number, facts in marks.named.items() if mark_of(facts) in ("function", "variable", "export")}
    for form, captures in marks.forms.values():
        if form in _REFERENCES and (form != "member" or captures["property"][0].id not in defined):
            nodes.append(captures[form][0])
    # The inner ones first, so that a long chain of calls needs no deep recursion.
    for node in sorted(nodes, key=lambda node: (node.end_byte, -node.start_byte)):
        expressions.of(node)
    properties = {captures["property"][0].id for form, captures in marks.forms.values() if form == "member"}
    for mark, use, ending in (("label", Use.LABEL, ""), ("mention", Use.MENTION, ""), ("setter", Use.CALL, "=")):
        seen = set[int]() if ending else set(properties)
        for facts in marks.unnamed[mark]:
            node = facts[mark]
            is_a_definition = "of" not in facts and mark_of(marks.named.get(node.id, {})) in ("function", "variable")
            if node.id not in seen and not is_a_definition:
                seen.add(node.id)
                owner = expressions.of(facts["of"]) if "of" in facts else 0
                expressions.located(Form.MEMBER, node, expressions.parts_of(node)[-1] + ending, owner, use)


def _prefixes(groups: Sequence[dict[str, Node]], names: Sequence[Node]) -> dict[int, Node]:
    ordered, prefixes = sorted(names, key=_start) if groups else [], dict[int, Node]()
    for facts in sorted(groups, key=lambda facts: facts["group"].start_byte):
        first, last = (bisect_left(ordered, byte, key=_start) for byte in facts["group"].byte_range)
        prefixes |= {node.id: facts["prefix"] for node in ordered[first:last]}
    return prefixes


def _mark_imports(statements: Sequence[Node], expressions: Expressions) -> None:
    borders = sorted(chain.from_iterable((node.start_byte, node.end_byte) for node in statements))
    for number, row in enumerate(expressions.rows if borders else ()):
        if row.line and row.position < borders[-1] and bisect_left(borders, row.position + 1) % 2:
            expressions.rows[number] = row._replace(use=Use.IMPORT)


def _start(node: Node) -> int:
    return node.start_byte


def _packed(rows: Iterable[Sequence[int]]) -> bytes:
    return array("i", chain.from_iterable(rows)).tobytes()
