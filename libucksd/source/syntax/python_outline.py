"""Takes out of Python what cannot hold a definition, which is most of it, so that there is less to parse.

Brackets and long strings are emptied first. What remains is plain enough to find the bodies that have only locals.
"""

import re

from libucksd.base.patterns import lazy_regex

_DEEPEST = 6  # Brackets that nest deeper stay, and are emptied from further in.
# A string that is left open ends somewhere all the same, so no text is searched again and again.
_LONG_STRING = rb'''"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?|\'\'\'(?:[^'\\]++|\\.|'(?!''))*+(?:\'\'\')?'''
_SHORT_STRING = rb""""(?!"")(?:[^"\\\n]++|\\.)*+"?|'(?!'')(?:[^'\\\n]++|\\.)*+'?"""
_COMMENT = rb"#[^\n]*+"


def _brackets(depth: int) -> bytes:
    """A bracket that is still open at the next definition was left open by mistake."""
    inner = b"|" + _brackets(depth - 1) if depth else b""
    plain = rb"""[^"'#()\[\]{}\n]++|\n[ \t]*+(?!def |class |async def )"""
    return rb"[(\[{](?:%b|%b|%b|%b%b)*+[)\]}]" % (plain, _SHORT_STRING, _LONG_STRING, _COMMENT, inner)


# What is kept, and then one thing that may not be.
_STEP = lazy_regex(
    rb"""(?s)((?:[^"'#(\[{]++|%b|%b)*+)""" % (_SHORT_STRING, _COMMENT)
    # Unless it is a call's or an index's, a bracket before `=` may hold the names that are assigned.
    + rb"(?:([(\[])(?<![\w)\]].)(?=[\w\s,.*()\[\]]{1,400}+=)"
    + rb"|(%b|%b)|(.|$))" % (_LONG_STRING, _brackets(_DEEPEST))
)
_LINE = rb"(?:[^\n\\#]++|\\[\s\S]|(?:#[^\n]*+)?\n++[)\]}])*+"
_BETWEEN_LINES = rb"(?:[ \t]*+(?:#[^\n]*+)?\n)++"
_FUNCTION = lazy_regex(
    rb"\n(?P<indent>[ \t]*+)(?:async )?def %b" % _LINE
    + rb"(?:%b(?P=indent)[ \t]++" % _BETWEEN_LINES
    + rb"(?P<body>%b(?:%b(?P=indent)[ \t]%b)*+))?" % (_LINE, _BETWEEN_LINES, _LINE)
)
_DEFINES = lazy_regex(rb"def |class |type |lambda|self\.\w++\s*+(?:[,:]|=(?!=))")


def outline(source: bytes) -> bytes:
    """Every line keeps its number."""
    pieces: list[bytes] = []
    for kept, target, emptied, other in _STEP.findall(source):
        pieces += (kept, _placeholder(emptied) if emptied else target or other)
    return _FUNCTION.sub(_without_locals, b"".join(pieces))


def _without_locals(function: re.Match[bytes]) -> bytes:
    body = function["body"]
    if not body or _DEFINES.search(body):
        return function[0]
    return function[0].removesuffix(body) + _placeholder(body)


def _placeholder(code: bytes) -> bytes:
    opening, closing = (b"[_", b"]") if code.startswith(b"[") else (b"(_", b")")
    return opening + b"\n" * code.count(b"\n") + closing
