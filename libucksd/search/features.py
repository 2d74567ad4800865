"""What the ranker knows of each candidate file and chunk. To add a feature, add a row and fit the weights again."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from libucksd.index.arrays import distinct, positions_of, run_lengths, run_starts
from libucksd.index.postings import Floats, Ints
from libucksd.search.candidates import TESTS_AND_DOCS, Candidates, known
from libucksd.search.links import imported_by_best, used_by_best
from libucksd.search.phrases import shared_pairs, shared_runs
from libucksd.search.scores import Sparse, relative, totals
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

Feature = Callable[[Candidates], Floats]
BEST_CHUNK = "best chunk"  # A file's feature that the chunks' weights decide: the highest of their sums.
_SIDE_ROLES = (Role.EXAMPLE, Role.FOREIGN, Role.DATA, Role.DECLARATIONS)
_NOT_CODE = (Role.TEMPLATE, Role.STYLE, Role.SQL, Role.MANIFEST, Role.CONFIG)


def _of_rows(c: Candidates, values: Mapping[int, float]) -> Floats:
    return Sparse.of(values).at(c.rows)


def _branching(branches: Floats | Ints, tokens: Floats | Ints) -> Floats:
    """Conditions in 50 tokens. Faults and behaviour are where code decides."""
    return np.asarray(50.0 * branches / (tokens + 50.0))


def _logic(c: Candidates) -> Floats:
    return _branching(c.sum_in_file(c.index.traits.branches[c.rows]), c.sum_in_file(c.index.tokens[c.rows]))


def _neighbours(c: Candidates) -> Floats:
    """The better match of the chunks above and below it in its file."""
    own = c.match
    above, below = np.empty(len(own)), np.empty(len(own))
    above[1:], below[:-1] = own[:-1], own[1:]
    above[c.starts], below[c.starts - 1] = 0, 0
    return np.maximum(above, below)


def _bucket_best(c: Candidates) -> Floats:
    buckets = c.buckets
    best = np.zeros(buckets.size)
    np.maximum.at(best, buckets.of_rows, c.match_in_buckets)
    return best[buckets.of_chunks]


def _bucket_mean(c: Candidates, of_rows: Floats) -> Floats:
    """The mean of its chunks' dot products with the question is that of its centroid, which so needs no storing."""
    known = ~np.isnan(of_rows)
    places, size = c.buckets.of_rows[known], c.buckets.size
    means = totals(places, of_rows[known], size) / np.maximum(np.bincount(places, minlength=size), 1)
    return np.asarray(means[c.buckets.of_chunks])


def _file_meaning(c: Candidates) -> Floats:
    assert c.closeness
    return known(c.closeness.of_files(c.files))


def _gathered(c: Candidates, of_chunks: Floats) -> Floats:
    """A file's best score, and a little for each one that comes near it."""
    return np.asarray(c.sum_in_file(relative(of_chunks) ** 4) ** 0.25)


def _has_role(c: Candidates, roles: Collection[Role]) -> Floats:
    of_roles = np.zeros(len(Role))
    of_roles[list(map(int, roles))] = 1
    return of_roles[c.index.roles[c.files]]


def _is_inline_test(c: Candidates) -> Floats:
    kinds = c.search.question.kinds
    is_inline = c.index.role_of[c.rows] != c.for_chunks(c.index.roles[c.files])
    return np.asarray(is_inline * (-1.0 if Role.TEST in kinds.asked else 1.0))


def _is_side_matter(c: Candidates) -> Floats:
    """Examples, data, others' code, and bundles: files that are made of copies of much smaller ones."""
    index, kinds = c.index, c.search.question.kinds
    roles = [role for role in _SIDE_ROLES if role not in kinds.asked | kinds.mentioned]
    sizes = c.sum_in_file(index.tokens[c.rows])
    own_sizes, keys = c.for_chunks(sizes), index.keys[c.rows]
    order = keys.argsort()
    starts = run_starts(keys[order])
    smallest = np.empty(len(keys))  # Of the files that have the same chunk.
    smallest[order] = np.minimum.reduceat(own_sizes[order], starts).repeat(run_lengths(starts, len(keys)))
    copied = c.sum_in_file(index.tokens[c.rows] * (2 * smallest < own_sizes)) / sizes
    return np.maximum(_has_role(c, roles), copied)


def _source_in_group(c: Candidates, groups: Ints, amounts: Ints | None = None) -> Floats:
    """For each candidate, the total of the source files that are in its group, or else their number."""
    is_source = c.index.live_files & (c.index.roles == Role.SOURCE.value)
    own, starts = distinct(groups[c.files]), run_starts(groups)  # A folder's files are mostly next to each other.
    sums = np.add.reduceat(is_source if amounts is None else is_source * amounts, starts, dtype=int)
    runs, places = positions_of(own, groups[starts])
    return totals(places, sums[runs], len(own))[own.searchsorted(groups[c.files])]


def _folder_size(c: Candidates) -> Floats:
    return np.log1p(_source_in_group(c, c.index.folders))


def _main_tree(c: Candidates) -> Floats:
    """How much of the source is under its top folder: little for scripts and tools."""
    words = _source_in_group(c, c.index.top_folders, c.index.file_words) + 100
    return np.asarray(np.log(words / words.max()))


def _unless_asked(feature: Feature) -> Feature:
    """Where source lives says nothing about where a stylesheet or a manifest does."""
    return lambda c: np.zeros(len(c.files)) if c.search.question.kinds.asked else feature(c)


CHUNK_FEATURES: dict[str, Feature] = {
    "words": lambda c: relative(c.covered),
    "title": lambda c: relative(c.scores.title[c.rows]),
    "name": lambda c: np.log1p(c.name),
    "short name": lambda c: np.log1p(c.scores.abbreviated_name(c.own_rows)),
    "scope": lambda c: relative(c.scores.scope(c.own_rows)),
    "named": lambda c: np.log1p(_of_rows(c, c.mentions.definitions)),
    "quoted": lambda c: np.log1p(_of_rows(c, shared_runs(c.search.question, c.best_words))),
    "frame": lambda c: _of_rows(c, c.mentions.frames),
    "used by the best": lambda c: np.sqrt(used_by_best(c)),
    "neighbours": _neighbours,
    "bucket's best": _bucket_best,
    "bucket's centroid": lambda c: _bucket_mean(c, c.match_in_buckets),
    "size": lambda c: np.log(c.index.tokens[c.rows] + 10.0),
    "function": lambda c: (c.index.kinds[c.rows] == Kind.FUNCTION.value).astype(float),
    "branching": lambda c: _branching(c.index.traits.branches[c.rows], c.index.tokens[c.rows]),
    "comments": lambda c: c.index.traits.comments[c.rows] / 100,
    "inline test": _is_inline_test,
}
FILE_FEATURES: dict[str, Feature] = {
    "whole file": lambda c: relative(c.scores.whole_file[c.files]),
    "code words": lambda c: _gathered(c, c.scores.code_words(c.own_rows)),
    "density": lambda c: np.sqrt(relative(c.sum_in_file(c.match) / c.sizes)),
    "phrases": lambda c: np.log1p(c.best_in_file(_of_rows(c, shared_pairs(c.search.question, c.best_words)))),
    "names": lambda c: _gathered(c, c.name),
    "defines": lambda c: np.log1p(c.best_in_file(_of_rows(c, c.mentions.definitions))),
    "file name": lambda c: relative(c.scores.file_name.at(c.files)),
    "whole file name": lambda c: c.scores.file_name_share(c.own_files) ** 2,
    "opening": lambda c: c.match[c.starts],
    "folder": lambda c: np.log1p(c.scores.folder(c.own_files)),
    "path": lambda c: Sparse.of(c.mentions.paths).at(c.files),
    "imported by the best": imported_by_best,
    "logic": _logic,
    "folder size": _unless_asked(_folder_size),
    "main tree": _unless_asked(_main_tree),
    "depth": lambda c: np.log1p([c.index.files[number].relative.count("/") for number in c.files]),
    "tests or docs": lambda c: _has_role(c, set(TESTS_AND_DOCS) - c.search.question.kinds.asked),
    "not code": lambda c: _has_role(c, set(_NOT_CODE) - c.search.question.kinds.asked),
    "side matter": _is_side_matter,
    "kind asked for": lambda c: _has_role(c, c.search.question.kinds.asked),
    "kind mentioned": lambda c: _has_role(c, c.search.question.kinds.mentioned),
}
CHUNK_MEANING_FEATURES: dict[str, Feature] = {
    "meaning": lambda c: c.meaning,
    "bucket's meaning": lambda c: _bucket_mean(c, c.meaning_in_buckets),
}
FILE_MEANING_FEATURES: dict[str, Feature] = {
    "closest chunk": lambda c: c.best_in_file(c.meaning),
    "description": _file_meaning,
}
