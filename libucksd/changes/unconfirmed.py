"""Checks against the diff that a definition which only one side has really came or went.

A parser loses definitions around syntax that it cannot read, and those would look removed.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from libucksd.index.symbols import Symbol

_NEAR = 20  # Changed lines on either side of a declaration, among which its new form is looked for.


class Side(NamedTuple):
    definitions: Mapping[str, Symbol]
    lines: Mapping[int, tuple[int, str]]  # Those that changed, by number: each with its place on the other side.
    is_parsed: bool


def unconfirmed(own: Side, other: Side) -> set[str]:
    """The names that only `own` has, though the diff does not show the other side to lack them."""
    alone = {name: symbol for name, symbol in own.definitions.items() if name not in other.definitions}
    if not (own.is_parsed and other.is_parsed):
        return set(alone)
    taken = {symbol.line for name, symbol in other.definitions.items() if name in own.definitions}
    confirmed = set[str]()
    for name, symbol in sorted(alone.items()):  # A type comes before its members, which go where it goes.
        if symbol.scope in confirmed:
            confirmed.add(name)
        elif symbol.line in own.lines:
            place, text = own.lines[symbol.line]
            near = [at for at in range(place - _NEAR, place + _NEAR) if at in other.lines and at not in taken]
            if not _is_declared_again(symbol.name, text, [other.lines[at][1] for at in near]):
                confirmed.add(name)
    return alone.keys() - confirmed


def _is_declared_again(name: str, declaration: str, lines: Sequence[str]) -> bool:
    """Whether one of the lines has the same indentation, and the same words up to the name."""
    found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", declaration)
    if not found:
        return False
    opening = declaration[: found.end()].lstrip()
    indent = declaration[: found.end()].removesuffix(opening)
    if opening == name:  # With no keyword before it, only what follows tells it from a use.
        return any(line.startswith(declaration[: found.end() + 2]) for line in lines)
    again = re.compile(rf"{re.escape(indent)}(?:@.{{1,300}} )?{re.escape(opening)}(?!\w)")
    return any(map(again.match, lines))
