"""Calls that train, warm or score the model strategies."""

from functools import partial

import anyio

from libucks_client import calls, protocol
from libucks_client.errors import LibucksError
from libucks_client.protocol import ArmScore, Trained, TrainedCartridges, Warmed
from libucksd.base.job import Job
from libucksd.embeddings.keeper import meaning_across
from libucksd.reply.answer import draft_for
from libucksd.repo.repo import Repo
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles
from libucksd.search.corpus import Corpus
from libucksd.source.files.roots import Caller
from libucksd.thinking import warming
from libucksd.training import cartridges, evaluation, latent


@handles(calls.Train)
async def train(call: calls.Train, daemon: Daemon, job: Job) -> Trained:
    async with daemon.repos.using(call.target, job) as repo:
        return await latent.train(call, await _corpus(repo, daemon, call.target), repo.models(job))


@handles(calls.TrainCartridges)
async def train_cartridges(call: calls.TrainCartridges, daemon: Daemon, job: Job) -> TrainedCartridges:
    async with daemon.repos.using(call.target, job) as repo:
        registry = (await repo.writer.current()).registry
        return await cartridges.train_cartridges(call, registry, repo.models(job))


@handles(calls.Warm)
async def warm(call: calls.Warm, daemon: Daemon, job: Job) -> Warmed:
    async with daemon.repos.using(call.target, job) as repo:
        corpus = await _corpus(repo, daemon, call.target, call.path)
        if not corpus.within.any():
            raise LibucksError(corpus.narrowing or "the repo has no files with text")
        return await warming.warm(repo.models(job), corpus.index, corpus.within)


@handles(calls.CompareArms)
async def compare_arms(call: calls.CompareArms, daemon: Daemon, job: Job) -> list[ArmScore]:
    async with daemon.repos.using(call.target, job) as repo:
        corpus = await _corpus(repo, daemon, call.target)
        if call.asked:
            await repo.embed()  # So that the first questions are ranked as the last are.
        meaning_of = partial(meaning_across, [(repo.embeddings, corpus.index)])
        drafts = [
            await draft_for(question, {}, (), corpus, meaning_of, daemon.shared.turns, job.arrived)
            for question, _ in call.asked
        ]
        return await evaluation.compare_arms(call, drafts, corpus, repo.models(job))


async def _corpus(repo: Repo, daemon: Daemon, target: protocol.Target, path: str | None = None) -> Corpus:
    snapshot = await repo.writer.current()
    return await anyio.to_thread.run_sync(Corpus.of, [snapshot], Caller.of(target), daemon.shared.tables, path)
