"""Chooses which lines of a chunk or a definition to quote. It cuts only between statements."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.reply.page import line_size
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.statements import Statement, statements_in
from libucksd.source.terms import count_terms

_UNCUT_CHARS = 500  # A smaller statement is quoted whole or not at all, if there is room.
_MARK_CHARS = 22
_NEARBY = 2  # Lines.
_IMPORT = lazy_regex(
    r"\s*(?:import|package|(?:pub )?use|using(?! \()|alias|require(?:_relative|_once)?) +[^ =:]|#\s*include"
    r"|from \S+ import |(?:const|let|var|local) [^=]*= *require\b|\} from |if (?:\w+\.)?TYPE_CHECKING:"
    r"|['\"]use strict|<\?php\s*$|#!|#pragma once"
)
_LICENCE = lazy_regex(r"(?i)copyright|licen[sc]e|spdx")


class _Piece(NamedTuple):
    lines: range
    heads: Sequence[range]  # Those of the blocks that it is in.
    is_tail: bool = False


def select_lines(
    lines: Sequence[str], whole: range, wanted: Collection[int], focus: int, allowance: float, depth: int = 0
) -> list[int]:
    """The statements of `whole` that have a `wanted` line, each under the heads of its blocks.

    Those nearest to `focus` are taken first, until `allowance` characters are spent. A `depth` keeps only so many
    heads, the innermost.
    """
    statements = statements_in(lines, whole)
    pieces = _pieces(lines, statements, (), min(_UNCUT_CHARS, allowance / 2))
    wanted_pieces = [piece for piece in pieces if any(number in wanted for number in piece.lines)]
    chosen: set[int] = set()
    taken: list[_Piece] = []
    is_open = {-1: True, 0: True, 1: True}  # Above, at and below the focus. A side ends at what does not fit.
    for piece in sorted(wanted_pieces, key=lambda piece: _distance(piece.lines, focus)):
        side = -1 if piece.lines.stop <= focus else 1 if piece.lines.start > focus else 0
        heads = [head for head in piece.heads[-depth:] if head.start not in chosen]
        new = {number for part in (*heads, piece.lines) for number in part} - chosen
        cost = size_of(lines, new) + _MARK_CHARS * len(heads)
        is_open[side] = is_open[side] and cost <= allowance
        if is_open[side]:
            chosen |= new
            allowance -= cost
            taken.append(piece)
    # The end of a block says nothing without what is in it.
    taken.sort(key=lambda piece: piece.lines.start)
    kept = dropwhile(lambda piece: piece.is_tail and focus not in piece.lines, taken)
    return sorted({number for piece in kept for part in (*piece.heads[-depth:], piece.lines) for number in part})


def size_of(lines: Sequence[str], numbers: Collection[int]) -> int:
    return sum(line_size(number, lines[number - 1]) for number in numbers)


def is_an_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def without_preamble(lines: Sequence[str], whole: range) -> list[int]:
    """The lines that are not a licence or an import, nor blank ones after those."""
    dropped: set[int] = set()
    comment: list[int] = []
    for statement in statements_in(lines, whole):
        text = lines[statement.head.start - 1]
        if is_an_import(text):
            dropped.update(statement.lines)
        elif is_comment(text):
            comment = [*comment, *statement.lines] if comment[-1:] == [statement.head.start - 1] else [*statement.lines]
            if any(_LICENCE.search(lines[number - 1]) for number in statement.lines) or comment[0] in dropped:
                dropped.update(comment)
    kept: list[int] = []
    for number in whole:
        if number not in dropped and (lines[number - 1].strip() or kept[-1:] == [number - 1]):
            kept.append(number)
    return kept


def best_line(lines: Sequence[str], numbers: Sequence[int], weights: Mapping[int, float]) -> int:
    """The one that matches the question's terms best, with some credit for those around it."""
    terms = [count_terms(lines[number - 1]).keys() & weights.keys() for number in numbers]

    def value(at: int) -> float:
        around = set[int]().union(*terms[max(at - _NEARBY, 0) : at + _NEARBY + 1])
        return sum(weights[term] for term in terms[at]) + sum(weights[term] for term in around)

    return numbers[max(range(len(numbers)), key=value)]


def _pieces(
    lines: Sequence[str], statements: Sequence[Statement], heads: Sequence[range], uncut: float
) -> Iterator[_Piece]:
    for statement in statements:
        if not statement.body or size_of(lines, statement.lines) <= uncut:
            yield _Piece(statement.lines, heads)
            continue
        inner = (*heads, statement.head)
        yield from _pieces(lines, statement.body, inner, uncut)
        if statement.tail:
            yield _Piece(statement.tail, inner, is_tail=True)


def _distance(lines: range, focus: int) -> int:
    return max(lines.start - focus, focus - lines[-1], 0)
