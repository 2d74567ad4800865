"""Tells comments from code by how a line begins, in any language."""

import re

_MARK = r"/\*+|//[/!]?|\*|#+|--+"
_COMMENT = re.compile(rf"\s*(?:{_MARK})")
# Prose has a space after its `#`, and a directive or an attribute has none.
_DOCUMENTATION = re.compile(rf"""\s*(?:@(?:module)?doc\s+)?(?!#++[^ ])(?:[ru]?"{{3}}|'{{3}}|{_MARK})\s*(.*)""")


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def documentation_in(line: str) -> str | None:
    """What follows the mark, if the line is a comment or opens a docstring."""
    match = _DOCUMENTATION.match(line)
    return match[1] if match else None
