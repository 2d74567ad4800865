"""The part of a function's text that its callers must agree with."""

from libucksd.base.patterns import lazy_regex
from libucksd.changes.brackets import open_parentheses
from libucksd.index.index import Index, lines_of
from libucksd.index.symbols import Symbol

_MOST_LINES = 20
_LAYOUT = lazy_regex(r"\s++|,(?=\s*+\))")


def declaration_lines(index: Index, symbol: Symbol) -> dict[int, str]:
    """By number: from its name to the bracket that closes its parameters."""
    lines = lines_of(index.file(symbol.row).parsed.text)[symbol.line - 1 : symbol.line + _MOST_LINES]
    found = {}
    for number, (line, depth) in enumerate(zip(lines, open_parentheses(lines), strict=True), symbol.line):
        found[number] = line
        if depth <= 0 or line.rstrip().endswith("=> {"):  # A wrapped arrow function closes after its body.
            return found
    return {symbol.line: lines[0]}


def signature(index: Index, symbol: Symbol) -> str:
    """Without its layout, or the start of its body, be that a block or an expression."""
    text = _LAYOUT.sub("", "".join(declaration_lines(index, symbol).values()))
    depth, end, is_past_parameters = 0, len(text), False
    for at, character in enumerate(text):
        if is_past_parameters and not depth:
            if character == "=":
                return text[:at]
            if character == "{":  # The last one, since a return type may have braces too.
                end = at
        depth += (character in "({") - (character in ")}")
        is_past_parameters = is_past_parameters or character == ")"
    return text[:end]
