"""How much of a question the repo has at all. The ranker only compares chunks, so it cannot tell that none will do."""

import numpy as np

from libucksd.search.candidates import Candidates
from libucksd.search.scores import count_each
from libucksd.source.terms import Field, is_searchable, name_term, split, term

_BEST = 10


def coverage_features(candidates: Candidates) -> dict[str, float]:
    """Shares of the title's words, each counted by its rarity."""
    index, question = candidates.index, candidates.search.question
    words = np.unique([term(word) for word in split(question.title) if is_searchable(word)]).astype(np.uint32)
    found, in_names = index.find(words), index.find(words | np.uint32(Field.NAME))
    in_paths = [index.find_in_paths(words | np.uint32(field)) for field in (Field.BODY, Field.NAME)]
    counts = count_each(found.which, len(words))
    # A rare word counts for more, but how rare a word can be must not depend on the repo's size.
    weights = -np.log((counts / index.size).clip(0.001, 0.5))
    weights /= weights.sum() or 1

    def share(*which: np.ndarray) -> float:
        is_held = np.zeros(len(words), bool)
        for own in which:
            is_held[own] = True
        return float(weights[is_held].sum())

    # Only the candidates' matches are gone through for each chunk.
    nearby, near_paths = candidates.own_rows.among(found), [candidates.own_files.among(own) for own in in_paths]

    def in_chunk(row: int) -> float:
        return share(nearby.which[nearby.rows == row], *(p.which[p.rows == index.file_of[row]] for p in near_paths))

    # A name that is written as code either is in the repo or is not.
    names = [key for name in question.names if name in question.title and (key := name_term(name))]
    known = len(np.unique(index.find(names).which))
    features = {
        "bias": 1,
        "in one chunk": max(map(in_chunk, candidates.best_rows[:_BEST]), default=0),
        "in the repo": share(np.flatnonzero(counts), *(paths.which for paths in in_paths)),
        "in names": share(in_names.which, *(paths.which for paths in in_paths)),
        "known name": min(known, 1),
        "unknown name": min(len(names) - known, 1),
        "length": float(np.log1p(len(words))),
    }
    if candidates.closeness:
        features["closest"] = candidates.closest
    return features
