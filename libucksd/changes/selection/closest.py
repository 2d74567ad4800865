"""Of the many tests in a file that may reach a change, those that spell what its lines do."""

import math
from collections import Counter
from collections.abc import Sequence, Set

import numpy as np

from libucksd.changes.selection.suite import tests_in
from libucksd.index.index import Index, lines_of
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import count_terms

_MOST, _SHARE_OF_THE_BEST = 3, 0.65
_IN_ITS_NAME = 3  # Times the weight of a word in its body.


def closest_tests(index: Index, path: str, changed: Sequence[str], reaching: Set[int] | None) -> list[str]:
    """`reaching` are lines that lead to the change. If they are given, only the tests that have one count."""
    lines, tests = lines_of(index.files[index.live[path]].parsed.text), tests_in(index, path)
    tests = {name: own for name, own in tests.items() if reaching is None or not reaching.isdisjoint(own)}
    terms = list(count_terms("\n".join(changed)))
    frequencies = index.frequencies(np.array(terms, np.uint32)).tolist()
    rarity = {term: math.log(1 + index.size / (1 + count)) for term, count in zip(terms, frequencies, strict=True)}
    shared = {
        name: rarity.keys() & count_terms("\n".join(lines[at - 1] for at in own if not is_comment(lines[at - 1])))
        for name, own in tests.items()
    }
    counts = Counter(term for own in shared.values() for term in own)

    def score(name: str) -> float:
        named = count_terms(name)
        weights = {term: rarity[term] * math.log(len(tests) / counts[term]) for term in shared[name]}
        return sum(weight * (_IN_ITS_NAME if term in named else 1) for term, weight in weights.items())

    scores = {name: score(name) for name in tests}
    least = _SHARE_OF_THE_BEST * max(scores.values(), default=0)
    return [name for name in sorted(scores, key=lambda name: -scores[name]) if scores[name] > least][:_MOST]
