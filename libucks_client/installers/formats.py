"""Edits one entry of someone else's file, and leaves every other byte as it is."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import tomlkit
import tree_sitter
import tree_sitter_javascript
from tree_sitter import Node

from libucks_client.installers.toml_text import without_table

NAME = "libucks"


class Format(ABC):
    """Text that cannot be read is a `ValueError`."""

    @abstractmethod
    def read(self, text: str) -> tuple[Any, Any]:
        """Our entry or None, and everything else."""

    @abstractmethod
    def put(self, text: str, entry: Any) -> str: ...

    @abstractmethod
    def drop(self, text: str) -> str: ...


def _apart(document: Any, table: str) -> tuple[Any, Any]:
    if not isinstance(document, dict) or not isinstance(servers := document.pop(table, {}), dict):
        raise ValueError(f"it should be an object, and so should its {table}")
    return servers.pop(NAME, None), (document, servers)


@dataclass
class Toml(Format):
    table: str

    def read(self, text: str) -> tuple[Any, Any]:
        return _apart(tomlkit.parse(text).unwrap(), self.table)

    def put(self, text: str, entry: Any) -> str:
        document = tomlkit.parse(text)
        servers = document.setdefault(self.table, tomlkit.table(is_super_table=True))
        if NAME not in servers:
            item = tomlkit.inline_table() if isinstance(servers, tomlkit.items.InlineTable) else tomlkit.table()
            item.update(entry)
            servers[NAME] = item
        _update(servers[NAME], entry)
        return document.as_string()

    def drop(self, text: str) -> str:
        document: Any = tomlkit.parse(text)
        if not isinstance(document[self.table], tomlkit.items.InlineTable):
            return without_table(text, (self.table, NAME))
        del document[self.table][NAME]
        return str(document.as_string())


def _update(table: Any, entry: dict[str, Any]) -> None:
    """Only what differs, so that the comments around the rest stay."""
    for key, value in entry.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = value


@dataclass
class Json(Format):
    """With comments and trailing commas, as editors allow. JavaScript's grammar finds those."""

    table: str

    def read(self, text: str) -> tuple[Any, Any]:
        source, root = _parse(text)
        plain = bytearray(source)
        for node in _extras(root):
            plain[node.start_byte : node.end_byte] = re.sub(rb"[^\n]", b" ", node.text or b"")
        return _apart(json.loads(plain[2:-2]) if plain[2:-2].strip() else {}, self.table)

    def put(self, text: str, entry: Any) -> str:
        source, root = _parse(text)
        if not (top := _top(root)):
            return self.put(text + ("\n{}\n" if text.strip() else "{}\n"), entry)
        step = next(iter(re.findall(r'\n([ \t]+)"', text)), "  ")

        def laid_out(value: Any, depth: int) -> str:
            return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + step * depth)

        servers = _value(_member(top, self.table))
        if old := servers and _value(_member(servers, NAME)):
            start, end, new = old.start_byte, old.end_byte, laid_out(entry, 2)
            new = "{" + "".join(f"\n{step * 3}{comment}" for comment in _comments(old)) + new[1:]
        else:
            into, key, value, depth = (servers, NAME, entry, 2) if servers else (top, self.table, {NAME: entry}, 1)
            after = "," if _pairs(into) else "" if b"\n" in (into.text or b"") else "\n" + step * (depth - 1)
            start = end = into.start_byte + 1
            new = f'\n{step * depth}"{key}": {laid_out(value, depth)}{after}'
        return (source[2:start] + new.encode() + source[end:-2]).decode()

    def drop(self, text: str) -> str:
        source, root = _parse(text)
        servers = _value(_member(_top(root), self.table))
        if not servers or not (pair := _member(servers, NAME)):
            return text
        commas = [child.start_byte for child in servers.children if child.type == ","]
        comma = next((at for at in commas if at > pair.start_byte), commas[-1] if commas else None)
        cut = {*range(len(source[: pair.start_byte].rstrip()), pair.end_byte), comma}
        if re.search(rb"//[^\n]*\s*$", source[: pair.start_byte][-500:]):  # A comment needs its line's end.
            cut -= {source.rindex(b"\n", 0, pair.start_byte)}
        kept = "".join(f"\n{comment}\n" for comment in _comments(pair)).encode()
        pieces = (
            kept if at == pair.start_byte else b"" if at in cut else source[at : at + 1] for at in range(len(source))
        )
        return b"".join(pieces)[2:-2].decode()


class Markdown(Format):
    _BLOCK = re.compile(r"<!-- >>> libucks -->\r?\n(.*?)\r?\n<!-- <<< libucks -->(?:\r?\n)?", re.DOTALL)

    def read(self, text: str) -> tuple[Any, Any]:
        found = self._BLOCK.search(text)
        return found and found[1].replace("\r\n", "\n"), self.drop(text).split()

    def put(self, text: str, entry: Any) -> str:
        block = f"<!-- >>> libucks -->\n{entry}\n<!-- <<< libucks -->\n"
        if self._BLOCK.search(text):
            return self._BLOCK.sub(lambda _: block, text)
        if not text:
            return block
        return text + ("\n" if text.endswith("\n") else "\n\n") + block

    def drop(self, text: str) -> str:
        return self._BLOCK.sub("", text)


def _parse(text: str) -> tuple[bytes, Node]:
    source = f"x={text}\n;".encode()
    return source, tree_sitter.Parser(tree_sitter.Language(tree_sitter_javascript.language())).parse(source).root_node


def _extras(root: Node) -> Iterator[Node]:
    nodes = [root]
    while nodes:
        children = nodes.pop().children
        code = [child for child in children if child.type != "comment"]
        yield from (child for child in children if child.type == "comment")
        if len(code) > 3 and code[-2].type == "," and code[-1].type in ("}", "]"):
            yield code[-2]
        nodes += [child for child in code if child.type != "string" and child.child_count]


def _comments(node: Node) -> list[str]:
    """The user's, inside our entry."""
    found = sorted((extra for extra in _extras(node) if extra.type == "comment"), key=lambda extra: extra.start_byte)
    return [(comment.text or b"").decode().rstrip() for comment in found]


def _top(root: Node) -> Node | None:
    value = root.children[0].children[0].child_by_field_name("right") if root.children[0].children else None
    return value if value and value.type == "object" else None


def _pairs(node: Node | None) -> list[Node]:
    return [child for child in node.children if child.type == "pair"] if node else []


def _member(node: Node | None, key: str) -> Node | None:
    """Of two with one key, the last counts."""
    return next((pair for pair in reversed(_pairs(node)) if json.loads(pair.children[0].text or b"") == key), None)


def _value(pair: Node | None) -> Node | None:
    return pair and pair.child_by_field_name("value")
