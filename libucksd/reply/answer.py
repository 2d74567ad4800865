"""A query from start to end. Each step takes frozen values and returns one."""

from collections.abc import Awaitable, Callable
from functools import partial

import anyio

from libucks_client.calls import Query
from libucks_client.errors import as_unicode
from libucks_client.protocol import DEFAULT_TOKENS, Answer, Match, Timings
from libucksd.base.turns import Turns
from libucksd.embeddings.keeper import Meaning
from libucksd.embeddings.vectors import Closeness
from libucksd.reply import translator
from libucksd.reply.explanation import explain
from libucksd.reply.prose import write_prose
from libucksd.reply.translator import Draft, Prose
from libucksd.search import central_agent
from libucksd.search.corpus import Corpus
from libucksd.search.intents.findings import Backfill, Findings
from libucksd.search.intents.table import described_in, findings_of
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
    config, options = corpus.settings.config, query.options
    top_k, max_tokens = options.get("top_k") or config.routing.top_k, options.get("max_tokens", DEFAULT_TOKENS)
    strategy = STRATEGIES[options.get("strategy") or config.model.strategy]

    described = described_in(query.question)
    closeness = (await meaning_of(described)).closeness if described else None
    search, findings = await turns.run(partial(_read, corpus, query.question, max_tokens, closeness))
    if findings.later:
        findings = await anyio.to_thread.run_sync(findings.later)
    meaning = Meaning() if findings.backfill is Backfill.NONE else await meaning_of(search.question.prose)
    draft = await turns.run(partial(draft_reply, search, findings, meaning, top_k))
    prose = await write_prose(draft, strategy, context, query.prose_patience_s) if strategy else Prose()
    reply = translator.render(draft, prose)

    passages, leads, total_s = list(reply.page.passages()), list(reply.page.places()), context.job.age
    timings = Timings(round(prose.first_token_s or total_s, 4), round(total_s, 4))
    explanations = explain(reply.page, draft.route.ranking) if options.get("explain") else None
    matches = matches_of(findings)
    return Answer(reply.text, reply.prose, corpus.registry.pending, passages, leads, matches, timings, explanations)


def draft_reply(search: Search, findings: Findings, meaning: Meaning, top_k: int) -> Draft:
    route = central_agent.route(search, findings, meaning.closeness, top_k)
    return translator.fit(route, is_by_words_alone=meaning.is_late)


def matches_of(findings: Findings) -> list[Match] | None:
    if findings.matches is None:
        return None
    return [Match(as_unicode(file.relative), line, sure, file.repo or None) for file, line, sure in findings.matches]


def _read(corpus: Corpus, text: str, max_tokens: int, closeness: Closeness | None) -> tuple[Search, Findings]:
    search = Search(corpus, Question.parse(text), max_tokens, closeness=closeness)
    return search, findings_of(search)
