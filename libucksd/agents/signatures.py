"""Chooses the one-line signatures that follow the bodies in a reply."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from libucksd.agents.central_agent import Route
from libucksd.memory.index import Index
from libucksd.source.chunk import Kind
from libucksd.source.terms import IDENTIFIER, defines, name_term

_SEEDS = 12
_CLOSEST = 3


class Signature(NamedTuple):
    row: int  # Any chunk of its file.
    line: int
    name: str


Votes = Iterator[tuple[Signature, float]]


def signatures(index: Index, route: Route) -> list[Signature]:
    """Best first: other good matches, and the definitions around, under and above the best ones."""
    votes: dict[tuple[int, int], float] = defaultdict(float)
    named: dict[tuple[int, int], Signature] = {}
    voter = _Voter(index, route)
    for source in (voter.matches(), voter.used(), voter.users(), voter.neighbours()):
        for signature, vote in source:
            place = (int(index.file_of[signature.row]), signature.line)
            votes[place] += vote
            named.setdefault(place, signature)
    return [named[place] for place in sorted(votes, key=lambda place: -votes[place])]


class _Voter:
    def __init__(self, index: Index, route: Route) -> None:
        self._index, self._rows, self._weights = index, route.rows, route.weights
        self._priors = route.ranking.priors
        self._scores = route.ranking.scores / route.ranking.scores[route.rows[0]]

    def _declared(self, row: int) -> Signature | None:
        chunk = self._index.chunk(row)
        return Signature(row, chunk.line, chunk.name) if chunk.kind >= Kind.VARIABLE else None

    def matches(self) -> Votes:
        for place, row in enumerate(self._rows):
            chunk, vote = self._index.chunk(row), self._scores[row] ** 2 / (1 + place / 20)
            if signature := self._declared(row):
                yield signature, vote
                if chunk.scope_line:
                    outer = self._index.chunk(self._index.row_at(self._index.file(row).path, chunk.scope_line))
                    yield Signature(row, chunk.scope_line, outer.name), vote * self._weights.enclosing
            else:
                yield Signature(row, chunk.line, chunk.name), vote / 3

    def used(self) -> Votes:
        """What the best matches mention. Of several definitions, one in the same file or a good match is meant."""
        index = self._index
        mentions: Counter[str] = Counter()
        mentioned_in: dict[str, set[int]] = defaultdict(set)
        for place, row in enumerate(self._rows[:_SEEDS]):
            vote, file = self._scores[row] ** 2 / (1 + 0.3 * place), int(index.file_of[row])
            for name in set(IDENTIFIER.findall("\n".join(index.excerpt(row).body))):
                if len(name) > 2:
                    mentions[name] += vote
                    mentioned_in[name].add(file)
        names = sorted(mentions)
        found = index.find([defines(name) for name in names])
        fits = self._priors[found.rows] * (1 + self._scores[found.rows])
        files = index.file_of[found.rows].tolist()
        fits *= [
            2 if file in mentioned_in[names[w]] else 1 for w, file in zip(found.which.tolist(), files, strict=True)
        ]
        order = np.lexsort((*index.tie_breakers(found.rows), -fits, found.which))
        for at in order[np.unique(found.which[order], return_index=True)[1]].tolist():
            name, row = names[found.which[at]], int(found.rows[at])
            chunk = index.chunk(row)
            if line := chunk.line if chunk.name == name else dict(chunk.members).get(name):
                # A plain word is as likely to be a local variable or prose.
                certainty = 0.4 if name.isalpha() and name[1:].islower() else 1
                vote = mentions[name] ** 0.7 * fits[at] ** 0.5 * certainty
                yield Signature(row, line, name), self._weights.used * vote

    def users(self) -> Votes:
        for place, row in enumerate(self._rows[:_CLOSEST]):
            signature = self._declared(row)
            if signature and (term := name_term(signature.name)):
                users = self._index.find([term]).rows
                fits = self._priors[users] * (0.3 + self._scores[users])
                for at in np.lexsort((*self._index.tie_breakers(users), -fits))[:8]:
                    if user := self._declared(int(users[at])):
                        yield user, self._weights.user * fits[at] / (1 + place) / len(users) ** 0.3

    def neighbours(self) -> Votes:
        index = self._index
        for place, row in enumerate(self._rows[:_CLOSEST]):
            first, end = index.first_rows[index.file_of[row] : index.file_of[row] + 2]
            for other in range(max(row - 3, first), min(row + 5, end)):
                if other != row and (signature := self._declared(other)):
                    yield signature, self._weights.neighbour / (1 + place) / abs(other - row) ** 0.5
