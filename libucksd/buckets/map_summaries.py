"""The sentence with which a file or a definition describes itself, whole even if it runs over several lines."""

import posixpath
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import Index
from libucksd.source.chunk import Kind
from libucksd.source.excerpt import Excerpt
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import documentation_in

_MOST_LINES, _MOST_CHARS = 40, 180
_OPENING_CHUNKS = 3  # A README's logo and badges may fill the first.
_DOCSTRING = lazy_regex(r"""\s*[ru]?("{3}|'{3})""")
_FOR_TOOLS = lazy_regex(r"(?i)copyright|licen[sc]e|spdx|coding[:=]|noqa|lint\b|mypy|ruff|frozen_string|todo|^go:")
_HEADING = lazy_regex(r"[=~^-]{3,}$|<h\d")  # Its underline, or its tag.
_INTRODUCES = lazy_regex(r"(?i)about|overview|intro|what")
_LINK = lazy_regex(r"\[([^\[\]]*)\](?:\([^()]*\)|\[[^\[\]]*\])")
_MARKUP = lazy_regex(r"\*\*|`|</?(?:p|i|b|a|em|strong|br|img|div)\b[^<>]*>")
_DESCRIPTION = lazy_regex(r'\s{0,4}"?description"? ?[:=] ?"(.*)",?')
_SENTENCE_END = lazy_regex(r"(?<=\w\w[.!?])\s")


def file_summary(index: Index, path: str) -> str:
    """From its opening comment or paragraph, a manifest's description, or the definition that it is named after."""
    rows, stem = index.rows_of(path).tolist(), posixpath.basename(path).partition(".")[0]
    opening = [index.excerpt(row) for row in rows[:_OPENING_CHUNKS]]
    if opening and index.roles[index.live[path]] == Role.MANIFEST:
        found = filter(None, map(_DESCRIPTION.fullmatch, opening[0].lines[:_MOST_LINES]))
        return next((_first_sentence([description[1]]) for description in found), "")
    if opening and opening[0].chunk.kind is Kind.SECTION:
        introductions = [own for own in opening if not own.chunk.scope or _INTRODUCES.match(own.chunk.name)]
        return next(filter(None, (_first_sentence(own.body) for own in introductions)), "")
    if opening and opening[0].chunk.kind is Kind.MODULE:
        lines = opening[0].body[:_MOST_LINES]
        if sentence := _first_sentence(_comments(lines)):
            return sentence
    named = (index.excerpt(row) for row in rows if index.chunk(row).qualified_name == stem)
    return next((definition_summary(excerpt) for excerpt in named if excerpt.declares), "")


def definition_summary(excerpt: Excerpt) -> str:
    """From the comment above it, or its docstring."""
    _, chunk, lines = excerpt
    below = lines[chunk.line - 1 : min(chunk.end, chunk.line + _MOST_LINES)]
    body = next((below[place + 1 :] for place, line in enumerate(below) if line.endswith(":")), ())
    above = lines[chunk.start - 1 : chunk.line - 1][:_MOST_LINES]
    return _first_sentence(_docstring(body)) or _first_sentence(_comments(above))


def _comments(lines: Sequence[str]) -> Iterator[str]:
    """The text of the comments, or of the docstring, that come before any code."""
    for place, line in enumerate(lines):
        if _DOCSTRING.match(line):
            yield ""
            yield from _docstring(lines[place:])
            return
        text = documentation_in(line)
        if text is None and line.strip() and not line.startswith(("#!", "<?php")):
            return
        yield (text or "").removesuffix("*/").removeprefix("/")


def _docstring(lines: Sequence[str]) -> list[str]:
    opening = _DOCSTRING.match(lines[0]) if lines else None
    return "\n".join(lines)[opening.end() :].partition(opening[1])[0].split("\n") if opening else []


def _first_sentence(lines: Iterable[str]) -> str:
    """Of the first paragraph that is prose, and no heading, list, badge or licence."""
    for is_prose, own in groupby((line.strip() for line in lines), lambda line: bool(line) and line[0] not in "#@"):
        paragraph = list(own)
        text = _MARKUP.sub("", _LINK.sub(r"\1", " ".join(paragraph))).strip()
        sentence = _SENTENCE_END.split(text, maxsplit=1)[0]
        if is_prose and _FOR_TOOLS.search(sentence):
            return ""  # The paragraphs of a licence follow its first.
        if is_prose and text[:1].isalpha() and " " in sentence and not any(map(_HEADING.match, paragraph)):
            return (
                sentence if len(sentence) <= _MOST_CHARS else textwrap.shorten(sentence, _MOST_CHARS, placeholder="…")
            )
    return ""
