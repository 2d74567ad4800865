"""A query from start to end. Each step takes frozen values and returns one."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from itertools import chain

from msgspec.structs import replace

from libucks_client.calls import Query, QueryOptions
from libucks_client.errors import as_unicode
from libucks_client.protocol import DEFAULT_TOKENS, Answer, Match, Timings
from libucksd.base.turns import Turns
from libucksd.embeddings.closeness import Closeness
from libucksd.embeddings.keeper import Meaning
from libucksd.reply import translator
from libucksd.reply.explanation import explain
from libucksd.reply.opening import title_of
from libucksd.reply.prose import write_prose
from libucksd.reply.repeats import Given
from libucksd.reply.translator import Draft, Prose
from libucksd.search import central_agent
from libucksd.search.corpus import Corpus
from libucksd.search.intents.findings import Backfill, Findings
from libucksd.search.intents.table import described_in, findings_of, prepare_for
from libucksd.search.question import Question
from libucksd.search.search import Search
from libucksd.thinking.context import ModelContext
from libucksd.thinking.strategies import STRATEGIES


async def answer(
    query: Query,
    corpus: Corpus,
    meaning_of: Callable[[str], Awaitable[Meaning]],
    context: ModelContext,
    turns: Turns,
) -> Answer:
    answers: list[Answer] = []
    for question in [query.question, *query.also]:
        answers.append(await _answer(replace(query, question=question), answers, corpus, meaning_of, context, turns))
    return _joined(answers)


async def _answer(
    query: Query,
    earlier: Sequence[Answer],
    corpus: Corpus,
    meaning_of: Callable[[str], Awaitable[Meaning]],
    context: ModelContext,
    turns: Turns,
) -> Answer:
    options = query.options
    strategy = STRATEGIES[options.get("strategy") or corpus.settings.config.model.strategy]
    draft = await draft_for(query.question, options, earlier, corpus, meaning_of, turns, context.job.arrived)
    prose = await write_prose(draft, strategy, context, query.prose_patience_s) if strategy else Prose()
    reply = translator.render(draft, prose)

    passages, leads, total_s = list(reply.page.passages()), list(reply.page.places()), context.job.age
    timings = Timings(round(prose.first_token_s or total_s, 4), round(total_s, 4))
    explanations = explain(reply.page, draft.route.ranking) if options.get("explain") else None
    matches = matches_of(draft.route.findings)
    return Answer(reply.text, reply.prose, corpus.registry.pending, passages, leads, matches, timings, explanations)


async def draft_for(
    question: str,
    options: QueryOptions,
    earlier: Sequence[Answer],
    corpus: Corpus,
    meaning_of: Callable[[str], Awaitable[Meaning]],
    turns: Turns,
    arrived: float,
) -> Draft:
    top_k = options.get("top_k") or corpus.settings.config.routing.top_k
    max_tokens, described = options.get("max_tokens", DEFAULT_TOKENS), described_in(question)
    closeness = (await meaning_of(described)).closeness if described else None
    search, findings = await turns.run(partial(_read, corpus, question, max_tokens, closeness), arrived)
    if findings.later:
        findings = await turns.run_beside(findings.later)
    meaning = Meaning() if findings.backfill is Backfill.NONE else await meaning_of(search.question.prose)
    return await turns.run(partial(draft_reply, search, findings, meaning, top_k, earlier), arrived)


def prepare(question: str) -> None:
    """Import and compile what reading this question needs."""
    prepare_for(Question.parse(question).text)


def draft_reply(
    search: Search, findings: Findings, meaning: Meaning, top_k: int, earlier: Sequence[Answer] = ()
) -> Draft:
    route = central_agent.route(search, findings, meaning.closeness, top_k)
    title = title_of(search.question.text) if earlier else search.corpus.title
    draft = translator.fit(route, title, is_by_words_alone=meaning.is_late)
    if not earlier:
        return draft
    return draft._replace(packed=draft.packed._replace(page=draft.packed.page.after(Given.in_answers(earlier))))


def matches_of(findings: Findings) -> list[Match] | None:
    if findings.matches is None:
        return None
    return [Match(as_unicode(file.relative), line, sure, file.repo or None) for file, line, sure in findings.matches]


def _joined(answers: Sequence[Answer]) -> Answer:
    first, last = answers[0], answers[-1]
    matched = [own.matches for own in answers if own.matches is not None]
    explained = [own.explanations for own in answers if own.explanations is not None]
    return Answer(
        "\n".join(own.text for own in answers),
        "\n\n".join(own.answer for own in answers if own.answer) or first.answer,
        first.pending,
        [passage for own in answers for passage in own.passages],
        [lead for own in answers for lead in own.leads],
        list(chain.from_iterable(matched)) if matched else None,
        replace(first.timings, total_s=last.timings.total_s),
        list(chain.from_iterable(explained)) if explained else None,
    )


def _read(corpus: Corpus, text: str, max_tokens: int, closeness: Closeness | None) -> tuple[Search, Findings]:
    search = Search(corpus, Question.parse(text), max_tokens, closeness=closeness)
    findings = findings_of(search)
    if findings.backfill is not Backfill.NONE and not findings.later:
        search.scores.prepare()  # The question is being embedded meanwhile.
    return search, findings
