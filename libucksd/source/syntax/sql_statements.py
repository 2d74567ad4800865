"""Hides each SQL statement that the grammar cannot read, so that no dialect's syntax hides its neighbours.

Of a statement that creates something, the name and the columns are kept.
"""

import re
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.grammars import parser_for

GRAMMAR = "sql:language"
_QUOTED = rb"""'(?:[^'\\]|\\'(?![,;)\s])|\\\\|\\)*+'?|"[^"\n]*+"|`[^`\n]*+`"""
_COMMENT = rb"--[^\n]*+|/\*.*?(?:\*/|\Z)|^[#\\][^\n]*+"
_TOKEN = lazy_regex(
    rb"(?ism)%s|%s|(\$\w*+\$).*?(?:\1|\Z)|\bFROM stdin;.*?(?:^\\\.|\Z)|^DELIMITER [^\n]*+|;|^GO$|^(?=CREATE\s)"
    % (_QUOTED, _COMMENT)
)
_COMMENTS = lazy_regex(rb"(?sm)%s|(%s)" % (_QUOTED, _COMMENT))
_NAME = rb"""(?:[\w$\x80-\xff]++|"[^"\n]++"|`[^`\n]++`|\[[^\]\n]{1,200}+\])"""
_PATH = rb"%s(?:\.%s)?" % (_NAME, _NAME)
_CREATE = lazy_regex(
    rb"(?is)CREATE\s[^(;]{0,200}?\b(TABLE|VIEW|FUNCTION|PROCEDURE|TYPE|DOMAIN|INDEX|TRIGGER|SEQUENCE)\s+"
    rb"(?:CONCURRENTLY\s+)?(?:IF\s+NOT\s+EXISTS\s+)?(?!ON\s)(%s)(?:\s+(?:AS|USING\s+\w+))?(\s*\()?" % _PATH
)
_ALTER = lazy_regex(rb"(?i)ALTER\s+TABLE\s+(?:IF\s+EXISTS\s+)?(?:ONLY\s+)?(%s)" % _PATH)
_NO_COLUMN = (
    rb"(?!(?:CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|EXCLUDE|LIKE|FULLTEXT|SPATIAL"
    rb"|(?:KEY|INDEX)(?=\s*(?:\S+\s*)?\(\D))\b)"
)
_ADDED = lazy_regex(rb"(?i)\bADD\s+(?:COLUMN\s+)?+(?:IF\s+NOT\s+EXISTS\s+)?+%s(%s)" % (_NO_COLUMN, _NAME))
_COLUMN = lazy_regex(
    rb"(?i)\s*+(?:(?:UNIQUE\s+|FULLTEXT\s+)?(?:KEY|INDEX)(?=\s+\S+\s*\(\D)\s+|CONSTRAINT\s+|%s)(%s)(?!\s*=)"
    % (_NO_COLUMN, _NAME)
)
_PUNCTUATION = lazy_regex(rb"%s|[(),]" % _QUOTED)
_BLOCK_WORD = lazy_regex(rb"(?i)%s|\b(?:(BEGIN|CASE)|(END)(?!\s+(?:IF|LOOP|WHILE|REPEAT)\b)(?:\s+CASE)?)\b" % _QUOTED)
_ROWS = lazy_regex(rb"(?i)(INSERT\s[^;']{0,2000}?\bVALUES)\b")
_MAX_PARSED = 20_000  # Bytes. A longer statement is data.
_MAX_ROWS = 500
_FORMS = {
    b"VIEW": (b"CREATE VIEW %s", b" AS SELECT 1;"),
    b"FUNCTION": (b"CREATE FUNCTION %s()", b" RETURNS int AS 'SELECT 1';"),
    b"PROCEDURE": (b"CREATE FUNCTION %s()", b" RETURNS int AS 'SELECT 1';"),
    b"TRIGGER": (b"CREATE SEQUENCE %s", b" START 1;"),
    b"INDEX": (b"CREATE SEQUENCE %s", b" START 1;"),
    b"SEQUENCE": (b"CREATE SEQUENCE %s", b" START 1;"),
}


def simplify(source: bytes) -> bytes:
    kept = []
    for text in _statements(source):
        code = _COMMENTS.sub(lambda match: b"\n" * match[0].count(b"\n") if match[1] else match[0], text)
        is_data = len(code) > _MAX_PARSED or (len(code) > _MAX_ROWS and _ROWS.match(code.lstrip()))
        is_whole = not is_data and code.rstrip().endswith(b";")
        is_read = is_whole and not parser_for(GRAMMAR).parse(text).root_node.has_error
        kept.append(text if is_read else _outline(code))
    return b"".join(kept)


def _statements(source: bytes) -> Iterator[bytes]:
    start = last = depth = 0
    for token in _TOKEN.finditer(source):
        word = token[0][:10].upper()
        if word not in (b";", b"", b"GO", b"FROM STDIN", b"DELIMITER "):
            continue
        # The body of a trigger or a procedure has statements of its own, and need not be quoted.
        part = _COMMENTS.sub(b" ", source[last : token.end()]).lstrip()
        created = None if depth else _CREATE.match(part)
        if depth or (created and created[1].upper() in (b"TRIGGER", b"PROCEDURE", b"FUNCTION")):
            depth += sum(bool(opens) - bool(closes) for opens, closes in _BLOCK_WORD.findall(part))
        last = token.end()
        if depth <= 0 or word != b";":
            yield source[start:last]
            start, depth = last, 0
    yield source[start:]


def _outline(code: bytes) -> bytes:
    start, end = len(code) - len(code.lstrip()), len(code.rstrip())
    pieces: list[tuple[int, bytes]] = []  # Each goes on the line of its position.
    if created := _CREATE.match(code, start):
        head, tail = _FORMS.get(created[1].upper(), (b"CREATE TABLE %s", b" AS SELECT 1;"))
        columns = list(_columns(code, created.end())) if created[3] and b"TABLE" in head else []
        pieces = [(created.start(2), head % _plain(created[2])), *_listed(columns, b" (", b"%s int")]
        pieces.append((end, b");" if columns else tail))
    elif (altered := _ALTER.match(code, start)) and (columns := list(_ADDED.finditer(code))):
        pieces = [(altered.start(1), b"ALTER TABLE " + _plain(altered[1])), *_listed(columns, b" ", b"ADD %s int")]
        pieces.append((end, b";"))
    kept, last = list[bytes](), 0
    for position, piece in [*pieces, (len(code), b"")]:
        kept += (b"\n" * code.count(b"\n", last, position), piece)
        last = position
    return b"".join(kept)


def _columns(code: bytes, start: int) -> Iterator[re.Match[bytes]]:
    depth = 1
    for token in _PUNCTUATION.finditer(code, start):
        depth += (token[0] == b"(") - (token[0] == b")")
        if depth == 0 or (depth == 1 and token[0] == b","):
            if column := _COLUMN.match(code, start):
                yield column
            start = token.end()
        if depth == 0:
            return


def _listed(columns: list[re.Match[bytes]], opening: bytes, form: bytes) -> Iterator[tuple[int, bytes]]:
    for place, column in enumerate(columns):
        yield column.start(1), (b", " if place else opening) + form % _plain(column[1])


def _plain(path: bytes) -> bytes:
    """In the one kind of quotes that the grammar reads everywhere, since a name may be a keyword."""
    return b".".join(b'"%s"' % name.strip(b'"`[]') for name in re.findall(_NAME, path))
