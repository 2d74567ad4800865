"""Removes a table from TOML text and keeps every comment. tomlkit would drop those that follow its last key."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

_LEXEME = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\\n])*+"|'[^'\n]*+'|#[^\r\n]*+|[\[\]{}\n]|\Z''', re.DOTALL
)


class _Statement(NamedTuple):
    """A header, a key with its value, or a line with neither."""

    text: str
    comments: list[str]


def without_table(text: str, path: tuple[str, ...]) -> str:
    kept: list[str] = []
    table: tuple[str, ...] = ()
    line_end = "\r\n" if "\r\n" in text else "\n"
    for statement in _statements(text):
        keys = _keys(tomllib.loads(statement.text))
        if statement.text.lstrip().startswith("["):
            table, keys = keys, ()
        elif not keys:
            kept.append(statement.text)
            continue
        if (*table, *keys)[: len(path)] == path:
            kept += [comment + line_end for comment in statement.comments]
        else:
            kept.append(statement.text)
    return "".join(kept)


def _statements(text: str) -> Iterator[_Statement]:
    start, depth, comments = 0, 0, []
    for lexeme in _LEXEME.finditer(text):
        if lexeme[0] in ("[", "{"):
            depth += 1
        elif lexeme[0] in ("]", "}"):
            depth -= 1
        elif lexeme[0].startswith("#"):
            comments.append(lexeme[0])
        elif lexeme[0] in ("\n", "") and not depth:
            yield _Statement(text[start : lexeme.end()], comments)
            start, comments = lexeme.end(), []


def _keys(value: Any) -> tuple[str, ...]:
    """The way down through tables of one key."""
    if not isinstance(value, dict) or len(value) != 1:
        return ()
    ((key, inner),) = value.items()
    return key, *_keys(inner)
