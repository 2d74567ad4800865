"""The ranker's weights. `tests.bench.ranker` fits them, and docs/benchmarks.md says what each is worth."""

import math
from collections.abc import Mapping
from importlib.resources import files

import msgspec
from msgspec.structs import astuple


class Model(msgspec.Struct, frozen=True):
    """Each table has a weight for the features that it names."""

    file: dict[str, float]  # Which file is needed.
    chunk: dict[str, float]  # Which chunk of a file is, given that the file is.
    # From the log of those two shares' product to the log odds that a chunk is needed, since several may be.
    calibration: dict[str, float]


class Blend(msgspec.Struct, frozen=True):
    """A fault is mostly in long code that branches, and an explanation often in a comment or a small definition."""

    fault: Model
    question: Model

    def at(self, share: float) -> Model:
        """For a text that is a question with this probability."""

        def between(fault: dict[str, float], question: dict[str, float]) -> dict[str, float]:
            return {name: weight + share * (question[name] - weight) for name, weight in fault.items()}

        return Model(*map(between, astuple(self.fault), astuple(self.question)))


class Weights(msgspec.Struct, frozen=True):
    by_words: Blend
    by_meaning: Blend  # Once embeddings are ready.
    is_a_question: dict[str, float]  # And not a report.
    has_answer: dict[str, float]  # Whether the repo is the one that the question is about.
    has_answer_by_meaning: dict[str, float]


def probability(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    """By a logistic model."""
    return 1 / (1 + math.exp(-sum(weight * features[name] for name, weight in weights.items())))


SHIPPED = msgspec.json.decode(files("libucksd.search").joinpath("weights.json").read_bytes(), type=Weights)
