"""Judges the model strategies: the same questions, with each kind of context in turn."""

import math
import random
import statistics
import time
from typing import Any

import anyio

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import ARMS, ArmScore, CompareArms, Passage, Progress
from libucksd.agents.translator import write_prose
from libucksd.job import Job
from libucksd.memory.bucket import bucket_name
from libucksd.repo import Repo
from libucksd.shared import Shared
from libucksd.thinking.choice import Chooser
from libucksd.thinking.neural.messages import Channels
from libucksd.thinking.providers.provider import EmptyReplyError
from libucksd.thinking.strategy import ThinkingStrategy
from libucksd.thinking.training.examples import examples_of
from libucksd.thinking.training.samples import Sample, collect_samples, has_word, renamed

_MAX_TOKENS = 40


async def compare_arms(call: CompareArms, repo: Repo, shared: Shared, job: Job) -> list[ArmScore]:
    """Only the prose is scored, on functions that are never trained on, with every answer renamed."""
    if not call.arms or not set(call.arms) <= set(ARMS) or call.questions < 1:
        raise LibucksError(f"choose arms from {', '.join(ARMS)}, and at least one question")
    registry, chance = await repo.writer.current(), random.Random(1)
    strategies = {arm: await _strategy(arm, repo.chooser(job)) for arm in call.arms}
    samples = await anyio.to_thread.run_sync(collect_samples, registry, shared.pool)
    samples = [renamed(sample, chance) for sample in samples if sample.held_out and sample.facts]
    examples = await anyio.to_thread.run_sync(examples_of, samples, registry, chance)
    examples = chance.sample(examples, min(len(examples), call.questions))
    if not examples:
        raise LibucksError("the repo has too few functions to ask about")
    results: dict[str, list[tuple[bool, float]]] = {arm: [] for arm in strategies}
    for done, example in enumerate(examples):
        job.report(Progress("Asking", done, len(examples)))
        for arm, strategy in strategies.items():
            numbers = example.wrong if arm == "wrong" else example.librarians
            started = time.perf_counter()
            try:
                held = [await strategy.reason(example.question, [_passage(samples[n]) for n in own]) for own in numbers]
                prose = await write_prose(strategy, example.question, held, lambda _: None)
            except EmptyReplyError:
                prose = None
            results[arm].append((bool(prose and has_word(prose.text, example.answer)), time.perf_counter() - started))
    return [_score(arm, outcomes) for arm, outcomes in results.items()]


async def _strategy(arm: str, chooser: Chooser) -> ThinkingStrategy[Any]:
    if arm in ("text", "notes"):
        return await chooser.text(_MAX_TOKENS, notes=arm == "notes")
    return chooser.latent(_MAX_TOKENS, Channels(arm in ("passages", "hybrid"), arm in ("latent", "wrong", "hybrid")))


def _passage(sample: Sample) -> Passage:
    lines = [f"{number}\t{line}" for number, line in enumerate(sample.code.split("\n"), 1)]
    return Passage(as_unicode(sample.path), 1, len(lines), bucket_name(sample.bucket), "\n".join(lines))


def _score(arm: str, outcomes: list[tuple[bool, float]]) -> ArmScore:
    right, count, z = [right for right, _ in outcomes], len(outcomes), 1.96
    share = sum(right) / count
    margin = z * math.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)) / (1 + z**2 / count)  # Wilson's.
    return ArmScore(arm, count, share, margin, statistics.median(seconds for _, seconds in outcomes), right)
