"""The quoted literals of an expression in any language, and the part that each plays."""

import re
from collections.abc import Iterator
from itertools import islice

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import QUOTED, REACH

_MAX_LEXEMES = 24
_LEXEME = lazy_regex(rf"{QUOTED.pattern}|(?P<mark>[()\[\]{{}},;\n]| #|//)")
_CONTINUES = lazy_regex(r"\s{0,80}+(?:\|\||\?|\.[a-z]|or )")
_BEFORE_DEFAULT = lazy_regex(
    r"""(?x) (?: \|\| | \?\? | \?: | \bor | \belse
        | (?i: default\w{0,8} | fallback ) \ ? [:=(]?
        | (?: _or | [oO]r_?[eE]lse ) \w{0,8} \( (?: \|_?\| )?                            # .unwrap_or(, .orElse(
        | \) \ ? \{                                                                      # ENV.fetch("NAME") {
        | (?i: env\w{0,20} | \.get | \.fetch | config | property ) \( \s{0,40} ["'] [\w.-]{1,80} ["'] ,
        | (?: coalesce | try ) \( [\w.]{1,80} ,
    ) \s{0,40} $"""
)
_BEFORE_ANOTHERS_VALUE = lazy_regex(r"""(?<!with)(?<!value)(?<=[\w"'])(?: => |: |=)$""")
_CLOSED = lazy_regex(r"\([^()]*+\)")
_BEFORE_A_KEY = lazy_regex(r"(?i:env\w{0,9}|get|fetch)\($")


def literals(text: str, at: int, depth: int, floor: int) -> Iterator[re.Match[str]]:
    """The expression begins `depth` brackets deep. It ends below `floor`, or at a comma or line's end outside all."""
    for lexeme in islice(_LEXEME.finditer(text, at, at + 2 * REACH), _MAX_LEXEMES):
        mark, start = lexeme["mark"], lexeme.start()
        if start > at + REACH:
            return
        if not mark:
            is_subscript = text[start - 1] == "[" and (text[start - 2].isalnum() or text[start - 2] in "])")
            if not is_subscript and text[start - 1] != "\\":
                yield lexeme
        elif mark in "([{":
            depth += 1
        elif mark in ")]}":
            depth -= 1
            if depth < floor:
                return
        elif mark == ";" or (depth <= 0 and not (mark == "\n" and _goes_on(text, start))):
            return


def is_default(literal: re.Match[str], since: int) -> bool:
    """Whether it is what a lookup falls back on."""
    return bool(_BEFORE_DEFAULT.search(literal.string, max(literal.start() - 120, since), literal.start()))


def is_name(literal: re.Match[str], since: int) -> bool:
    """Whether it is a key, or the value of some other key."""
    text, start = literal.string, literal.start()
    if text.startswith((": ", " =>", ':"'), literal.end()):
        return True
    return any(before.search(text, max(start - 20, since), start) for before in (_BEFORE_ANOTHERS_VALUE, _BEFORE_A_KEY))


def enclosing_calls(literal: re.Match[str], since: int) -> list[str]:
    """For each call that is still open at the literal, the text of its arguments so far."""
    front, count = QUOTED.sub("", literal.string[since : literal.start()]), 1
    while count:
        front, count = _CLOSED.subn("", front)
    return front.split("(")[1:]


def _goes_on(text: str, line_end: int) -> bool:
    return text.endswith(("=", "||", "??", " or", "\\"), 0, line_end) or bool(_CONTINUES.match(text, line_end))
