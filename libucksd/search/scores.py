"""How well chunks and files match a question's terms. The ranker's features are made from these.

What chooses the candidates is worked out for the whole repo, at a cost that follows the terms' postings. The rest is
worked out for the candidates alone.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from libucksd.index.arrays import distinct, run_lengths, run_starts
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints, Matches
from libucksd.search.question import Question
from libucksd.source.chunk import Kind
from libucksd.source.terms import Field


class Sparse(NamedTuple):
    """A score that is 0 for most rows, or for most files."""

    rows: Ints  # In order.
    values: Floats

    @classmethod
    def of(cls, values: Mapping[int, float]) -> "Sparse":
        rows = sorted(values)
        return cls(np.array(rows, int), np.array([values[row] for row in rows], float))

    def at(self, rows: Ints) -> Floats:
        if not len(self.rows):
            return np.zeros(len(rows))
        places = self.rows[:-1].searchsorted(rows)
        return np.where(self.rows[places] == rows, self.values[places], 0)

    def relative(self) -> "Sparse":
        return Sparse(self.rows, relative(self.values))


class Rows:
    """A few of an index's rows, or of its files, in any order."""

    def __init__(self, numbers: Ints, total: int) -> None:
        self.numbers = numbers
        self._has = np.zeros(total, bool)
        self._has[numbers] = True
        self._places = np.empty(total, np.int32)  # Never filled, so most of it is never given memory.
        self._places[numbers] = np.arange(len(numbers))

    def __len__(self) -> int:
        return len(self.numbers)

    def place_of(self, number: int) -> int:
        if not self._has[number]:
            raise KeyError(number)
        return int(self._places[number])

    def find(self, rows: Ints) -> tuple[Ints, Ints]:
        """The positions in `rows` that have one of these, and its position among these."""
        at = self._has.take(rows).nonzero()[0]
        return at, self._places[rows[at]]

    def among(self, matches: Matches) -> Matches:
        """The matches in these rows."""
        at = self.find(matches.rows)[0]
        return Matches(*(column[at] for column in matches))

    def own(self, matches: Matches) -> Matches:
        """The same, with each row given by its position among these."""
        at, places = self.find(matches.rows)
        return Matches(matches.which[at], places, matches.counts[at])

    def totals(self, matches: Matches, weights: Floats) -> Floats:
        """For each, the sum of the weights of the terms that it has."""
        own = self.own(matches)
        return totals(own.rows, weights[own.which], len(self))


class Scores:
    """Each property is worked out when it is first read. A chunk's are indexed by row, and a file's by its number."""

    def __init__(self, index: Index, question: Question) -> None:
        self._index, self._abbreviations = index, question.abbreviations
        terms = list({**question.title_terms, **question.terms})
        self._terms = np.array(terms, np.uint32)
        self._in_whole = np.array([question.terms.get(term, 0) for term in terms])
        self._in_title = np.array([question.title_terms.get(term, 0) for term in terms])
        self._is_all_title = np.array_equal(self._in_whole, self._in_title)

    def prepare(self) -> None:
        """Work out what every ranking reads."""
        _ = self.most_words, self.name, self.file_name, self.whole_file, self._in_scopes

    @cached_property
    def term_weights(self) -> dict[int, float]:
        """For every term of the question, whether or not the repo has it."""
        return dict(zip(self._terms.tolist(), ((self._in_whole + self._in_title) * self._idf).tolist(), strict=True))

    @cached_property
    def text(self) -> Floats:
        """BM25 of the whole question."""
        return self._bm25(self._in_whole, self._body, self._counts)

    @cached_property
    def title(self) -> Floats:
        if self._is_all_title:
            return self.text
        return self._bm25(self._in_title, self._title_body, self._counts[self._title_matches])

    @cached_property
    def _highest(self) -> tuple[float, float]:
        text = self.text.max(initial=0) or 1
        return text, text if self._is_all_title else self.title.max(initial=0) or 1

    def words(self, rows: Ints) -> Floats:
        """The sum of `text` and `title`, each as a share of the repo's highest."""
        return self.text[rows] / self._highest[0] + self.title[rows] / self._highest[1]

    @cached_property
    def most_words(self) -> Floats:
        """For each file, what none of its chunks' `words` exceeds."""
        text = self._best_in_files(self.text) / self._highest[0]
        return text + (text if self._is_all_title else self._best_in_files(self.title) / self._highest[1])

    def match(self, rows: Ints) -> Floats:
        """`words`, as a share of the repo's highest."""
        return self.words(rows) / self._highest_words

    @cached_property
    def _highest_words(self) -> float:
        # Some chunk has the highest `text`, so the best sum is at least 1.
        files = np.flatnonzero(self.most_words >= (2 if self._is_all_title else 1))
        return float(self.words(self._index.rows_in(files)).max(initial=0) or 1)

    @cached_property
    def name(self) -> Sparse:
        return _name_match(self._in_names, self._in_whole * self._idf, self._index.name_sizes)

    def abbreviated_name(self, rows: Rows) -> Floats:
        index, terms = self._index, np.array(list(self._abbreviations), np.uint32)
        found = rows.own(index.find(terms | Field.NAME.value))
        if not len(found.rows):
            return np.zeros(len(rows))
        used = distinct(found.which)
        idf = _idf(count_each(index.find(terms[used]).which, len(used)), index.size)
        weights = idf * np.array(list(self._abbreviations.values()))[used]
        scores = _name_match(
            found._replace(which=used.searchsorted(found.which)), weights, index.name_sizes[rows.numbers]
        )
        return scores.at(np.arange(len(rows)))

    def code_words(self, rows: Rows) -> Floats:
        """BM25 without the words that the repo uses only in prose: they are rare in code, but say little."""
        defined = self._in_names.which[self._index.kinds[self._in_names.rows] >= Kind.VARIABLE.value]
        counts = np.bincount(np.concatenate([defined, self._in_stems.which]), minlength=len(self._terms))
        weights = self._in_whole * counts / (1.0 + counts) * self._idf
        at, places = rows.find(self._body.rows)
        return totals(places, weights[self._body.which[at]] * self._counts[at], len(rows))

    def covered(self, rows: Rows) -> Floats:
        """The weight of the terms that a chunk has, however often. Its names and its class's count too."""
        size, weights = len(rows), self._in_whole * self._idf
        body, names, scopes = map(rows.own, (self._body, self._in_names, self._in_scopes))
        pairs = distinct(np.concatenate([own.which * size + own.rows for own in (body, names, scopes)]))
        which, places = np.divmod(pairs, max(size, 1))
        return totals(places, weights[which], size)

    def scope(self, rows: Rows) -> Floats:
        return rows.totals(self._in_scopes, self._in_whole * self._idf)

    @cached_property
    def file_name(self) -> Sparse:
        return _name_match(self._in_stems, self._in_whole * self._idf, self._index.stem_sizes)

    def file_name_share(self, files: Rows) -> Floats:
        """How many of its words the question has. A name of several words has one more term, for them all."""
        sizes = self._index.stem_sizes[files.numbers]
        words = np.maximum(sizes - (sizes > 2), 1)
        return np.minimum(files.totals(self._in_stems, np.ones(len(self._terms))) / words, 1)

    def folder(self, files: Rows) -> Floats:
        return files.totals(self._index.find_in_paths(self._terms), self._in_whole * self._idf)

    @cached_property
    def whole_file(self) -> Floats:
        """BM25 of the title, with each file as one document."""
        index, (which, rows, counts) = self._index, self._title_body
        files = index.file_of.take(rows)
        starts = run_starts(files, which)
        sums = np.add.reduceat(counts, starts, dtype=np.int32)
        found = Matches(which[starts], files[starts].astype(np.intp), sums)
        idf = _idf(count_each(found.which, len(self._terms)), len(index.live))
        saturated = _saturated(found, index.file_words, index.total_words, len(index.live))
        return totals(found.rows, (self._in_title * idf)[found.which] * saturated, len(index.files))

    @cached_property
    def _in_scopes(self) -> Matches:
        return self._index.find(self._terms | Field.SCOPE.value)

    @cached_property
    def _in_names(self) -> Matches:
        return self._index.find(self._terms | Field.NAME.value)

    @cached_property
    def _in_stems(self) -> Matches:
        return self._index.find_in_paths(self._terms | Field.NAME.value)

    @cached_property
    def _body(self) -> Matches:
        return self._index.find(self._terms)

    @cached_property
    def _title_matches(self) -> Ints | slice:
        return slice(None) if self._in_title.all() else np.flatnonzero((self._in_title > 0)[self._body.which])

    @cached_property
    def _title_body(self) -> Matches:
        return Matches(*(column[self._title_matches] for column in self._body))

    @cached_property
    def _idf(self) -> Floats:
        return _idf(count_each(self._body.which, len(self._terms)), self._index.size)

    @cached_property
    def _counts(self) -> Floats:
        return _saturated(self._body, self._index.words, self._index.total_words, self._index.size)

    def _bm25(self, weights: Floats, matches: Matches, counts: Floats) -> Floats:
        values = (weights * self._idf).take(matches.which)
        values *= counts
        return totals(matches.rows, values, len(self._index.alive))

    def _best_in_files(self, scores: Floats) -> Floats:
        best, rows = np.zeros(len(self._index.files)), (scores > 0).nonzero()[0]
        np.maximum.at(best, self._index.file_of.take(rows), scores.take(rows))
        return best


def totals(rows: Ints, values: Floats | Ints, size: int) -> Floats:
    return np.bincount(rows, values, size).astype(float, copy=False)


def relative(values: Floats) -> Floats:
    """As shares of the largest, so that short and long questions are on one scale."""
    return values / (values.max(initial=0) or 1)


def _idf(found: Ints, count: int) -> Floats:
    return np.asarray(np.log1p((count - found + 0.5) / (found + 0.5)))


def count_each(which: Ints, terms: int) -> Ints:
    """How many matches each term has. They come in long runs, which `np.bincount` is slow on."""
    starts = run_starts(which)
    return np.bincount(which[starts], run_lengths(starts, len(which)), terms).astype(int)


def _saturated(matches: Matches, lengths: Ints, total: int, count: int) -> Floats:
    """In place, since there may be a million matches."""
    mean = max(total / max(count, 1), 1)
    shares = lengths.take(matches.rows) * (0.6 / mean)
    shares += 0.4
    shares *= 1.2
    shares += matches.counts
    return np.asarray(np.divide(matches.counts, shares, out=shares))


def _name_match(matches: Matches, weights: Floats, sizes: Ints) -> Sparse:
    """Words that make up all of a short name count for more than the same words in a long one."""
    order = np.argsort(matches.rows, kind="stable")  # It merges the terms' lists, which are in order already.
    starts = run_starts(matches.rows[order])
    rows, counts = matches.rows[order[starts]], run_lengths(starts, len(order))
    sums, own = totals(np.repeat(np.arange(len(rows)), counts), weights[matches.which[order]], len(rows)), sizes[rows]
    return Sparse(rows, sums * (1 + 0.5 * counts / own) / own**0.3)
