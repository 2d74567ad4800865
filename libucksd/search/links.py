"""What the best matches use and import. A link is by spelling alone."""

from collections import Counter

import numpy as np

from libucksd.index.postings import Floats
from libucksd.search.candidates import Candidates
from libucksd.source.names import looks_like_code
from libucksd.source.terms import IDENTIFIER, defines

_BEST = 5
_PLAIN_WORD = 0.2  # It is as likely to be a local variable or prose.


def used_by_best(candidates: Candidates) -> Floats:
    """For each chunk. A name's vote is shared between its definitions."""
    index, votes = candidates.index, Counter[str]()
    rows = candidates.best_rows(_BEST)
    for row, strength in zip(rows.tolist(), candidates.chosen_by.at(rows).tolist(), strict=True):
        names = set(IDENTIFIER.findall("\n".join(index.excerpt(row).body))) - {index.chunk(row).name}
        for name in sorted(names):
            votes[name] += strength**2 * (1 if looks_like_code(name) else _PLAIN_WORD)
    found = index.find(list(map(defines, votes)))
    shares = np.array(list(votes.values())) / np.bincount(found.which, minlength=len(votes)).clip(1)
    return candidates.own_rows.totals(found, shares)


def imported_by_best(candidates: Candidates) -> Floats:
    """For each candidate file."""
    files = [candidates.index.files[number] for number in candidates.files.tolist()]
    stems = [file.path.rpartition("/")[2].partition(".")[0].lower() for file in files]
    strengths, votes = candidates.best_in_file(candidates.rough), np.zeros(len(files))
    for at, leader in enumerate(files[:_BEST]):
        imports = set(leader.parsed.imports) - {stems[at]}
        votes += strengths[at] ** 2 * np.array([stem in imports for stem in stems])
    return votes
