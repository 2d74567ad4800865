"""Vectors of what chunks are about, from their words alone, so grouping never waits for a model."""

import numpy as np

from libucksd.index.index import Index
from libucksd.index.postings import Floats, Ints
from libucksd.source.terms import FIELD_MASK, Field, count_terms

WIDTH = 384
_LABEL_SHARE = 0.2


def weighted_terms(index: Index, rows: Ints) -> tuple[Ints, Ints, Floats]:
    """TF-IDF: the position in `rows`, the term and its weight."""
    return _weighted(index, *index.terms_of(rows))


def _weighted(index: Index, which: Ints, terms: Ints, counts: Ints) -> tuple[Ints, Ints, Floats]:
    body = terms & FIELD_MASK == Field.BODY
    which, terms = which[body], terms[body]
    distinct, inverse = np.unique(terms, return_inverse=True)
    return which, terms, (1 + np.log(counts[body], dtype=np.float32)) * index.rarity(distinct)[inverse]


def topic_vectors(index: Index, rows: Ints, terms: tuple[Ints, Ints, Ints] | None = None) -> Floats:
    """One unit vector a chunk. `terms` are those of `Index.terms_of`, if the caller has them."""
    return _hashed(*_weighted(index, *(terms or index.terms_of(rows))), len(rows))


def _label_vector(index: Index, label: str) -> Floats:
    terms = np.fromiter(count_terms(label), np.uint32)
    return _hashed(np.zeros(len(terms), int), terms, index.rarity(terms), 1).ravel()


def centroid(chunk_vectors: Floats, label: Floats) -> Floats:
    return normalized((1 - _LABEL_SHARE) * chunk_vectors.mean(axis=0) + _LABEL_SHARE * label)


def topic_centroid(index: Index, rows: Ints, label: str) -> Floats:
    return centroid(topic_vectors(index, rows), _label_vector(index, label))


def normalized(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9), np.float32)


def _hashed(which: Ints, terms: Ints, weights: Floats, count: int) -> Floats:
    """Each term adds to one of WIDTH columns with a sign of its own, which keeps cosines about as they were."""
    signed = np.where(terms & 4, weights, -weights)
    sums = np.bincount(which * WIDTH + (terms >> 3) % WIDTH, signed, count * WIDTH)
    return normalized(sums.reshape(count, WIDTH).astype(np.float32))
