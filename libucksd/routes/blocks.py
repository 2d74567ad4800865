"""The blocks around a line, going by indentation alone, so that it works in any language and in markup."""

from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.statements import indent_of

_CLOSES = lazy_regex(r"[)\]}>](?! ?(?:else|catch|finally))")
_MAX_LINES = 600


def openers(lines: Sequence[str], line: int, most_lines: int = _MAX_LINES) -> Iterator[int]:
    """The lines that open them, the innermost first, among the last `most_lines`."""
    indent = indent_of(lines[line - 1])
    for number in range(line - 1, max(line - most_lines, 0), -1):
        if not indent:
            return
        text = lines[number - 1].strip()
        if text and indent_of(lines[number - 1]) < indent and not is_comment(text) and not _CLOSES.match(text):
            indent = indent_of(lines[number - 1])
            yield number
