"""Components that templates use by a tag, and not by their name: Angular's, and custom elements."""

import posixpath
import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.changes.definitions import definitions_in
from libucksd.graph.links import Link
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol, rows_that_may_hold
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

_TAG = r"""["'](?P<tag>[a-z]\w{0,40}-[\w-]{1,80})["']"""
_DECORATES = lazy_regex(rf"(?:\bselector: *|@customElement\(){_TAG}")
_DEFINES = lazy_regex(rf"customElements\.define\(\s*{_TAG},\s*(?P<name>\w+)")
_SCRIPTS = (".ts", ".js", ".tsx", ".jsx", ".mjs")
_HOLD_MARKUP = (Role.SOURCE, Role.TEMPLATE, Role.TEST, Role.EXAMPLE)


def tags_in(index: Index, path: str) -> dict[Symbol, str]:
    """The components that a file defines, each with its tag."""
    if not path.endswith(_SCRIPTS) or path not in index.live:
        return {}
    text = "\n".join(lines_of(index.files[index.live[path]].parsed.text))
    types = {own.name: own for own in definitions_in(index, path).values() if own.kind is Kind.TYPE}
    found = {types[own["name"]]: own["tag"] for own in _DEFINES.finditer(text) if own["name"] in types}
    # What is between two classes decorates the second.
    before, *rest = re.split(r"\bclass (\w+)", text)
    for name, after in zip(rest[::2], rest[1::2], strict=True):
        decorators = re.split(r"(?=@(?:Component|Directive|customElement)\()", before)[1:]
        if name in types and decorators and (match := _DECORATES.search(decorators[-1])):
            found[types[name]] = match["tag"]
        before = after
    return found


def tags_behind(index: Index, path: str) -> dict[Symbol, str]:
    """As `tags_in`, but a template stands for the component beside it."""
    stem, suffix = posixpath.splitext(path)
    if suffix != ".html":
        return tags_in(index, path)
    return tags_in(index, f"{stem}.ts") or tags_in(index, f"{stem}.component.ts")


def tag_uses(index: Index, symbol: Symbol) -> list[Link]:
    """They are sure unless another component has the same tag."""
    tag = tags_in(index, index.file(symbol.row).path).get(symbol) if symbol.kind is Kind.TYPE else None
    if not tag:
        return []
    rows = rows_that_may_hold(index, tag).tolist()
    owners = sum(tag in tags_in(index, path).values() for path in {index.file(row).path for row in rows})
    return list(_lines_with_tag(index, rows, tag, is_sure=owners <= 1))


def _lines_with_tag(index: Index, rows: list[int], tag: str, *, is_sure: bool) -> Iterator[Link]:
    opening = re.compile(rf"<{re.escape(tag)}(?![\w-])")
    for row in rows:
        _, chunk, lines = index.excerpt(row)
        for number in range(chunk.start, chunk.end + 1):
            if index.role_of[row] in _HOLD_MARKUP and opening.search(lines[number - 1]):
                yield Link(index.file(row), number, Use.CALL, is_sure, is_parsed=False)
