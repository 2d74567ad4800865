"""How much of a question the repo has at all. The ranker only compares chunks, so it cannot tell that none will do."""

import numpy as np

from libucksd.search.candidates import Candidates
from libucksd.search.scores import count_each
from libucksd.source.terms import Field, is_searchable, name_term, split, term

_BEST = 10


def coverage_features(candidates: Candidates) -> dict[str, float]:
    """Shares of the title's words, each counted by its rarity."""
    index, question = candidates.index, candidates.search.question
    words = np.array(sorted({term(word) for word in split(question.title) if is_searchable(word)}), np.uint32)
    found, in_names = index.find(words), index.find(words | Field.NAME.value)
    in_paths = [index.find_in_paths(words | field.value) for field in (Field.BODY, Field.NAME)]
    counts = count_each(found.which, len(words))
    # A rare word counts for more, but how rare a word can be must not depend on the repo's size.
    weights = -np.log((counts / index.size).clip(0.001, 0.5))
    weights /= weights.sum() or 1

    def share(*which: np.ndarray) -> float:
        is_held = np.zeros(len(words), bool)
        for own in which:
            is_held[own] = True
        return float(weights[is_held].sum())

    # Which words each of the best chunks has, in its text or its path.
    best = np.array(candidates.best_rows[:_BEST], int)
    is_in_best = np.zeros((len(best), len(words)), bool)
    nearby = [(candidates.own_rows.among(found), best)]
    nearby += [(candidates.own_files.among(own), index.file_of[best]) for own in in_paths]
    for matches, numbers in nearby:
        chunks, at = (numbers[:, None] == matches.rows).nonzero()
        is_in_best[chunks, matches.which[at]] = True

    # A name that is written as code either is in the repo or is not.
    names = [key for name in question.names if name in question.title and (key := name_term(name))]
    known = len(np.unique(index.find(names).which)) if names else 0
    features = {
        "bias": 1,
        "in one chunk": float((is_in_best @ weights).max(initial=0)),
        "in the repo": share(np.flatnonzero(counts), *(paths.which for paths in in_paths)),
        "in names": share(in_names.which, *(paths.which for paths in in_paths)),
        "known name": min(known, 1),
        "unknown name": min(len(names) - known, 1),
        "length": float(np.log1p(len(words))),
    }
    if candidates.closeness:
        features["closest"] = candidates.closest
    return features
