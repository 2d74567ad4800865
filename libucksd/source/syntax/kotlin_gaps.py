"""Respells the valid Kotlin that its grammar fails on, since one such line can cost it the rest of a class."""

import re

from libucksd.base.patterns import lazy_regex

# Soft keywords that are used as names, unless they are part of a name in backticks.
_KEYWORD = lazy_regex(rb"`[^`\n]{0,300}`|((?<=[})\w] )[gs]et(?= \w)|(?<![\w@$.])where\b(?!\s+\w+\s*:))")
# After two or more dollars, as in `$$"${key:default}"`, fewer than that start no template.
_DOLLAR_STRING = lazy_regex(rb'''(?s)(?<![\w$"\\])(\${2,4})(""".{0,20000}?"""|"(?:[^"\\\n]|\\.){0,2000}+")''')
_DOLLARS = lazy_regex(rb"\$++")
_RESPELLINGS = (
    # A guard, as in `is Ship if isDocked ->`, is read as one more condition.
    (lazy_regex(rb"(?m)^([ \t]*!?is [\w.<>*?, ]{1,100}?) if\b"), rb"\1,"),
    # The last member of a body on one line needs a semicolon.
    (lazy_regex(rb"(?m)(\b(?:class|object|interface)\b[^{}\n]{0,300}\{[^\n]{0,300}[^\s;{]) ?\}(?=\)?\r?$)"), rb"\1;}"),
    # An annotation above an accessor is taken to begin the next member.
    (lazy_regex(rb"(?m)^[ \t]*@[^\n]{1,200}(?=\n[ \t]*[gs]et\()"), rb""),
    # After an annotation, these three words are taken for an infix call.
    (lazy_regex(rb"\bannotation (?=class \w)"), rb""),
)


def respell(source: bytes) -> bytes:
    source = _KEYWORD.sub(lambda match: b"`%b`" % match[1] if match[1] else match[0], source)
    source = _DOLLAR_STRING.sub(_as_a_plain_string, source)
    for pattern, spelling in _RESPELLINGS:
        source = pattern.sub(spelling, source)
    return source


def _as_a_plain_string(match: re.Match[bytes]) -> bytes:
    return _DOLLARS.sub(lambda dollars: b"$" if len(dollars[0]) >= len(match[1]) else b"_", match[2])
