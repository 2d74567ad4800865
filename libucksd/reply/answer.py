"""A query from start to end. Each step takes frozen values and returns one."""

from functools import partial

import anyio

from libucks_client.calls import Query
from libucks_client.protocol import DEFAULT_TOKENS, Answer, Timings
from libucksd.embeddings.vectors import Similarities
from libucksd.reply import translator
from libucksd.reply.explanation import explain
from libucksd.reply.prose import write_prose
from libucksd.reply.translator import Draft, Prose
from libucksd.search import central_agent
from libucksd.search.corpus import Corpus
from libucksd.search.intents.findings import Search
from libucksd.search.question import Question
from libucksd.search.ranking import rank
from libucksd.search.weights import DEFAULT_WEIGHTS, RankingWeights
from libucksd.thinking.context import ModelContext
from libucksd.thinking.strategies import STRATEGIES


def draft_reply(
    corpus: Corpus,
    text: str,
    similarities: Similarities | None,
    top_k: int,
    max_tokens: int,
    weights: RankingWeights = DEFAULT_WEIGHTS,
) -> Draft:
    question = Question.parse(text)
    notes = corpus.notes.matching(question.words)
    ranking = rank(corpus, question, similarities, notes, weights)
    route = central_agent.route(Search(corpus, question, ranking, notes, max_tokens), top_k)
    return translator.fit(route)


async def answer(
    query: Query, corpus: Corpus, similarities: Similarities | None, context: ModelContext, turn: anyio.CapacityLimiter
) -> Answer:
    config, options = corpus.settings.config, query.options
    top_k, max_tokens = options.get("top_k") or config.routing.top_k, options.get("max_tokens", DEFAULT_TOKENS)
    strategy = STRATEGIES[options.get("strategy") or config.model.strategy]

    drafting = partial(draft_reply, corpus, query.question, similarities, top_k, max_tokens)
    draft = await anyio.to_thread.run_sync(drafting, limiter=turn)
    prose = await write_prose(draft, strategy, context, query.prose_patience_s) if strategy else Prose()
    reply = translator.render(draft, prose)

    passages, total_s = list(reply.page.passages()), context.job.age
    timings = Timings(round(prose.first_token_s or total_s, 4), round(total_s, 4))
    explanations = explain(reply.page, draft.route.search.ranking) if options.get("explain") else None
    return Answer(reply.text, reply.prose, corpus.registry.pending, passages, timings, explanations)
