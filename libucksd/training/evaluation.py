"""Judges the model strategies: the same questions, with each kind of context in turn."""

import math
import random
import statistics
import time
from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any, NamedTuple

import anyio

from libucks_client.errors import LibucksError
from libucks_client.protocol import ARMS, DEFAULT_TOKENS, ArmScore, CompareArms, Progress
from libucks_client.words import has_word
from libucksd.base.job import Job
from libucksd.buckets.registry import Registry
from libucksd.index.symbols import find_symbols
from libucksd.reply.translator import Translator, write_prose
from libucksd.repo.repo import Repo
from libucksd.repo.shared import Shared
from libucksd.search.corpus import Scope
from libucksd.source.files.roots import Caller
from libucksd.source.pool import ParserPool
from libucksd.thinking.cache import select
from libucksd.thinking.context import Chooser
from libucksd.thinking.neural.messages import Channels
from libucksd.thinking.providers.provider import EmptyReplyError
from libucksd.thinking.strategy import Evidence, ThinkingStrategy
from libucksd.training.examples import LIBRARIANS, examples_of
from libucksd.training.samples import Renaming, code_rows, collect_samples, renamed, samples_in

_MAX_TOKENS = 40
_FUNCTION_TOKENS = range(135, 270)  # At 4 characters each, which is about 150 to 300 of a model's own.


class Trial(NamedTuple):
    question: str
    answers: list[str]
    right: list[Evidence]
    wrong: list[Evidence]


class Result(NamedTuple):
    right: bool
    first_token_s: float
    seconds: float


async def compare_arms(call: CompareArms, repo: Repo, shared: Shared, job: Job) -> list[ArmScore]:
    """Only the prose is scored, and every answer is renamed."""
    if not call.arms or not set(call.arms) <= set(ARMS) or call.questions < 1:
        raise LibucksError(f"choose arms from {', '.join(ARMS)}, and at least one question")
    if call.retrieval and {"passages", "latent", "wrong", "hybrid"} & set(call.arms):
        raise LibucksError("--retrieval asks about functions that the latent arms were trained on; leave those out")
    scope = await Scope.current([repo], Caller(), None)
    strategies = {arm: await _strategy(arm, repo.chooser(job)) for arm in ARMS if arm in call.arms}
    trials = await anyio.to_thread.run_sync(
        lambda: (_retrieved if call.retrieval else _given)(scope, shared.pool, call.questions)
    )
    if not trials:
        raise LibucksError("the repo has too few functions to ask about")
    results: dict[str, list[Result]] = {arm: [] for arm in strategies}
    for done, trial in enumerate(trials):
        job.report(Progress("Asking", done, len(trials)))
        for arm, strategy in strategies.items():
            evidence = trial.wrong if arm == "wrong" else select(trial.right)[0] if arm == "selected" else trial.right
            if arm == "cache":
                await _ask(await _strategy(arm, repo.chooser(job), 1), trial, evidence)  # So that it is warm.
            results[arm].append(await _ask(strategy, trial, evidence))
    return [_score(arm, own, trials) for arm, own in results.items()]


async def _strategy(arm: str, chooser: Chooser, max_tokens: int = _MAX_TOKENS) -> ThinkingStrategy[Any]:
    if arm in ("text", "selected", "notes"):
        return await chooser.text(max_tokens, notes=arm == "notes")
    if arm in ("cold", "cache"):
        return chooser.cache(max_tokens, cartridges=False, remember=arm == "cache")
    return chooser.latent(max_tokens, Channels(arm in ("passages", "hybrid"), arm in ("latent", "wrong", "hybrid")))


async def _ask(strategy: ThinkingStrategy[Any], trial: Trial, evidence: list[Evidence]) -> Result:
    started, heard = time.perf_counter(), list[float]()
    try:
        held = [await strategy.reason(trial.question, [*own]) for _, own in groupby(evidence, lambda e: e.bucket)]
        prose = await write_prose(strategy, trial.question, held, lambda _: heard.append(time.perf_counter()))
    except EmptyReplyError:
        prose = None
    right = prose is not None and all(has_word(prose.text, answer) for answer in trial.answers)
    ended = time.perf_counter()
    return Result(right, min(heard, default=ended) - started, ended - started)


def _given(scope: Scope, pool: ParserPool, count: int) -> list[Trial]:
    """Functions that are never trained on, each among two from the nearest buckets."""
    chance = random.Random(1)
    samples = [renamed(s, chance) for s in collect_samples(scope.registry, pool) if s.held_out and s.facts]
    examples = examples_of(samples, scope.registry, chance)

    def evidence(librarians: list[list[int]]) -> list[Evidence]:
        return [Evidence(samples[n].path, samples[n].code, samples[n].code, str(n)) for own in librarians for n in own]

    chosen = chance.sample(examples, min(len(examples), count))
    return [Trial(e.question, [e.answer], evidence(e.librarians), evidence(e.wrong)) for e in chosen]


def _retrieved(scope: Scope, pool: ParserPool, count: int) -> list[Trial]:
    """The three best chunks of a real query, right or not. Every fourth question asks about two functions."""
    registry, index, chance = scope.registry, scope.registry.index, random.Random(1)
    rows = (r for r in code_rows(index) if index.tokens[r] in _FUNCTION_TOKENS)
    samples = samples_in(registry, pool, (r for r in rows if len(find_symbols(index, index.chunk(r).name)) == 1))
    facts = list(islice(((q, answer, s.name) for s in samples for q, answer in s.facts.items()), 2 * count))
    chance.shuffle(facts)
    trials: list[Trial] = []
    while facts and len(trials) < count:
        asked = [first := facts.pop()]
        if len(trials) % 4 == 3:
            asked += islice((f for f in facts if f[2] != first[2] and f[1] not in first[0] and first[1] not in f[0]), 1)
            facts = [fact for fact in facts if fact not in asked]
        question, answers = " ".join(fact[0] for fact in asked), [fact[1] for fact in asked]
        rename = Renaming(answers, chance)
        found = _best_evidence(scope, registry, pool, question)
        evidence = [item._replace(quoted=rename(item.whole), whole=rename(item.whole)) for item in found]
        trials.append(Trial(question, list(map(rename, answers)), evidence, []))
    return trials


def _best_evidence(scope: Scope, registry: Registry, pool: ParserPool, question: str) -> list[Evidence]:
    route = scope.agent(pool).route(question, LIBRARIANS, DEFAULT_TOKENS, None, registry.index.live_files)
    Translator(registry, DEFAULT_TOKENS).draft(route, "", [])
    found = [item for librarian in route.librarians.values() for item in librarian.evidence(route.inquiry.ranking)]
    return sorted(found, key=lambda item: -item.score)[:LIBRARIANS]


def wilson_margin(share: float, count: int, z: float = 1.96) -> float:
    return z * math.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)) / (1 + z**2 / count)


def _score(arm: str, results: Sequence[Result], trials: Sequence[Trial]) -> ArmScore:
    right = [result.right for result in results]
    single = [hit for hit, trial in zip(right, trials, strict=True) if len(trial.answers) == 1]
    share = statistics.fmean(right)
    first, whole = (statistics.median(result[part] for result in results) for part in (1, 2))
    return ArmScore(
        arm, len(right), share, wilson_margin(share, len(right)), whole, first, statistics.fmean(single), right
    )
