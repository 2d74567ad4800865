"""The lines that show what a caller passes to a call, what it does with the result, and whether it catches errors.

They are found by statements and the names that those assign, which needs no parser.
"""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.changes.brackets import without_strings
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.statements import Statement

_LINE_CHARS = 300
_STATEMENT_LINES, _BLOCK_LINES, _MOST_DEFINED = 8, 5, 3
_NAME = lazy_regex(r"(?<![\w.$])(?<!->)(?:(?:self|this)\.|\$this->)?\$?[A-Za-z_]\w*+")
_EQUALS = lazy_regex(r"(?<![=!<>])=(?![=>~])")
_TARGET = lazy_regex(r"[\w$.]++(?:->\w++)*+")
_ANNOTATION = lazy_regex(r": [^,]*+")
_ALIAS = lazy_regex(r"\bas (\$?\w++)|\bfor \(?(?:const |let |var )?(\w++) (?:in|of)\b")
_FILLED = lazy_regex(r"""\bf["']|[$#]\{|`|"[^"$]{0,100}+\$""")
_TRY = lazy_regex(r"\s*+(?:try|begin)\b")
_CATCH = lazy_regex(r"[\s}]*+(?:except|catch|rescue)\b")
_ELSE = lazy_regex(r"[\s}]*+else[\s{:]*+")
_OTHER_BRANCH = lazy_regex(r"[\s}]*+(?:else|elif|elsif|elseif|case|default|when)\b")


class Surroundings(NamedTuple):
    """Line numbers."""

    statement: Sequence[int]
    handlers: Sequence[int]  # The `try` around it, and what that catches.
    results: Sequence[Sequence[int]]  # Each later statement that reads what it assigns, the nearest first.
    inputs: Sequence[int]  # The head of the block that it is in, and where its arguments are assigned.


def surroundings(lines: Sequence[str], statements: Sequence[Statement], line: int) -> Surroundings:
    """`statements` are those of the function that the line is in."""
    path = list(_path_to(statements, line))
    if len(path) < 2:
        return Surroundings([line], (), (), ())
    (_, own), (_, around) = path[-1], path[-2]
    head = own.head if len(own.head) <= _STATEMENT_LINES else range(line, line + 1)
    code = " ".join(_code(lines, number) for number in head)
    assigned = _assigned(_code(lines, own.head.start))
    results: list[Sequence[int]] = [own.lines] if own.body and len(own.lines) <= _BLOCK_LINES else []
    later = [
        *own.body,
        *(one for siblings, at in reversed(path[1:]) for one in _after(lines, siblings, at, is_own=at is own)),
    ]
    results += _readers(lines, later, assigned)
    earlier = [one for siblings, at in reversed(path[1:]) for one in reversed(siblings) if one.head.stop <= line]
    inputs = [around.head.start] if len(path) > 2 and not _ELSE.fullmatch(lines[around.head.start - 1]) else []
    arguments = set(_NAME.findall(code.partition("(")[2]))
    inputs += islice(_assignments(lines, earlier, arguments, line), _MOST_DEFINED)
    return Surroundings(head, _handlers(lines, path), results, inputs)


def _path_to(statements: Sequence[Statement], line: int) -> Iterator[tuple[Sequence[Statement], Statement]]:
    """Each statement that holds the line, outermost first, with those that it is among."""
    while holder := next((own for own in statements if line in own.lines), None):
        yield statements, holder
        statements = holder.body


def _after(lines: Sequence[str], siblings: Sequence[Statement], own: Statement, *, is_own: bool) -> list[Statement]:
    """The other branches of a block do not run after it."""
    later = [one for one in siblings if one.head.start > own.head.start]
    while later and not is_own and _OTHER_BRANCH.match(lines[later[0].head.start - 1]):
        later.pop(0)
    return later


def _code(lines: Sequence[str], number: int) -> str:
    text = lines[number - 1][:_LINE_CHARS]
    return "" if is_comment(text) else without_strings(text)


def _assigned(code: str) -> set[str]:
    left, *right = _EQUALS.split(code, maxsplit=1)
    if not right or "(" in left.lstrip().removeprefix("if (").lstrip("("):
        return {name for names in _ALIAS.findall(code) for name in names if name}
    # A keyword or a type comes before each name.
    parts = (_TARGET.findall(part) for part in _ANNOTATION.sub("", left).split(","))
    return {names[-1] for names in parts if names} - {"_"}


def _readers(lines: Sequence[str], statements: Sequence[Statement], names: Set[str]) -> Iterator[Sequence[int]]:
    """A short statement is whole. A name is followed until it is assigned again."""
    for own in statements:
        if not names:
            return
        again = _assigned(_code(lines, own.head.start))
        reading = [number for number in own.head if _reads(lines[number - 1][:_LINE_CHARS], names)]
        if reading and len(own.lines) <= _BLOCK_LINES:
            yield own.lines
        else:
            if reading:
                yield sorted({own.head.start, *reading[:_BLOCK_LINES]})
            yield from _readers(lines, own.body, names - again)
        names = names - again


def _reads(text: str, names: Set[str]) -> bool:
    """A string counts only if something may be filled into it."""
    code = text if _FILLED.search(text) else without_strings(text)
    found = (re.search(rf"(?<![\w.]){re.escape(name)}\b(?! ?:?=[^=])", code) for name in names)
    return not is_comment(text) and any(found)


def _assignments(lines: Sequence[str], earlier: Sequence[Statement], names: set[str], line: int) -> Iterator[int]:
    """A name that a block on the way may assign has no one line to show."""
    for own in earlier:
        if not names:
            return
        if found := names & _assigned(_code(lines, own.head.start)):
            names -= found
            yield own.head.start
        elif own.body and line not in own.lines:
            names -= {name for number in own.lines for name in _assigned(_code(lines, number))}


def _handlers(lines: Sequence[str], path: Sequence[tuple[Sequence[Statement], Statement]]) -> list[int]:
    for siblings, own in reversed(path):
        if _TRY.match(lines[own.head.start - 1]):
            found = [own.head.start]
            for later in (one for one in siblings if one.head.start > own.head.start):
                if not _CATCH.match(lines[later.head.start - 1]):
                    break
                found += later.lines if len(later.lines) <= 2 else later.head[:1]
            return found
    return []
