"""Checks a question, and gathers what it is asked of."""

from collections.abc import Sequence
from functools import partial

import anyio
from msgspec.structs import replace

from libucks_client import calls, protocol
from libucks_client.errors import LibucksError
from libucks_client.protocol import Answer
from libucksd.base.job import Job
from libucksd.embeddings.keeper import meaning_across
from libucksd.repo.checkouts import as_plain_text, checkouts_named, from_root
from libucksd.repo.repo import Repo
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles
from libucksd.search.corpus import Corpus, Snapshot
from libucksd.source.files.roots import Caller
from libucksd.thinking.strategies import STRATEGIES


@handles(calls.Query)
async def query(call: calls.Query, daemon: Daemon, job: Job) -> Answer:
    _check(call)
    shared, caller, path = daemon.shared, Caller.of(call.target), call.options.get("path")
    questions = [as_plain_text(question) for question in [call.question, *call.also]]
    roots = await daemon.repos.locate_all(call.target)
    roots += [await daemon.repos.locate(replace(call.target, path=other)) for other in call.more_repos]
    roots = await checkouts_named(path if path and path.startswith("/") else "\n".join(questions), roots, caller)
    if len(roots) == 1:
        questions = [from_root(question, roots[0]) if "/" in question else question for question in questions]
    async with daemon.repos.using_all(roots, job) as repos:
        for repo in repos:
            repo.expect_question(questions[0])
        snapshots = await _snapshots(repos, call.patience_s)
        gather = partial(Corpus.of, snapshots, caller, shared.tables, path)
        corpus = await shared.turns.run(gather, job.arrived) if path or snapshots[1:] else gather()
        embedded = [(repo.embeddings, own.registry.index) for repo, own in zip(repos, snapshots, strict=True)]
        meaning_of, context = partial(meaning_across, embedded), repos[0].models(job)
        call = replace(call, question=questions[0], also=questions[1:])
        from libucksd.reply.answer import answer  # Not at the top, or a first index would wait for it.

        return await answer(call, corpus, meaning_of, context, shared.turns)


async def _snapshots(repos: Sequence[Repo], patience_s: float | None) -> list[Snapshot]:
    for repo in repos[1:]:  # So that they all reconcile at once.
        repo.writer.hint()
    end = None if patience_s is None else anyio.current_time() + patience_s
    return [await repo.writer.current(end and end - anyio.current_time()) for repo in repos]


def _check(call: calls.Query) -> None:
    options = call.options
    questions = [call.question, *call.also]
    if len(questions) > protocol.MAX_QUESTIONS:
        raise LibucksError(f"a call may ask {protocol.MAX_QUESTIONS} questions, and this one asks {len(questions)}")
    if not all(question.strip() for question in questions):
        raise LibucksError("the question is empty; ask about some code, in words or by name")
    if sum(map(len, questions)) > protocol.MAX_QUERY_CHARS:
        raise LibucksError(f"the question is over {protocol.MAX_QUERY_CHARS:,} characters long; shorten it")
    if "max_tokens" in options and not protocol.MIN_TOKENS <= options["max_tokens"] <= protocol.MAX_TOKENS:
        raise LibucksError(f"max_tokens must be from {protocol.MIN_TOKENS} to {protocol.MAX_TOKENS:,}")
    if (top_k := options.get("top_k")) is not None and not 1 <= top_k <= protocol.MAX_TOP_K:
        raise LibucksError(f"top_k must be from 1 to {protocol.MAX_TOP_K}")
    if len(call.more_repos) >= protocol.MAX_REPOS or len(options.get("path") or "") > protocol.MAX_PATH_CHARS:
        raise LibucksError(
            f"a question may name {protocol.MAX_REPOS} repos, and a path of {protocol.MAX_PATH_CHARS:,} characters"
        )
    if (strategy := options.get("strategy")) is not None and strategy not in STRATEGIES:
        raise LibucksError(f"there is no strategy {strategy[:40]!r}; choose from {', '.join(STRATEGIES)}")
