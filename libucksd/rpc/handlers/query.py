"""From a query to its answer."""

import math
from collections.abc import Callable, Sequence
from typing import get_args

import anyio
from loguru import logger

from libucks_client import protocol
from libucks_client.errors import LibucksError, first_line
from libucks_client.protocol import Answer, Progress, Query, Timings
from libucksd.base.job import Job
from libucksd.config import StrategyName
from libucksd.reply.explanation import explain
from libucksd.reply.translator import Draft, Translator
from libucksd.repo.repo import Repo
from libucksd.repo.shared import Shared
from libucksd.search.corpus import Scope
from libucksd.source.files.roots import Caller

_STRATEGIES = get_args(StrategyName)


def check(query: Query) -> None:
    if not query.question.strip():
        raise LibucksError("the question is empty; ask about some code, in words or by name")
    if len(query.question) > protocol.MAX_QUERY_CHARS:
        raise LibucksError(f"the question is over {protocol.MAX_QUERY_CHARS:,} characters long; shorten it")
    if not protocol.MIN_TOKENS <= query.max_tokens <= protocol.MAX_TOKENS:
        raise LibucksError(f"max_tokens must be from {protocol.MIN_TOKENS} to {protocol.MAX_TOKENS:,}")
    if query.top_k is not None and not 1 <= query.top_k <= protocol.MAX_TOP_K:
        raise LibucksError(f"top_k must be from 1 to {protocol.MAX_TOP_K}")
    if len(query.more_repos) >= protocol.MAX_REPOS or len(query.path or "") > protocol.MAX_PATH_CHARS:
        raise LibucksError(
            f"a question may name {protocol.MAX_REPOS} repos, and a path of {protocol.MAX_PATH_CHARS:,} characters"
        )
    if query.strategy is not None and query.strategy not in _STRATEGIES:
        raise LibucksError(f"there is no strategy {query.strategy[:40]!r}; choose from {', '.join(_STRATEGIES)}")


async def answer(query: Query, repos: Sequence[Repo], shared: Shared, job: Job) -> Answer:
    """The first repo's settings hold for all."""
    scope = await Scope.current(repos, Caller.of(query.target), query.patience_s)
    repo, registry = repos[0], scope.registry
    config = repo.settings.config
    similarities = await scope.similarities(query.question)
    translator = Translator(registry, query.max_tokens)

    def draft() -> Draft:
        top_k, within = query.top_k or config.routing.top_k, scope.within(query.path)
        route = scope.agent(shared.pool).route(query.question, top_k, query.max_tokens, similarities, within)
        return translator.draft(route, scope.title(), scope.remarks)

    drafted = await anyio.to_thread.run_sync(draft, limiter=shared.ranking)
    timings = Timings()

    def on_prose(so_far: Callable[[], str]) -> None:
        timings.first_token_s = timings.first_token_s or round(job.age, 4)
        job.report_with(lambda: Progress("Writing", prose=so_far()))

    name, prose, excuse = query.strategy or config.model.strategy, None, ""
    patience = math.inf if query.prose_patience_s is None else query.prose_patience_s
    with anyio.move_on_after(patience - job.age) as deadline:
        try:
            strategy = await repo.chooser(job).strategy(name, min(config.text.max_tokens, translator.prose_tokens))
            if name != "verbatim":
                job.report(Progress("Thinking"))
            prose = await translator.prose(drafted, strategy, on_prose)
        except* LibucksError as failures:
            excuse = str(failures.exceptions[0])
        except* Exception as failures:  # The passages are worth having without the prose.
            logger.exception("writing prose failed")
            excuse = first_line(failures.exceptions[0])
    if deadline.cancelled_caught and name != "verbatim":
        excuse = f"the model {'is still loading' if shared.models.progress else f'took over {patience:g} s'}"
    text, prose, passages = translator.reply(drafted, prose, excuse)
    timings.total_s = round(job.age, 4)
    timings.first_token_s = timings.first_token_s or timings.total_s
    reasons = explain(registry.index, drafted.page, drafted.route.inquiry.ranking) if query.explain else None
    return Answer(text, prose, registry.pending, passages, timings, reasons)
