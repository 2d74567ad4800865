"""A few telling lines from the likeliest files, to choose among the leads by."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from libucksd.reply.page import Quote
from libucksd.reply.selection import is_an_import
from libucksd.search.central_agent import Route
from libucksd.search.intents.findings import Hit
from libucksd.search.ranking import Ranking
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import count_terms

_LEAST_SHARE, _CHUNKS_IN_A_FILE = 0.15, 12
_MOST_LINES, _MOST_IN_A_FILE = 8, 6
_LEAST = 0.3  # Of the best line's value.
_NEXT_IN_A_FILE = 0.8
_SAME_WORDS = 0.6  # For each line already taken from the file that has just those words.
_COMMENT = 0.5
_COMMON_LINES = 8  # A word on so many lines of a file says half as much about each.
_MAX_LINE_CHARS = 300
_NOT_CODE = (Role.DATA, Role.HISTORY, Role.FOREIGN)


class _Line(NamedTuple):
    value: float
    row: int
    number: int
    terms: frozenset[int]


def glimpses(route: Route, passages: Sequence[Quote], scale: float) -> list[Hit]:
    """The best first, of those that the passages lack. A larger `scale` gives more."""
    search, ranking = route.search, route.ranking
    assert ranking
    quoted = {(int(search.index.file_of[quote.row]), number) for quote in passages for number in quote.numbers}
    roles = search.index.roles
    shares = [(file, share) for file, share in ranking.of_files.items() if roles.item(file) not in _NOT_CODE]
    files = [file for at, (file, share) in enumerate(shares) if not at or share >= _LEAST_SHARE / scale]
    ranked = [
        _in_order([line for line in _lines(search, ranking, file) if (file, line.number) not in quoted])
        for file in files
    ]
    best = list(islice(heapq.merge(*ranked, key=lambda line: -line.value), round(_MOST_LINES * scale)))
    return [Hit(line.row, line.number, "words") for line in best if line.value >= _LEAST / scale * best[0].value]


def _lines(search: Search, ranking: Ranking, file: int) -> Iterator[_Line]:
    index, weights = search.index, search.scores.term_weights
    rows = ranking.rows_in(file)[:_CHUNKS_IN_A_FILE]
    found = [
        (row, number, text, frozenset(count_terms(text).keys() & weights.keys()))
        for row in rows
        for number, text in enumerate(index.excerpt(row).body, index.chunk(row).start)
        if len(text) <= _MAX_LINE_CHARS and not is_an_import(text)
    ]
    counts = Counter(term for *_, terms in found for term in terms)
    shares = {row: (ranking.of_rows[row] / ranking.of_rows[rows[0]]) ** 0.15 for row in rows}
    for row, number, text, terms in found:
        if terms:
            likelihood = ranking.of_files[file] ** 0.4 * shares[row]
            is_prose = is_comment(text) and index.chunk(row).kind is not Kind.TEXT
            yield _Line(
                likelihood * _weight(terms, weights, counts) * (_COMMENT if is_prose else 1), row, number, terms
            )


def _weight(terms: Collection[int], weights: Mapping[int, float], counts: Mapping[int, int]) -> float:
    return sum(weights[term] / (1 + counts[term] / _COMMON_LINES) for term in terms)


def _in_order(lines: list[_Line]) -> list[_Line]:
    """One file's best, each worth less for those before it."""
    taken: list[_Line] = []
    while lines and len(taken) < _MOST_IN_A_FILE:
        repeats = Counter(line.terms for line in taken)
        best = max(lines, key=lambda line: (line.value * _SAME_WORDS ** repeats[line.terms], -line.number))
        lines = [line for line in lines if line is not best]
        taken.append(
            best._replace(value=best.value * _SAME_WORDS ** repeats[best.terms] * _NEXT_IN_A_FILE ** len(taken))
        )
    return taken
