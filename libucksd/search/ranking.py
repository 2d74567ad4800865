"""Scores every chunk against a question: a sum of named signals, times a prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucksd.embeddings.vectors import Similarities
from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints, Matches
from libucksd.notes.finder import NoteMatch
from libucksd.search.corpus import Corpus
from libucksd.search.question import Question
from libucksd.search.weights import RankingWeights
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.terms import Field, defines

_UNRELATED, _RELATED = 0.2, 0.4  # Cosines.
_SHORT = 8  # Words.


class Ranking(NamedTuple):
    scores: Floats
    signals: dict[str, Floats]
    priors: Floats
    term_weights: dict[int, float]  # IDF times trust, for the terms that the repo has.
    names: frozenset[str]  # What the question may name exactly.
    weak: bool
    weights: RankingWeights


def rank(
    corpus: Corpus,
    question: Question,
    similarities: Similarities | None,
    notes: Sequence[NoteMatch],
    weights: RankingWeights,
) -> Ranking:
    index = corpus.index
    noted = {note.row: note.match for note in reversed(notes) if note.row is not None}  # A row's best note counts.
    terms = np.array([*question.words, *question.identifiers, *question.word_pairs, *question.abbreviations], np.uint32)
    body, name, scope = (index.find(terms | np.uint32(field)) for field in (Field.BODY, Field.NAME, Field.SCOPE))
    folder, stem = (index.find_in_paths(terms | np.uint32(field)) for field in (Field.BODY, Field.NAME))
    found = np.bincount(body.which, minlength=len(terms))
    in_names = np.bincount(np.r_[name.which[index.kinds[name.rows] >= Kind.VARIABLE], stem.which], None, len(terms))
    idf = np.log1p((index.size - found + 0.5) / (found + 0.5)) * _trust(question, in_names, weights)

    size, files = len(index.alive), len(index.files)
    signals = {
        "text": weights.text * _bm25(body, idf, index.words, index.size, index.alive),
        "name": weights.name * _name_match(name, idf, index.name_sizes),
        "scope": weights.scope * _totals(scope.rows, idf[scope.which], size),
        "definition": weights.definition * _definitions(index, question),
    }
    matched = np.asarray(sum(signals.values())) > 0
    is_spelled_out = _is_spelled_out(index, stem, len(terms) - len(question.abbreviations))
    whole_name = np.where(is_spelled_out, 1 + weights.whole_file_name, 1)
    of_files = {
        "file name": weights.file_name * _name_match(stem, idf, index.stem_sizes) * whole_name,
        "folder": weights.folder * _totals(folder.rows, idf[folder.which], files),
        "whole file": weights.whole_file * _whole_file(index, body, idf),
    }
    signals |= {signal: values[index.file_of] for signal, values in of_files.items()}
    # A file's signals lift its chunks that match. Its first chunk stands for a file that matches by name alone.
    matched[index.first_rows[stem.rows][np.diff(index.first_rows)[stem.rows] > 0]] = True
    priors = _priors(index, question, weights, corpus.within)
    scores = np.asarray(sum(signals.values())) * matched * priors
    top = float(scores.max(initial=0)) or 1.0
    if similarities:
        signals["meaning"] = weights.meaning * _meaning(similarities.chunks, scores, top)
        of_descriptions = top * np.nan_to_num(similarities.files - _UNRELATED).clip(0)
        signals["file meaning"] = weights.file_meaning * of_descriptions[index.file_of]
        scores += (signals["meaning"] + signals["file meaning"]) * priors * (matched | (similarities.chunks > _RELATED))
    if noted:
        signals["note"] = _totals(np.array([*noted]), 1.5 * top * np.array([*noted.values()]), size)
        scores += signals["note"] * priors

    best = int(scores.argmax()) if size else -1
    said = np.r_[body.which[body.rows == best], stem.which[stem.rows == (index.file_of[best] if size else -1)]]
    closeness = float(similarities.chunks[best]) if similarities else np.nan
    weak = best not in noted and _is_weak(question, idf, np.unique(said), found, closeness)
    term_weights = dict(zip(terms[found > 0].tolist(), idf[found > 0].tolist(), strict=True))
    return Ranking(scores, signals, priors, term_weights, frozenset(question.names), weak, weights)


def _totals(rows: Ints, values: Floats, size: int) -> Floats:
    return np.bincount(rows, values, size).astype(float, copy=False)


def _trust(question: Question, in_names: Ints, weights: RankingWeights) -> Floats:
    """How far each term can be taken to mean what was asked."""
    spelled = [1.0] * len(question.words) + [weights.spelled_identifier] * len(question.identifiers)
    guessed = [weights.word_pair] * len(question.word_pairs)
    shortened = [weights.abbreviation * (0.5 if size == 3 else 1) for size in question.abbreviations.values()]
    trust = np.array(spelled + guessed + shortened) * (1 - weights.never_a_name / (1 + in_names))
    first = len(spelled) + len(guessed)
    trust[first:] *= in_names[first:] > 0
    return np.asarray(trust)


def _bm25(matches: Matches, idf: Floats, lengths: Ints, count: int, live: NDArray[np.bool]) -> Floats:
    mean = max(int(lengths.sum(where=live)) / max(count, 1), 1)
    saturated = matches.counts / (matches.counts + 1.2 * (0.4 + 0.6 / mean * lengths[matches.rows]))
    return _totals(matches.rows, idf[matches.which] * saturated, len(lengths))


def _name_match(matches: Matches, idf: Floats, sizes: Ints) -> Floats:
    """Words that make up all of a short name count for more than the same words in a long one."""
    rows, of_match, counts = np.unique(matches.rows, return_inverse=True, return_counts=True)
    scores = np.zeros(len(sizes))
    scores[rows] = np.bincount(of_match, idf[matches.which]) * (1 + 0.5 * counts / sizes[rows]) / sizes[rows] ** 0.3
    return scores


def _is_spelled_out(index: Index, stem: Matches, unabbreviated: int) -> NDArray[np.bool]:
    """For each file, whether the question has every word of its name. A name of several has one more term."""
    said = np.bincount(stem.rows[stem.which < unabbreviated], minlength=len(index.files))
    return np.asarray(said >= np.where(index.stem_sizes > 2, index.stem_sizes - 1, index.stem_sizes))


def _whole_file(index: Index, body: Matches, idf: Floats) -> Floats:
    files = max(len(index.files), 1)
    counts = np.bincount(body.which * files + index.file_of[body.rows], body.counts)
    pairs = np.flatnonzero(counts)
    matches = Matches(pairs // files, pairs % files, counts[pairs].astype(int))
    return _bm25(matches, idf, index.file_words, len(index.live), index.live_files)


def _definitions(index: Index, question: Question) -> Floats:
    """The chunks that define what the question names. A name with many definitions says little."""
    found = index.find([defines(name) for name in question.names])
    rarity = np.log1p(index.size / np.bincount(found.which)[found.which])
    return _totals(found.rows, rarity * np.where(index.kinds[found.rows] == Kind.TYPE, 1, 0.75), len(index.alive))


def _meaning(similarities: Floats, lexical: Floats, top: float) -> Floats:
    """Cosines, on the scale of the lexical scores. A chunk with no vector yet is taken to be as close as it reads."""
    closest = float(np.nanmax(similarities, initial=_RELATED))
    closeness = np.clip(similarities - _UNRELATED, 0, None) / (closest - _UNRELATED)
    return np.where(np.isnan(closeness), lexical, top * closeness)


def _priors(index: Index, question: Question, weights: RankingWeights, within: NDArray[np.bool]) -> Floats:
    roles = np.array([1.0, *(getattr(weights, role.name.lower()) for role in Role if role is not Role.SOURCE)])
    roles[list(question.roles)] = weights.asked_for if len(question.words) <= _SHORT else weights.mentioned
    return np.asarray(roles[index.role_of] * within[index.file_of])


def _is_weak(question: Question, idf: Floats, said: Ints, found: Ints, closeness: float) -> bool:
    """Whether the best chunk has only a word or two of a question that is about something else."""
    count = len(question.words)
    words = said[said < count]
    names_it = ((said >= count) & (said < count + len(question.identifiers))).any()
    elsewhere = (4 * (found[:count] == 0).sum() >= count or closeness < _UNRELATED) and not closeness > _RELATED
    return bool(elsewhere and not names_it and len(words) <= 2 and idf[words].sum() < 0.35 * idf[:count].sum())
