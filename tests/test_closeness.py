import numpy as np
import pytest

from libucksd.embeddings.closeness import Closeness, Embedded
from libucksd.embeddings.scale import Scale
from libucksd.embeddings.table import Table


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


@pytest.fixture
def vectors():
    return unit(np.random.default_rng(0).normal(size=(20_000, 200)))


def closeness(question, *repos):
    return Closeness(question, Scale(0, 1), [Embedded(Table.of(own), slots, slots[:2]) for own, slots in repos])


def test_cosines_are_those_of_the_vectors_in_each_repo(vectors):
    first, second = (vectors[:3], np.array([2, -1, 0])), (vectors[3:5], np.array([1, 0]))
    found, cosines = closeness(vectors[4], first, second), vectors[:5] @ vectors[4]
    expected = [cosines[3], cosines[2], np.nan, cosines[4]]
    assert found.of_rows(np.array([4, 0, 1, 3])) == pytest.approx(expected, abs=0.005, nan_ok=True)
    assert found.of_files(np.array([2])) == pytest.approx([1], abs=0.005)
    assert found.nearest().tolist() == [0, 2, 3, 4]


def test_the_nearest_are_few_and_hold_the_closest_that_are_allowed(vectors):
    close = [7, 9_000, 19_999]
    found = closeness(unit(vectors[close].sum(axis=0)), (vectors, np.arange(len(vectors))))
    assert set(close) <= set(found.nearest())
    assert len(found.nearest()) < len(vectors) / 10
    assert found.nearest(np.arange(len(vectors)) < 5).tolist() == [0, 1, 2, 3, 4]
