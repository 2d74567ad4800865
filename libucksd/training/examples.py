"""Sets each question among other buckets' passages, as a query would."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from libucksd.buckets.registry import Registry
from libucksd.training.neural.messages import Example
from libucksd.training.samples import Sample

LIBRARIANS = 3


def examples_of(samples: Sequence[Sample], registry: Registry, chance: random.Random, first: int = 0) -> list[Example]:
    """Passages are numbered as in `samples`, from `first`."""
    by_bucket = defaultdict(list)
    for number, sample in enumerate(samples):
        by_bucket[sample.bucket].append(number)
    nearest = _nearest_buckets(registry, list(by_bucket))
    examples = []
    for number, sample in enumerate(samples):
        # One passage from each of the nearest buckets, and from its own where the repo has too few.
        pools = [[n for n in by_bucket[b] if samples[n].name != sample.name] for b in nearest[sample.bucket]]
        pools = list(filter(None, pools)) * LIBRARIANS
        for question, answer in (sample.facts | sample.others).items() if pools else ():
            negative, *others = (chance.choice(pool) + first for pool in [pools[0], *pools[: LIBRARIANS - 1]])
            place = chance.randrange(LIBRARIANS)
            right, wrong = (
                [[n] for n in (*others[:place], own, *others[place:])] for own in (number + first, negative)
            )
            examples.append(Example(question, answer, number + first, right, wrong))
    return examples


def _nearest_buckets(registry: Registry, buckets: list[int]) -> dict[int, list[int]]:
    """For each bucket, the others by the closeness of their centroids, and then itself."""
    centroids = np.array([registry.centroid(number) for number in buckets])
    return {
        bucket: [*(buckets[n] for n in np.argsort(-(centroids @ own))[:8] if buckets[n] != bucket), bucket]
        for bucket, own in zip(buckets, centroids, strict=True)
    }
