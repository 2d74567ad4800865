"""Replaces secret values before text is stored. Names stay, and so does every line break.

Each rule looks at a bounded stretch around a word that it knows, so the cost is linear in the file.
"""

import re
from collections.abc import Iterator

from libucksd.source.secrets.bindings import bound_values
from libucksd.source.secrets.calls import argument_passwords
from libucksd.source.secrets.commands import command_passwords
from libucksd.source.secrets.document import Document, Span, StringContents
from libucksd.source.secrets.tables import secret_columns
from libucksd.source.secrets.tokens import known_tokens, private_keys
from libucksd.source.secrets.urls import url_credentials
from libucksd.source.secrets.vaults import vault_values
from libucksd.source.syntax.languages import Language

REDACTED = "[redacted]"


def redact(text: str, language: Language) -> str:
    if " \n" not in text and "\t\n" not in text:
        return _redacted(text, language)
    # The rules know a value by the end of its line, so they see the lines without trailing spaces.
    lines = text.split("\n")
    trimmed = [line.rstrip(" \t") for line in lines]
    redacted = _redacted("\n".join(trimmed), language).split("\n")
    return "\n".join(new + line[len(old) :] for line, old, new in zip(lines, trimmed, redacted, strict=True))


def _redacted(text: str, language: Language) -> str:
    pieces, position = [], 0
    for start, end in sorted(_secrets(text, language), key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [text[position:start], re.sub(r"[^\n]+", REDACTED, text[start:end])]
        elif end > position:
            pieces.append("\n" * text.count("\n", position, end))
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _secrets(text: str, language: Language) -> Iterator[Span]:
    document = Document.of(text, language)
    yield from known_tokens(document)
    yield from private_keys(document)
    yield from url_credentials(document)
    yield from vault_values(text, language)
    yield from _by_context(document)
    contents = StringContents(text, language)
    if contents.document.text:
        yield from map(contents.span_in_file, _by_context(contents.document))


def _by_context(document: Document) -> Iterator[Span]:
    yield from bound_values(document)
    yield from argument_passwords(document)
    yield from command_passwords(document)
    yield from secret_columns(document)
