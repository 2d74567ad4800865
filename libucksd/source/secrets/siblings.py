"""A name and its value as two keys of one object: `name: DB_PASSWORD` beside `value: ...`, or a block's `default`."""

from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.source.secrets.document import QUOTED, REACH, Span
from libucksd.source.secrets.mention import Mention
from libucksd.source.secrets.names import Suspicion
from libucksd.source.secrets.vaults import values_below

_NAMING = lazy_regex(
    r"""(?i)(?:name|key|variable|env|envvar|id|type)["']?"""
    r"""(?:[ \t]{0,20}+(?:=>|[:=>])[ \t]*+| )["']?(?:[\w/-]{0,60}/)?$"""
)
_OPENS_BLOCK = lazy_regex(r"""["']?(?::| =) ?(?:\{|(?=\n))""")
_NEXT_KEY = lazy_regex(
    r"""(?ix) (?P<value>
        (?<![\w.-]) (?: \w{0,20}? (?:value|default) | secret_?(?:string|data) ) ["']? [ \t]{0,20}+ (?:=>|[:=]) [ \t]*+
        | < (?: value | string ) (?=>)
    ) # Or else the object has ended:
    | (?<![\w-]) (?: name | key ) ["']? \ {0,20}+ [:=>] | /> | </? (?: entry | property | input ) \b
    | \} | \n[ \t]*+-[ ]
    """
)
_VALUE_IN_FRONT = lazy_regex(r"""(?i)\bvalue["']?[ \t]{0,20}+[:=][ \t]*+(?=[^\n>}]{1,300}+\n?[ \t\w"':=]{0,60}+$)""")


def sibling_values(name: Mention) -> Iterator[Span]:
    at = _value_start(name)
    if at is None:
        return
    if name.text.startswith(">", at):
        yield from name.element(at + 1)
    elif quoted := QUOTED.match(name.text, at):
        yield from name.judged(*quoted.span("value"), Suspicion.ANY_VALUE)
    elif not name.in_code:
        yield from name.bare(at, Suspicion.ANY_VALUE)


def _value_start(name: Mention) -> int | None:
    text, start, end = name.text, name.end, name.end + REACH
    is_named = text[start : start + 1] in "\"'<\n," and bool(_NAMING.search(name.front(100)))
    if name.name.startswith("--") and name.front(8) == "<string>":  # A list of arguments.
        is_named = True
    if not is_named:
        if not (block := _OPENS_BLOCK.match(text, start)):
            return None
        if not block[0].endswith("{"):
            end = max((stop for _, stop in values_below(text, name.line_start, REACH)), default=start)
    if text.startswith("</", start):
        start += len("</key>")
    if (key := _NEXT_KEY.search(text, start, end)) and key["value"]:
        return key.end()
    in_front = _VALUE_IN_FRONT.search(text, max(name.start - REACH, 0), name.start) if is_named else None
    return in_front.end() if in_front else None
