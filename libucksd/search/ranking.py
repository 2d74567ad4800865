"""Gives each chunk the probability that it is needed: its file's share of the files, times its share of the file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from libucksd.embeddings.closeness import Closeness
from libucksd.index.arrays import run_lengths
from libucksd.index.postings import Floats, Ints
from libucksd.search.candidates import Candidates, candidates_of
from libucksd.search.coverage import coverage_features
from libucksd.search.features import (
    BEST_CHUNK,
    CHUNK_FEATURES,
    CHUNK_MEANING_FEATURES,
    FILE_FEATURES,
    FILE_MEANING_FEATURES,
    Feature,
)
from libucksd.search.scores import Rows, relative
from libucksd.search.search import Search
from libucksd.search.weights import Model, probability
from libucksd.source.files.roles import Role

NO_ANSWER = 0.12  # The probability that the repo has one.
_LEAST_SHARE = 1e-12
_FOREIGN = -2.5  # Not fitted: the repos that the weights come from have few such files.
_LIKELY_SPAN = 300  # The chunks within this factor of the likeliest are put in order first.
_LONG = 40  # Words.
_CHUNKS_FOR_A_PART = 3


class _Probabilities(Mapping[int, float]):
    """By row, the likeliest first. Few of the thousands are ever read."""

    def __init__(self, rows: Rows, values: Floats) -> None:
        self._rows, self._values = rows, values

    def __getitem__(self, row: int) -> float:
        return float(self._values[self._rows.place_of(row)])

    def __iter__(self) -> Iterator[int]:
        values = self._values.astype(np.float32)
        is_likely = values >= values.max(initial=0) / _LIKELY_SPAN
        for part in (is_likely, ~is_likely):
            yield from self._rows.numbers[part][np.argsort(-values[part], kind="stable")].tolist()

    def __len__(self) -> int:
        return len(self._values)


@dataclass(frozen=True)
class Ranking:
    """Arrays follow the candidates' rows or files. They are ordered in float32, so that rounding breaks no tie."""

    candidates: Candidates
    probabilities: Floats
    file_shares: Floats
    chunk_signals: Mapping[str, Floats]  # Each feature times its weight.
    file_signals: Mapping[str, Floats]

    @cached_property
    def of_rows(self) -> Mapping[int, float]:
        return _Probabilities(self.candidates.own_rows, self.probabilities)

    @cached_property
    def of_files(self) -> dict[int, float]:
        """By file number, the likeliest first."""
        order = np.argsort(-self.file_shares.astype(np.float32), kind="stable")
        return dict(zip(self.candidates.files[order].tolist(), self.file_shares[order].tolist(), strict=True))

    def best_row(self, file: int) -> int:
        return self.rows_in(file)[0]

    def rows_in(self, file: int) -> list[int]:
        """The likeliest first."""
        candidates = self.candidates
        at = candidates.files.tolist().index(file)
        start = candidates.starts.item(at)
        own = self.probabilities[start : start + candidates.sizes.item(at)]
        return list(candidates.rows[start + (-own.astype(np.float32)).argsort(kind="stable")].tolist())

    @cached_property
    def is_weak(self) -> bool:
        """Whether the repo most likely has no answer."""
        candidates = self.candidates
        search = candidates.search
        if not len(candidates.files):
            return True
        if search.notes or candidates.mentions.frames or search.question.kinds.asked:
            return False
        # A report with a vague title has its evidence further down.
        if len(search.question.terms) > 4 * len(search.question.title_terms):
            return False
        weights = search.weights.has_answer_by_meaning if candidates.closeness else search.weights.has_answer
        return probability(weights, coverage_features(candidates)) < NO_ANSWER


def rank(search: Search, closeness: Closeness | None = None) -> Ranking:
    ranking = _rank_whole(search, closeness)
    for part in search.question.parts:
        ranking = _with_part(ranking, _rank_whole(search.about(part), None))
    return ranking


def _with_part(whole: Ranking, part: Ranking) -> Ranking:
    """The parts of a question do not compete, as the answers to one part do."""
    probabilities, file_shares = whole.probabilities.copy(), whole.file_shares.copy()
    best = np.argsort(-part.probabilities.astype(np.float32), kind="stable")[:_CHUNKS_FOR_A_PART]
    at, places = whole.candidates.own_rows.find(part.candidates.rows[best])
    probabilities[places] = np.maximum(probabilities[places], part.probabilities[best[at]])
    at, places = whole.candidates.own_files.find(part.candidates.files)
    file_shares[places] = np.maximum(file_shares[places], part.file_shares[at])
    return replace(whole, probabilities=probabilities, file_shares=file_shares)


def _rank_whole(search: Search, closeness: Closeness | None) -> Ranking:
    candidates = candidates_of(search, closeness)
    if not len(candidates.files):
        return Ranking(candidates, np.zeros(0), np.zeros(0), {}, {})
    model = (search.weights.by_meaning if closeness else search.weights.by_words).at(search.is_a_question)
    chunk_signals = _signals(candidates, CHUNK_FEATURES | CHUNK_MEANING_FEATURES, model.chunk)
    chunk_sums = np.sum(list(chunk_signals.values()), axis=0)
    best_chunk = {BEST_CHUNK: lambda c: c.best_in_file(chunk_sums)}
    file_signals = _signals(candidates, FILE_FEATURES | FILE_MEANING_FEATURES | best_chunk, model.file)
    file_signals["generated or vendored"] = _FOREIGN * _is_foreign_and_unnamed(candidates)
    if search.question.kinds.asked:
        file_signals["asked outright"] = _lift_asked_kind(candidates, np.sum(list(file_signals.values()), axis=0))
    file_shares = softmax(np.sum(list(file_signals.values()), axis=0), np.zeros(1, int))
    shares = candidates.for_chunks(file_shares) * softmax(chunk_sums, candidates.starts)
    probabilities = calibrated(model, shares, len(search.question.words))
    return Ranking(candidates, *_with_notes(candidates, probabilities, file_shares), chunk_signals, file_signals)


def softmax(sums: Floats, starts: Ints) -> Floats:
    """Within each group. `starts` are the groups' first positions."""
    sizes = run_lengths(starts, len(sums))
    powers = np.exp(sums - np.repeat(np.maximum.reduceat(sums, starts), sizes))
    return np.asarray(powers / np.repeat(np.add.reduceat(powers, starts), sizes))


def calibration_features(shares: Floats, words: int) -> dict[str, Floats]:
    """The longer a question is, the more places its answer rests on."""
    shares, ones = shares.clip(_LEAST_SHARE, 0.999), np.ones(len(shares))
    return {"bias": ones, "share": np.log(shares / (1 - shares)), "length": ones * np.log1p(min(words, _LONG))}


def calibrated(model: Model, shares: Floats, words: int) -> Floats:
    features = calibration_features(shares, words)
    return np.asarray(1 / (1 + np.exp(-sum(weight * features[name] for name, weight in model.calibration.items()))))


def _signals(
    candidates: Candidates, features: Mapping[str, Feature], weights: Mapping[str, float]
) -> dict[str, Floats]:
    return {name: weight * features[name](candidates) for name, weight in weights.items()}


def _is_foreign_and_unnamed(candidates: Candidates) -> Floats:
    """A generated client has every word of the code that it was made from, and is never the place to change."""
    index, mentions = candidates.index, candidates.mentions
    is_foreign = index.roles[candidates.files] == Role.FOREIGN.value
    if not is_foreign.any():
        return np.zeros(len(is_foreign))
    named = [*mentions.paths, *index.file_of[[*mentions.frames, *mentions.definitions]]]
    return np.asarray(is_foreign & ~np.isin(candidates.files, named), float)


def _lift_asked_kind(candidates: Candidates, sums: Floats) -> Floats:
    """Someone who asks for a stylesheet gets one first, if any has half as much of the question as the best chunk."""
    index, covered = candidates.index, candidates.best_in_file(relative(candidates.covered))
    fits = np.isin(index.roles[candidates.files], list(candidates.search.question.kinds.asked)) & (covered >= 0.5)
    if not fits.any() or fits[sums.argmax()]:
        return np.zeros(len(sums))
    return np.asarray(fits * (sums.max() - sums[fits].max() + 1))


def _with_notes(candidates: Candidates, probabilities: Floats, file_shares: Floats) -> tuple[Floats, Floats]:
    """A note that matches the question says outright which code it is about."""
    noted = np.zeros(len(probabilities))
    for note in reversed(candidates.search.notes):
        noted[candidates.rows == note.row] = note.match
    file_notes = candidates.best_in_file(noted)
    return np.maximum(probabilities, noted), np.maximum(file_shares * (1 - file_notes.max()), file_notes)
