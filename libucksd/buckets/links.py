"""The links between chunks that the index alone shows, so that grouping never waits for references to be resolved."""

import posixpath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from libucksd.index.index import File, Index
from libucksd.index.postings import Floats, Ints
from libucksd.source.chunk import Kind
from libucksd.source.terms import FIELD_MASK, Field

_FEW_USERS = 3  # What more chunks use is a utility, and says less about each of them.


def whole_names(index: Index, rows: Ints) -> Ints:
    """For each chunk, the term that stands for its name where that is used, or 0."""
    return _whole_names(*index.terms_of(rows)[:2], len(rows))


def _whole_names(which: Ints, terms: Ints, count: int) -> Ints:
    names = np.zeros(count, np.uint32)
    is_in_name = terms & FIELD_MASK == Field.NAME
    # The term of a whole name follows those of its words, and the last one assigned stays.
    names[which[is_in_name]] = terms[is_in_name] - np.uint32(Field.NAME)
    return names


class Uses(NamedTuple):
    """Pairs of chunks, by their positions, of which the first spells the second's name."""

    users: Ints
    used: Ints
    strengths: Floats  # From 0 to 1.


def uses_among(index: Index, rows: Ints, which: Ints, terms: Ints) -> Uses:
    """Given the chunks' terms. A name counts if only one of them has it."""
    names, kinds = _whole_names(which, terms, len(rows)), index.kinds[rows]
    # A function whose name is one word is as often a variable or prose.
    is_distinct = (kinds == Kind.TYPE) | ((kinds >= Kind.VARIABLE) & (index.name_sizes[rows] > 1))
    candidates = np.flatnonzero(is_distinct)
    known, firsts, counts = np.unique(names[candidates], return_index=True, return_counts=True)
    known, definers = known[counts == 1], candidates[firsts[counts == 1]]
    places = np.searchsorted(known, terms).clip(max=len(known) - 1)
    spellings = np.flatnonzero(known[places] == terms) if len(known) else places[:0]
    users, used = which[spellings], definers[places[spellings]]
    users, used = users[users != used], used[users != used]
    return Uses(users, used, np.minimum(_FEW_USERS / np.bincount(used)[used], 1).astype(np.float32))


def imports_among(files: Sequence[File]) -> Floats:
    """1 where the first file's imports name the second."""
    by_stem: dict[str, list[int]] = {}
    for position, file in enumerate(files):
        by_stem.setdefault(posixpath.basename(file.path).partition(".")[0].lower(), []).append(position)
    imports = np.zeros((len(files), len(files)), np.float32)
    for position, file in enumerate(files):
        imports[position, [other for stem in by_stem.keys() & file.parsed.imports for other in by_stem[stem]]] = 1
    return imports
