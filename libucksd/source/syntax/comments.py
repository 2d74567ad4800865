"""Tells comments from code by how a line begins, in any language."""

from libucksd.base.patterns import lazy_regex

_MARK = r"/\*+|//[/!]?|\*|#+|--+"
_COMMENT = lazy_regex(rf"\s*(?:{_MARK})")
_COMMENT_LINE = lazy_regex(r"\n[ \t]*+(?://|/?\*|# |-- ).*")
# Prose has a space after its `#`, and a directive or an attribute has none.
_DOCUMENTATION = lazy_regex(rf"""\s*(?:@(?:module)?doc\s+)?(?!#++[^ ])(?:[ru]?"{{3}}|'{{3}}|{_MARK})\s*(.*)""")


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def documentation_in(line: str) -> str | None:
    """What follows the mark, if the line is a comment or opens a docstring."""
    match = _DOCUMENTATION.match(line)
    return match[1] if match else None


def comment_share(text: str) -> float:
    """Roughly how much of the text is comments and docstrings. Indexing calls it for every chunk, so it stays in C."""
    pieces = text.split('"""')
    if len(pieces) == 2:  # Part of a long docstring, and there is no telling which part.
        pieces = [text]
    in_comments = sum(map(len, _COMMENT_LINE.findall("\n" + "".join(pieces[::2]))))
    return min((in_comments + sum(map(len, pieces[1::2]))) / (len(text) + 1), 1)
