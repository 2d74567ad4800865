"""What the best matches use and import. A link is by spelling alone."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from libucksd.index.index import lines_of
from libucksd.index.postings import Floats
from libucksd.search.candidates import Candidates
from libucksd.source.names import looks_like_code
from libucksd.source.terms import IDENTIFIER, defines

_BEST = 5
_PLAIN_WORD = 0.2  # It is as likely to be a local variable or prose.


def used_by_best(candidates: Candidates) -> Floats:
    """For each chunk. A name's vote is shared between its definitions."""
    index, terms, votes = candidates.index, [np.zeros(0, np.uint32)], [np.zeros(0)]
    for row in candidates.best_rows[:_BEST]:
        strength = candidates.rough[candidates.rows == row].item()
        chunk = index.chunk(row)
        own, trust = _links_in(index.file(row).parsed.text, chunk.start, chunk.end, chunk.name)
        terms.append(own)
        votes.append(strength**2 * trust)
    all_votes, found = np.concatenate(votes), index.find(np.concatenate(terms))
    shares = all_votes / np.maximum(np.bincount(found.which, minlength=len(all_votes)), 1)
    return candidates.own_rows.totals(found, shares)


@lru_cache(maxsize=256)
def _links_in(text: bytes, start: int, end: int, own_name: str) -> tuple[NDArray[np.uint32], Floats]:
    names = set(IDENTIFIER.findall("\n".join(lines_of(text)[start - 1 : end]))) - {own_name}
    links = list(map(_as_a_link, sorted(names)))
    return np.array([term for term, _ in links], np.uint32), np.array([trust for _, trust in links], float)


@lru_cache(maxsize=4096)
def _as_a_link(name: str) -> tuple[int, float]:
    """The term of its definitions, and how far it is trusted to mean one."""
    return defines(name), 1 if looks_like_code(name) else _PLAIN_WORD


def imported_by_best(candidates: Candidates) -> Floats:
    """For each candidate file."""
    files = [candidates.index.files[number] for number in candidates.files.tolist()]
    stems = [file.path.rpartition("/")[2].partition(".")[0].lower() for file in files]
    strengths, votes = candidates.best_in_file(candidates.rough), np.zeros(len(files))
    for at, leader in enumerate(files[:_BEST]):
        imports = set(leader.parsed.imports) - {stems[at]}
        votes += strengths[at] ** 2 * np.array([stem in imports for stem in stems])
    return votes
