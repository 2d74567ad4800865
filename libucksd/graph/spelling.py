"""Finds a name where no syntax tree can say what it is: in templates, in strings, and on lines that did not parse."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np

from libucksd.graph.links import Link
from libucksd.graph.source import Source
from libucksd.graph.texts import whole_text
from libucksd.index.index import File, Index
from libucksd.index.symbols import rows_that_may_hold
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.references.table import Use
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.languages import BY_NAME, DOCS, NOTEBOOK, Rule
from libucksd.source.terms import split

_NOT_USERS = (Role.DOCS, Role.DATA)


def files_that_spell(index: Index, name: str) -> list[File]:
    numbers = np.unique(index.file_of[rows_that_may_hold(index, name)]).tolist()
    return sorted((file for number in numbers if spells(file := index.files[number], name)), key=lambda file: file.path)


def spells(file: File, name: str) -> bool:
    text = whole_text(file)
    return any(own in text for own in _spellings(name))


@lru_cache(maxsize=64)
def _spellings(name: str) -> list[bytes]:
    return [own.encode(errors="replace") for own in {name.removesuffix("="), _as_a_tag(name)}]


def in_plain_text(index: Index, file: File, name: str) -> Iterator[Link]:
    """In a file with no grammar. A plain word there must stand as code does."""
    return iter(()) if _is_prose(index, file) else _links_at(name, file, _as_code(name), lambda _line: True)


def in_other_language(index: Index, file: File, name: str) -> Iterator[Link]:
    """As a class or a table is named. A plain word must follow a dot or SQL's keyword, or come before a quote."""
    word = _as_a_word(name)
    if "-" not in name and not looks_like_code(name):
        word = rf"""(?:(?<=[.#])|(?<=FROM |JOIN |INTO )|(?<=UPDATE )){word}|{word}(?=[^"'`<>=;\n]{{0,200}}["'`])"""
    return iter(()) if _is_prose(index, file) else _links_at(name, file, word, lambda _line: True)


def beside_references(source: Source, name: str) -> Iterator[Link]:
    """In a file with a grammar: on the lines that were not read, and in strings that hold nothing else."""
    table, file = source.table, source.file
    if table.unread or not table.is_read:
        pattern = _as_a_word(name) if Rule.NAMED_IN_TEXT in source.rules else _as_code(name)
        yield from _links_at(name, file, pattern, lambda line: line in table.unread or not table.is_read)
    if source.language is not NOTEBOOK and looks_like_code(name) and _is_before_a_quote(name, file):
        word = re.escape(name)
        yield from _links_at(name, file, rf"""{word}(?<=["'`.:@#]{word})(?=["'`])""", lambda _line: True)


def _is_before_a_quote(name: str, file: File) -> bool:
    text, word = whole_text(file), name.encode(errors="replace")
    return word + b'"' in text or word + b"'" in text or word + b"`" in text


def bases_unread(source: Source, name: str) -> Iterator[Link]:
    """On the lines that were not read, where the name stands as a base would."""
    table = source.table
    if table.unread or not table.is_read:
        pattern = (
            rf"\b(?:class|struct|interface|extends|implements|impl|extension)\b[^\n]{{0,200}}?[\s(,:]{_as_a_word(name)}"
        )
        matches = re.finditer(pattern, whole_text(source.file).decode())
        for link in _links(source.file, matches, lambda line: line in table.unread or not table.is_read):
            if not any(own.binding.line == link.line for own in source.all_named(name)):
                yield link._replace(use=Use.INHERIT)


def _is_prose(index: Index, file: File) -> bool:
    return BY_NAME[file.language] in DOCS or index.roles[index.live[file.path]] in _NOT_USERS


def _as_a_word(name: str) -> str:
    return rf"(?<![\w$-]){re.escape(name)}(?![\w-])"


@lru_cache(maxsize=64)
def _as_code(name: str) -> str:
    word = re.escape(name)
    tag = f"|(?<=<){re.escape(_as_a_tag(name))}(?![\\w-])" if name[:1].isupper() else ""
    tag += rf"|(?<![\w-]){word}(?![\w-])(?=(?:(?!<%).){{0,200}}%>)"  # Between a template's `<%` and `%>`.
    if looks_like_code(name):
        return rf"(?<!\w){word}(?!\w){tag}"
    after_a_mark = r"""(?:(?<=[.|<$@:{])|(?<=[{|=] )|(?<==["']))"""
    return rf"{after_a_mark}{word}(?![\w-])|(?<![\w-]){word}(?=[(.]\S)|(?<=[\"']){word}(?=[\"']){tag}"


@lru_cache(maxsize=64)
def _as_a_tag(name: str) -> str:
    return "-".join(split(name)) if name[:1].isupper() and looks_like_code(name) else name


def _links_at(name: str, file: File, pattern: str, is_wanted: Callable[[int], bool]) -> Iterator[Link]:
    """For a pattern that matches the name or its tag. Trying it only where they stand is many times faster."""
    text, compiled = whole_text(file).decode(), re.compile(pattern)
    starts = sorted(start for word in {name, _as_a_tag(name)} for start in _starts(word, text))
    return _links(file, filter(None, (compiled.match(text, start) for start in starts)), is_wanted)


def _starts(word: str, text: str) -> Iterator[int]:
    start = text.find(word)
    while start >= 0:
        yield start
        start = text.find(word, start + 1)


def _links(file: File, matches: Iterable[re.Match[str]], is_wanted: Callable[[int], bool]) -> Iterator[Link]:
    line, counted = 1, 0
    for match in matches:
        text, start = match.string, match.start()
        line, counted = line + text.count("\n", counted, start), start
        before = text[max(text.rfind("\n", max(start - 200, 0), start) + 1, start - 200, 0) : start]
        if is_wanted(line) and (before.lstrip().startswith("#define") or not is_comment(before + match[0])):
            yield Link(file, line, Use.CALL if text.startswith("(", match.end()) else Use.MENTION, False, False)
