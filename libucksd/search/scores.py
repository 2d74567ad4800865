"""How well every chunk and file matches a question's terms. The ranker's features are made from these."""

from functools import cached_property

import numpy as np

from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints, Matches
from libucksd.search.question import Question
from libucksd.source.chunk import Kind
from libucksd.source.terms import Field


class Scores:
    """Each is worked out when it is first read. A chunk's are indexed by row, and a file's by its number."""

    def __init__(self, index: Index, question: Question) -> None:
        self._index, self._abbreviations = index, question.abbreviations
        terms = list({**question.title_terms, **question.terms})
        self._terms = np.array(terms, np.uint32)
        self._in_whole = np.array([question.terms.get(term, 0) for term in terms])
        self._in_title = np.array([question.title_terms.get(term, 0) for term in terms])

    @cached_property
    def term_weights(self) -> dict[int, float]:
        """For every term of the question, whether or not the repo has it."""
        return dict(zip(self._terms.tolist(), ((self._in_whole + self._in_title) * self._idf).tolist(), strict=True))

    @cached_property
    def text(self) -> Floats:
        """BM25 of the whole question."""
        return self._bm25(self._in_whole)

    @cached_property
    def title(self) -> Floats:
        return self._bm25(self._in_title)

    @cached_property
    def name(self) -> Floats:
        return _name_match(self._in_names, self._in_whole * self._idf, self._index.name_sizes)

    @cached_property
    def abbreviated_name(self) -> Floats:
        terms = np.array(list(self._abbreviations), np.uint32)
        found = self._index.find(terms | np.uint32(Field.NAME))
        idf = _idf(np.bincount(self._index.find(terms).which, minlength=len(terms)), self._index.size)
        return _name_match(found, idf * list(self._abbreviations.values()), self._index.name_sizes)

    @cached_property
    def code_words(self) -> Floats:
        """BM25 without the words that the repo uses only in prose: they are rare in code, but say little."""
        defined = self._in_names.which[self._index.kinds[self._in_names.rows] >= Kind.VARIABLE]
        counts = np.bincount(np.r_[defined, self._in_stems.which], minlength=len(self._terms))
        return self._bm25(self._in_whole * counts / (1.0 + counts))

    @cached_property
    def covered(self) -> Floats:
        """The weight of the terms that a chunk has, however often. Its names and its class's count too."""
        size, weights, body = len(self._index.alive), self._in_whole * self._idf, self._body
        which, rows = (
            np.r_[self._in_names.which, self._in_scopes.which],
            np.r_[self._in_names.rows, self._in_scopes.rows],
        )
        others = np.setdiff1d(which.astype(np.int64) * size + rows, body.which.astype(np.int64) * size + body.rows)
        return totals(body.rows, weights[body.which], size) + totals(others % size, weights[others // size], size)

    @cached_property
    def _in_scopes(self) -> Matches:
        return self._index.find(self._terms | np.uint32(Field.SCOPE))

    @cached_property
    def _in_names(self) -> Matches:
        return self._index.find(self._terms | np.uint32(Field.NAME))

    @cached_property
    def _in_stems(self) -> Matches:
        return self._index.find_in_paths(self._terms | np.uint32(Field.NAME))

    @cached_property
    def scope(self) -> Floats:
        found = self._in_scopes
        return totals(found.rows, (self._in_whole * self._idf)[found.which], len(self._index.alive))

    @cached_property
    def file_name(self) -> Floats:
        return _name_match(self._in_stems, self._in_whole * self._idf, self._index.stem_sizes)

    @cached_property
    def file_name_share(self) -> Floats:
        """How many of its words the question has. A name of several words has one more term, for them all."""
        sizes = self._index.stem_sizes
        words = np.where(sizes > 2, sizes - 1, sizes).clip(1)
        return np.asarray(np.bincount(self._in_stems.rows, minlength=len(sizes)) / words).clip(max=1)

    @cached_property
    def folder(self) -> Floats:
        found = self._index.find_in_paths(self._terms)
        return totals(found.rows, (self._in_whole * self._idf)[found.which], len(self._index.files))

    @cached_property
    def whole_file(self) -> Floats:
        """BM25 of the title, with each file as one document."""
        index, files = self._index, max(len(self._index.files), 1)
        which, rows, counts = (column[self._in_title[self._body.which] > 0] for column in self._body)
        pairs, of_match = np.unique(which.astype(np.int64) * files + index.file_of[rows], return_inverse=True)
        found = Matches(pairs // files, pairs % files, np.bincount(of_match, counts).astype(int))
        idf = _idf(np.bincount(found.which, minlength=len(self._terms)), len(index.live))
        saturated = _saturated(found, index.file_words, int(index.file_words[index.live_files].sum()), len(index.live))
        return totals(found.rows, (self._in_title * idf)[found.which] * saturated, len(index.files))

    @cached_property
    def _body(self) -> Matches:
        return self._index.find(self._terms)

    @cached_property
    def _idf(self) -> Floats:
        return _idf(np.bincount(self._body.which, minlength=len(self._terms)), self._index.size)

    @cached_property
    def _counts(self) -> Floats:
        index = self._index
        return _saturated(self._body, index.words, int(index.words.sum(where=index.alive)), index.size)

    def _bm25(self, weights: Floats) -> Floats:
        return totals(self._body.rows, (weights * self._idf)[self._body.which] * self._counts, len(self._index.alive))


def totals(rows: Ints, values: Floats | Ints, size: int) -> Floats:
    return np.bincount(rows, values, size).astype(float, copy=False)


def relative(values: Floats) -> Floats:
    """As shares of the largest, so that short and long questions are on one scale."""
    return values / (values.max(initial=0) or 1)


def _idf(found: Ints, count: int) -> Floats:
    return np.asarray(np.log1p((count - found + 0.5) / (found + 0.5)))


def _saturated(matches: Matches, lengths: Ints, total: int, count: int) -> Floats:
    mean = max(total / max(count, 1), 1)
    return np.asarray(matches.counts / (matches.counts + 1.2 * (0.4 + 0.6 / mean * lengths[matches.rows])))


def _name_match(matches: Matches, weights: Floats, sizes: Ints) -> Floats:
    """Words that make up all of a short name count for more than the same words in a long one."""
    rows, of_match, counts = np.unique(matches.rows, return_inverse=True, return_counts=True)
    scores, own = np.zeros(len(sizes)), sizes[rows]
    scores[rows] = np.bincount(of_match, weights[matches.which]) * (1 + 0.5 * counts / own) / own**0.3
    return scores
