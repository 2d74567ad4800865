"""Sets each question among the other passages that a query finds for it."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.search.corpus import Corpus
from libucksd.search.question import Question
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.training import wordings
from libucksd.training.neural.messages import Example
from libucksd.training.samples import Sample

LIBRARIANS = 3
_FACTS_A_SAMPLE = 3


def examples_of(samples: Sequence[Sample], corpus: Corpus, chance: random.Random, first: int = 0) -> list[Example]:
    """Passages are numbered as in `samples`, from `first`. Only those are used, since each must be encoded."""
    numbers, examples = {sample.row: number for number, sample in enumerate(samples)}, []
    for number, sample in enumerate(samples):
        for question, answer, line, sentence in _quiz(sample, chance):
            found = rank(Search(corpus, Question.parse(question), DEFAULT_TOKENS)).of_rows
            pool = [numbers[row] for row in found if row in numbers]
            pool += chance.sample(range(len(samples)), min(len(samples), 2 * LIBRARIANS))
            rivals = [n + first for n in dict.fromkeys(pool) if samples[n].name != sample.name]
            if rivals:
                *others, negative = islice(rivals * LIBRARIANS, LIBRARIANS)
                place = chance.randrange(LIBRARIANS)
                right, wrong = (
                    [[n] for n in (*others[:place], own, *others[place:])] for own in (number + first, negative)
                )
                examples.append(Example(question, answer, line, sentence, number + first, right, wrong))
    return examples


def _quiz(sample: Sample, chance: random.Random) -> Iterator[tuple[str, str, int | None, str]]:
    """Facts of different kinds, or the commonest would be nearly all."""
    by_kind = {fact.kind: fact for fact in chance.sample(sample.facts, len(sample.facts))}
    for fact in chance.sample(list(by_kind.values()), min(len(by_kind), _FACTS_A_SAMPLE)):
        yield wordings.in_any_words(fact, sample.name, chance), fact.answer, fact.line, wordings.sentence(fact)
    for question, answer in sample.others.items():
        yield question, answer, None, answer
