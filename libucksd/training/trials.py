"""The questions that strategies are scored on. Every answer is renamed, so that no model can know it already."""

import random
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.index.symbols import find_symbols
from libucksd.reply.librarian import Librarian, librarians_of
from libucksd.reply.translator import Draft
from libucksd.search import central_agent
from libucksd.search.corpus import Corpus
from libucksd.search.intents.findings import UNANSWERED
from libucksd.search.question import Question
from libucksd.search.search import Search
from libucksd.thinking.strategy import Evidence
from libucksd.training.examples import LIBRARIANS, examples_of
from libucksd.training.renaming import Renaming
from libucksd.training.samples import code_rows, collect_samples, renamed, samples_in
from libucksd.training.wordings import plainly

_FUNCTION_TOKENS = range(135, 270)  # At 4 characters each, which is about 150 to 300 of a model's own.


class Trial(NamedTuple):
    question: str
    answers: list[str]
    right: list[Evidence]
    wrong: list[Evidence]


def with_given_passages(corpus: Corpus, count: int) -> list[Trial]:
    """Functions that are never trained on, each among two from the nearest buckets."""
    chance = random.Random(1)
    samples = [
        renamed(s, chance) for s in collect_samples(corpus.registry, corpus.tables.parsers) if s.held_out and s.facts
    ]
    examples = examples_of(samples, corpus, chance)

    def evidence(librarians: list[list[int]]) -> list[Evidence]:
        return [Evidence(samples[n].path, samples[n].code, samples[n].code, str(n)) for own in librarians for n in own]

    chosen = chance.sample(examples, min(len(examples), count))
    return [Trial(e.question, [e.answer], evidence(e.librarians), evidence(e.wrong)) for e in chosen]


def with_retrieved_passages(corpus: Corpus, count: int) -> list[Trial]:
    """The three best chunks of a real query, right or not. Every fourth question asks about two functions."""
    registry, index, chance = corpus.registry, corpus.registry.index, random.Random(1)
    rows = (r for r in code_rows(index) if index.tokens[r] in _FUNCTION_TOKENS)
    samples = samples_in(
        registry, corpus.tables.parsers, (r for r in rows if len(find_symbols(index, index.chunk(r).name)) == 1)
    )
    facts = list(islice(((plainly(fact, s.name), fact.answer, s.name) for s in samples for fact in s.facts), 2 * count))
    chance.shuffle(facts)
    trials: list[Trial] = []
    while facts and len(trials) < count:
        asked = [first := facts.pop()]
        if len(trials) % 4 == 3:
            asked += islice((f for f in facts if f[2] != first[2] and f[1] not in first[0] and first[1] not in f[0]), 1)
            facts = [fact for fact in facts if fact not in asked]
        question, answers = " ".join(fact[0] for fact in asked), [fact[1] for fact in asked]
        rename = Renaming(answers, chance)
        found = _best_evidence(corpus, question)
        evidence = [item._replace(quoted=rename(item.whole), whole=rename(item.whole)) for item in found]
        trials.append(Trial(question, list(map(rename, answers)), evidence, []))
    return trials


def with_own_questions(asked: Sequence[tuple[str, list[str]]], drafts: Sequence[Draft]) -> list[Trial]:
    """Each with the passages of its real reply. Its wrong ones are those of another question."""
    chance, trials = random.Random(1), []
    for (question, answers), draft in zip(asked, drafts, strict=True):
        rename, offers = Renaming(answers, chance), draft.packed.offers
        found = [item for librarian in librarians_of(draft.route, offers) for item in librarian.evidence(offers)]
        evidence = [item._replace(quoted=rename(item.quoted), whole=rename(item.whole)) for item in found]
        trials.append(Trial(question, list(map(rename, answers)), evidence, []))
    return [trial._replace(wrong=trials[number - 1].right) for number, trial in enumerate(trials)]


def _best_evidence(corpus: Corpus, question: str) -> list[Evidence]:
    search = Search(corpus, Question.parse(question), DEFAULT_TOKENS)
    route = central_agent.route(search, UNANSWERED, None, LIBRARIANS)
    librarians = [Librarian(route, bucket) for bucket in route.buckets]
    found = [item for librarian in librarians for item in librarian.evidence(librarian.offers(0))]
    return sorted(found, key=lambda item: -item.score)[:LIBRARIANS]
