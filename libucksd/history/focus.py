"""Lets the words of a question choose among the lines of some code, and among its commits."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from libucksd.history.commits import Commit
from libucksd.history.story import Entry
from libucksd.source.terms import is_searchable, split, term

MESSAGE_CHARS = 2000
_FEW_WORDS = 2
_LEAST_SHARE = 0.6  # Of the best commit's score.
_stem = lru_cache(maxsize=8192)(term)


def stems(text: str) -> set[int]:
    """A lone digit counts, since it may be the very value that is asked about."""
    return {_stem(word) for word in set(split(text)) if is_searchable(word) or word.isdigit()}


OF_THE_ASKING = stems(
    "code function method class type file package use instead rather just own way like start begin before anything "
    "since reason rationale need"
)


class Focus(NamedTuple):
    words: frozenset[int]
    lines: Mapping[int, frozenset[int]]  # Today's lines that have any of the words, each with those.
    topic: frozenset[int] = frozenset()  # What the question and the code are about. It chooses no commit.
    is_lost: bool = False  # The words are of something that the code once had.

    @classmethod
    def of(cls, words: set[int], lines: Mapping[int, str]) -> "Focus":
        shared = {number: frozenset(words & stems(text)) for number, text in lines.items()} if words else {}
        return cls(frozenset(words), {number: own for number, own in shared.items() if own})

    def best_lines(self) -> list[int]:
        """A word that is on many lines says little about any."""
        counts = Counter(word for own in self.lines.values() for word in own)
        return sorted(self.lines, key=lambda number: -sum(counts[word] ** -0.5 for word in self.lines[number]))

    def best_commits(self, entries: Sequence[Entry], commits: Mapping[str, Commit]) -> list[Entry]:
        """None, if no commit has any of the words."""
        scores = {entry.commit: self.score(entry, commits[entry.commit].message) for entry in entries}
        least = max(_LEAST_SHARE * max(scores.values(), default=0), 1)
        best = sorted((own for own in entries if scores[own.commit] >= least), key=lambda own: -scores[own.commit])
        # One that only moved the code brings in no word, and yet its message may be the answer.
        said = {own.commit: len(self.words & stems(commits[own.commit].message[:MESSAGE_CHARS])) for own in entries}
        fullest = max(entries, key=lambda own: said[own.commit], default=None)
        if best and fullest and said[fullest.commit] >= max(said[best[0].commit], _FEW_WORDS) and fullest not in best:
            best.insert(1, fullest)
        return best

    def score(self, entry: Entry, message: str = "") -> int:
        """To bring a word into the code or take it out counts for more than to edit a line that has it."""
        owned = {word for number in entry.lines for word in self.lines.get(number, ())}
        score = (0 if self.is_lost else len(owned)) + len(self.words & stems(message[:MESSAGE_CHARS]))
        if not entry.step:
            return score
        before, after = (stems("\n".join(line.text for line in own)) for own in (entry.step.before, entry.step.after))
        score += 2 * len(self.words & (before ^ after))
        if self.is_lost and score and before - after:
            score += 1 + len(self.words & (before - after))
        return score


NO_FOCUS = Focus(frozenset(), {})
