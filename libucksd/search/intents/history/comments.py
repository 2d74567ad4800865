"""The comments that go with some code. They often hold the reason that its commits do not give."""

from collections.abc import Sequence

from libucksd.source.syntax.comments import documentation_in, is_comment

_MOST_LINES = 14
_DECORATIONS = ("@", "#[")
_DOCSTRING_MARKS = ('"""', "'''")


def comment_start(lines: Sequence[str], number: int) -> int:
    """The first line of the comment above a line and its decorators, or else that line."""
    start = number
    for above in range(number - 1, max(number - 1 - _MOST_LINES, 0), -1):
        text = lines[above - 1]
        if is_comment(text) and documentation_in(text) is not None:
            start = above
        elif not text.lstrip().startswith(_DECORATIONS):
            break
    return start


def head_of(lines: Sequence[str], declaration: int) -> range:
    """A declaration with the comment above it, and with a docstring that follows on the next line."""
    below = [line.strip() for line in lines[declaration : declaration + _MOST_LINES]]
    length = 0
    if below and below[0].startswith(_DOCSTRING_MARKS):
        mark, below[0] = below[0][:3], below[0][3:]
        length = next((count for count, text in enumerate(below, 1) if mark in text), len(below))
    return range(comment_start(lines, declaration), declaration + length + 1)
