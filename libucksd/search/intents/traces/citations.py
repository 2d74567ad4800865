"""A call path as lines to quote: the calls, then what decides them, then what the goal does."""

from collections.abc import Iterable, Sequence

from libucksd.index.index import Index
from libucksd.index.symbols import Symbol
from libucksd.search.intents.findings import Hit
from libucksd.search.intents.traces.conditions import deciding
from libucksd.search.intents.traces.hops import Hop, call_lines
from libucksd.search.intents.traces.key_lines import Statement, body_of, parents_of

_LINE_CHARS = 200
_MOST_LINES, _MOST_OF_AN_EXIT = 7, 3  # A longer statement is given by its first line.


def path_hits(index: Index, hops: Sequence[Hop]) -> list[Hit]:
    """The calls come first, since the last hits give way to a small budget."""
    sites = [_hit(index, caller, step.line) for caller, step in hops]
    declarations = [_hit(index, caller, caller.line) for caller, _ in hops]
    around = [_hit(index, hop.caller, line) for hop in hops for line in _lines_around(index, hop)]
    return list(dict.fromkeys([*sites, *declarations, *around]))


def goal_hits(index: Index, goal: Symbol, statements: Iterable[Statement]) -> list[Hit]:
    lines = [goal.line, *(line for own in statements for line in _quoted(own, _MOST_LINES))]
    return [_hit(index, goal, line) for line in dict.fromkeys(lines)]


def _lines_around(index: Index, hop: Hop) -> list[int]:
    body, calls = body_of(index, hop.caller), call_lines(index, hop.caller, hop.step)
    conditions, lines = set(parents_of(body)), list[int]()
    for at in sorted(deciding(body, calls)):
        is_main = at in conditions or any(line in body[at].lines for line in calls)
        lines += _quoted(body[at], _MOST_LINES if is_main else _MOST_OF_AN_EXIT)
    return lines


def _quoted(statement: Statement, most_lines: int) -> range:
    return statement.lines if len(statement.lines) <= most_lines else statement.lines[:1]


def _hit(index: Index, symbol: Symbol, line: int) -> Hit:
    return Hit(index.row_at(index.file(symbol.row).path, line), line, "call path", bare_chars=_LINE_CHARS)
