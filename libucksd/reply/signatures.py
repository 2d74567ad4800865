"""Chooses the one-line signatures that follow the bodies: the definitions that an answer is likeliest to need."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from libucksd.index.postings import Floats
from libucksd.reply.page import Page
from libucksd.search.central_agent import Route
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.terms import IDENTIFIER, defines, split, term

_SEEDS, _CLOSEST = 20, 4
_SIBLINGS = 40
_LINE_CHARS = 45  # What a signature takes besides its name, roughly.
_VOTES = ("match", "encloses", "used", "uses", "neighbour", "sibling")
FEATURES = (*_VOTES, "score", "name", "best file", "rarity", "test")


class Signature(NamedTuple):
    row: int  # Any chunk of its file.
    line: int
    name: str
    why: str


def signatures(route: Route, page: Page) -> Iterator[Signature]:
    """By worth for their length. Worth is a logistic model of the votes that each gets and of its traits."""
    candidates, features = candidate_signatures(route)
    weights = route.search.ranking.weights.signature
    worth = 1 / (1 + np.exp(-(features @ [weights[name] for name in FEATURES]) - weights["bias"]))
    shown, again = set(IDENTIFIER.findall(page.text())), route.search.ranking.weights.shown_already
    worth *= [(again if name in shown else 1) / (len(name) + _LINE_CHARS) for _, _, name, _ in candidates]
    return (candidates[at] for at in np.argsort(-worth, kind="stable").tolist())


def candidate_signatures(route: Route) -> tuple[list[Signature], Floats]:
    """The candidates, and a row of `FEATURES` for each."""
    return _Candidates(route).with_features()


class _Candidates:
    """The best matches vote for the definitions in, around, under and above them."""

    def __init__(self, route: Route) -> None:
        self._index, self._rows, self._ranking = route.search.index, route.rows, route.search.ranking
        self._scores = self._ranking.scores / self._ranking.scores[route.rows[0]]
        self._strengths = (self._scores[route.rows] ** 2 / (1 + 0.3 * np.arange(len(route.rows)))).tolist()
        self._votes: dict[str, dict[str, float]] = {kind: defaultdict(float) for kind in _VOTES}
        self._meant: dict[str, tuple[float, Signature]] = {}

    def with_features(self) -> tuple[list[Signature], Floats]:
        self._matches()
        self._used()
        self._users()
        self._nearby()
        index, candidates = self._index, [signature for _, signature in self._meant.values()]
        rows = np.array([signature.row for signature in candidates], int)
        files, names = index.file_of[rows], list(self._meant)
        found = np.bincount(index.find(list(map(_term_of, names))).which, minlength=len(names))
        is_chunk = np.array([index.chunk(row).name == name for row, _, name, _ in candidates], bool)
        name_match = self._ranking.signals["name"]
        traits = (
            self._scores[rows],
            np.where(is_chunk, name_match[rows], 0) / (name_match.max() or 1),
            files == index.file_of[self._rows[0]],
            -np.abs(np.log1p(found) - 2.5),  # A name that is everywhere tells little, and so does one that is unused.
            index.role_of[rows] == Role.TEST,
        )
        votes = np.sqrt([[self._votes[kind].get(name, 0) for name in names] for kind in _VOTES])
        return candidates, np.vstack([votes, *traits]).T

    def _vote(self, kind: str, row: int, line: int, name: str, vote: float) -> None:
        self._votes[kind][name] += vote
        if vote > self._meant.get(name, (-1,))[0]:  # Of namesakes, the one with the strongest vote is listed.
            self._meant[name] = (vote, Signature(row, line, name, kind))

    def _vote_for(self, kind: str, row: int, vote: float) -> None:
        if (chunk := self._index.chunk(row)).kind >= Kind.VARIABLE:
            self._vote(kind, row, chunk.line, chunk.name, vote)

    def _matches(self) -> None:
        index = self._index
        for row, strength in zip(self._rows, self._strengths, strict=True):
            self._vote_for("match", row, strength)
            if (chunk := index.chunk(row)).scope_line and chunk.kind >= Kind.VARIABLE:
                outer = index.row_at(index.file(row).path, chunk.scope_line)
                self._vote("encloses", outer, chunk.scope_line, index.chunk(outer).name, strength)

    def _used(self) -> None:
        """Of several definitions, one in the same file or a good match is meant."""
        index = self._index
        mentions: dict[str, float] = defaultdict(float)
        first_in: dict[str, int] = {}
        for row, strength in zip(self._rows[:_SEEDS], self._strengths, strict=False):
            for name in dict.fromkeys(IDENTIFIER.findall("\n".join(index.excerpt(row).body))):
                if len(name) > 2 and name != index.chunk(row).name:
                    mentions[name] += strength
                    first_in.setdefault(name, row)
        names = list(mentions)
        found = index.find([defines(name) for name in names])
        same_file = index.file_of[found.rows] == index.file_of[list(first_in.values())][found.which]
        fits = self._ranking.priors[found.rows] * (1 + self._scores[found.rows]) * np.where(same_file, 2, 1)
        order = np.lexsort((*index.tie_breakers(found.rows), -fits, found.which))
        for at in order[np.unique(found.which[order], return_index=True)[1]].tolist():
            name, row = names[found.which[at]], int(found.rows[at])
            chunk = index.chunk(row)
            if line := chunk.line if chunk.name == name else dict(chunk.members).get(name):
                # A plain word is as likely to be a local variable or prose.
                certainty = 0.1 if name.isalpha() and name[1:].islower() else 1
                self._vote("used", row, line, name, mentions[name] * certainty)

    def _users(self) -> None:
        index = self._index
        for row, strength in zip(self._rows[:_CLOSEST], self._strengths, strict=False):
            if (chunk := index.chunk(row)).kind >= Kind.VARIABLE and len(split(chunk.name)) > 1:
                users = index.find([_term_of(chunk.name)]).rows
                fits = self._ranking.priors[users] * (0.3 + self._scores[users])
                for at in np.lexsort((*index.tie_breakers(users), -fits))[:10]:
                    self._vote_for("uses", int(users[at]), strength * fits[at] / len(users) ** 0.3)

    def _nearby(self) -> None:
        index = self._index
        for row, strength in zip(self._rows[:_CLOSEST], self._strengths, strict=False):
            first, end = index.first_rows[index.file_of[row] : index.file_of[row] + 2].tolist()
            own = index.chunk(row)
            outer = own.line if own.kind is Kind.TYPE else own.scope_line
            around = range(max(row - _SIBLINGS // 2, first), min(row + _SIBLINGS // 2, end))
            siblings = [other for other in around if outer and other != row and index.chunk(other).scope_line == outer]
            for other in siblings:
                self._vote_for("sibling", other, strength / len(siblings) ** 0.5)
            for other in around:
                if 0 < abs(other - row) <= 5:
                    self._vote_for("neighbour", other, strength / abs(other - row))


@lru_cache(maxsize=8192)
def _term_of(name: str) -> int:
    return term(*split(name))
