"""Picks the lines that stand for an edit: its hunks with what encloses them, or a digest where those have no room."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, takewhile

from libucksd.base.patterns import lazy_regex
from libucksd.changes.edits import Edit, Row, Verb
from libucksd.index.symbols import Symbol
from libucksd.source.syntax.comments import documentation_in, is_comment
from libucksd.source.syntax.statements import indent_of

_LINE_CHARS, _HEAD_CHARS = 400, 90
_MOST_HEADS, _MOST_LINES_UP = 2, 200
_DIGEST_ROWS, _ROWS_BEFORE_A_DOCSTRING = 3, 4
_NO_HEAD = lazy_regex(r"\s*+(?:\)|\}[:)]|<[a-z]++$)")  # The end of a list of parameters, or a bare tag.


def trimmed(run: Sequence[Row], context: int) -> Sequence[Row]:
    """The lines before the change place it, unless they are blank or only brackets."""
    changed = [at for at, row in enumerate(run) if row.is_a_change]
    before = takewhile(lambda row: _has_words(row.text), reversed(run[: changed[0]]))
    return run[changed[0] - len(list(islice(before, context))) : changed[-1] + 1]


def written(run: Sequence[Row]) -> Iterator[str]:
    indent = min(indent_of(row.text) for row in run if row.text.strip())
    return (row.sign + _cut(row.text[indent:], _LINE_CHARS) for row in run)


def enclosing(lines: Sequence[str], run: Sequence[Row], definition: Symbol | None) -> list[str]:
    """The heads of the nearest blocks and calls around it inside the definition, the outermost first."""
    indent, heads = min(indent_of(row.text) for row in run if row.text.strip()), list[str]()
    above = lines[max(definition.line if definition else 0, run[0].new - _MOST_LINES_UP) : run[0].new - 1]
    for text in reversed(above):
        if _has_words(text) and indent_of(text) < indent and not is_comment(text) and not _NO_HEAD.match(text):
            indent = indent_of(text)
            heads.append(_cut(text.strip(), _HEAD_CHARS))
    return heads[:_MOST_HEADS][::-1]


def digest(edit: Edit) -> tuple[str, Sequence[Row]]:
    """What it is, and its rows: the two forms of a signature, or the start of a new definition's comment."""
    if edit.is_signature:
        return "showing only its declaration", edit.declaration_rows
    if edit.verb is not Verb.ADDED or not edit.new:
        return "", ()
    last = edit.new.line + _ROWS_BEFORE_A_DOCSTRING
    start = dropwhile(lambda row: documentation_in(row.text) is None, edit.changed_rows)
    prose = dropwhile(lambda row: not _has_words(row.text), start)
    rows = list(islice(takewhile(lambda row: _has_words(documentation_in(row.text) or ""), prose), _DIGEST_ROWS))
    is_its_own = rows and rows[0].new <= last and not (documentation_in(rows[0].text) or "").startswith("@")
    return ("showing only its comment", rows) if is_its_own else ("", ())


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _cut(text: str, most: int) -> str:
    return text[:most] + ("…" if len(text) > most else "")
