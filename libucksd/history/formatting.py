"""Tells a change of layout from a change of meaning. In doubt, it is the latter."""

import re
from collections.abc import Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.history.checkout import Checkout
from libucksd.history.patches import Line
from libucksd.source.files.reading import SkippedError, read_inside

_TOKEN = lazy_regex(r"""\"(?:[^"\\\n]|\\.){0,300}+"|'(?:[^'\\\n]|\\.){0,300}+'|\w++|\S""")
_LAST_COMMA = lazy_regex(r",(?=[ \t]*+\n\s*+[)\]}])")
_LINE_END = lazy_regex(r"(?m)[;\\][ \t]*+$")
# Brackets that only let an expression go on over several lines.
_WRAPPED = lazy_regex(r"(?m)(?<= )\(\n((?:.*+\n){1,40}?)[ \t]*+\)(?=[:;,]?$)")
_INDENTED = (".py", ".pyi", ".yaml", ".yml", ".sass", ".pug", ".haml", ".coffee", ".hs", ".nim", ".scala", ".fs")
_ENDING = ")]},; \t\n"
_MAX_LIST_BYTES = 1 << 20


def is_reformatted(path: str, before: Sequence[Line], after: Sequence[Line]) -> bool:
    """Whether they differ only in spaces, line breaks, kinds of quotes, and marks that formatters add."""
    old, new = ("\n".join(line.text for line in lines) for lines in (before, after))
    if re.findall(r"\w+", old) != re.findall(r"\w+", new):
        return False
    if path.endswith(_INDENTED) and _nesting(old) != _nesting(new):
        return False
    if _open_brackets(_TOKEN.findall(old)) != _open_brackets(_TOKEN.findall(new)):  # One stops short of its last line.
        old, new = old.rstrip(_ENDING), new.rstrip(_ENDING)
    unwrapped = [_WRAPPED.sub(r"\1", text) for text in (old, new)]
    return _tokens(old) == _tokens(new) or _tokens(unwrapped[0]) == _tokens(unwrapped[1])


def declared_reformats(checkout: Checkout) -> set[str]:
    """The commits that the repo itself lists as such, in the file that forges read."""
    try:
        listed, _ = read_inside(checkout.top, ".git-blame-ignore-revs", _MAX_LIST_BYTES)
    except (OSError, SkippedError):
        return set()
    return set(re.findall(r"(?m)^\ufeff?([0-9a-f]{40,64})\b", listed.decode(errors="replace")))


def _tokens(text: str) -> list[str]:
    tokens = _TOKEN.findall(_LINE_END.sub("", _LAST_COMMA.sub("", text)))
    return [token.replace("'", '"') for token in tokens]


def _open_brackets(tokens: list[str]) -> int:
    return sum(map(tokens.count, "([{")) - sum(map(tokens.count, ")]}"))


def _nesting(text: str) -> list[int]:
    """How many levels deep each statement is, whatever the width of a level."""
    widths, brackets = [], 0
    for line in filter(str.strip, text.replace("\\\n", "").split("\n")):
        if brackets <= 0:
            widths.append(len(line.expandtabs()) - len(line.expandtabs().lstrip()))
        brackets = max(brackets + _open_brackets(_TOKEN.findall(line)), 0)
    levels = {width: level for level, width in enumerate(sorted(set(widths)))}
    return [levels[width] for width in widths]
