"""Values in a column that has a secret's name: in SQL's INSERT, a CSV file or a Markdown table."""

import re
from collections.abc import Iterable, Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import Document, Span, Syntax
from libucksd.source.secrets.names import Suspicion, suspicion_of
from libucksd.source.secrets.values import is_secret

_INSERT = lazy_regex(r"insert into [^\n(]{1,100}+\s{0,40}+\((?P<columns>[^()]{1,2000}+)\)\s{0,40}+values")
_SQL_LEXEME = lazy_regex(r"""'(?P<single>(?:\\.|''|[^'\\])*+)'?|"(?P<double>[^"\n]*+)"?|[(),;]|\n\n|(?i:insert into)""")
_HEADER = lazy_regex(
    r'(?m)^"?\w[\w ]{0,40}+"?(?=[,;\t] ?"?\w)(?:(?P<separator>[,;\t]) ?"?[\w ]{0,40}+"?){1,100}+\n+(?=(?P<row>.*))'
)
_TITLE_CHARS = 1000  # What may stand above a header.
_RULE = lazy_regex(r"\|\n\| ?:?--[-:| ]*+(?=\n)")
_ROWS = lazy_regex(r"(?:\n\|.*)*+")


def secret_columns(document: Document) -> Iterator[Span]:
    text, position = document.text, 0
    while document.may_have("insert") and (insert := _INSERT.search(document.lowered, position)):
        position = insert.end()
        if any(columns := _suspicions(insert["columns"].split(","))):
            yield from _inserted(text, position, columns)
    for header in _HEADER.finditer(text, 0, 2 * _TITLE_CHARS) if document.syntax is Syntax.UNKNOWN else ():
        columns = _suspicions(header[0].split(separator := header["separator"]))
        if any(columns) and header["row"].count(separator) >= len(columns) - 1:
            yield from _cells(text, header.end(), len(text), separator, columns)
            break
    position = 0
    while document.syntax is Syntax.PROSE and (rule := _RULE.search(text, position)):
        columns = [min(column, Suspicion.IF_MIXED) for column in _suspicions(document.before(rule.start()).split("|"))]
        rows = _ROWS.match(text, rule.end())
        position = rows.end() if rows else rule.end()
        yield from _cells(text, rule.end(), position, "|", columns)


def _suspicions(names: Iterable[str]) -> list[Suspicion]:
    return [suspicion_of(name.strip()[:60]) for name in names]


def _inserted(text: str, start: int, columns: list[Suspicion]) -> Iterator[Span]:
    depth = column = 0
    for lexeme in _SQL_LEXEME.finditer(text, start):
        if lexeme[0] == "(":
            depth += 1
        elif lexeme[0] == ")":
            depth -= 1
        elif lexeme[0] == ",":
            column = 0 if depth == 0 else column + 1 if depth == 1 else column
        elif not lexeme.lastgroup or depth <= 0:
            return
        elif column < len(columns) and is_secret(lexeme[lexeme.lastgroup], columns[column]):
            yield lexeme.span(lexeme.lastgroup)


def _cells(text: str, start: int, end: int, separator: str, columns: list[Suspicion]) -> Iterator[Span]:
    cell = re.compile(rf'(?: *+["`](?P<quoted>[^"`\n]*+)["`])? *+(?P<bare>[^\n{separator}]*+)(?P<end>[\n{separator}]?)')
    column = 0
    for match in cell.finditer(text, start, end) if any(columns) else ():
        group = "quoted" if match["quoted"] else "bare"
        value = match[group].rstrip()
        if column < len(columns) and is_secret(value, columns[column]):
            yield match.start(group), match.start(group) + len(value)
        column = column + 1 if match["end"] == separator else 0
