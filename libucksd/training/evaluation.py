"""Scores the strategies: the same questions, with each kind of context in turn. Each kind is an arm of the trial."""

import contextlib
import math
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import anyio

from libucks_client.calls import CompareArms
from libucks_client.errors import LibucksError
from libucks_client.protocol import ARMS, DEFAULT_EPOCHS, ArmScore, Progress
from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.reply import translator
from libucksd.reply.translator import Draft
from libucksd.search.corpus import Corpus
from libucksd.thinking.cache import CacheStrategy, select
from libucksd.thinking.completion import Completion
from libucksd.thinking.context import ModelContext
from libucksd.thinking.latent import LatentStrategy
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Channels
from libucksd.thinking.providers.provider import EmptyReplyError
from libucksd.thinking.quotes import LEFT_OUT, Line, QuoteCheck
from libucksd.thinking.strategy import Evidence, ThinkingStrategy
from libucksd.thinking.text import TextStrategy
from libucksd.training.cartridges import make_cartridges
from libucksd.training.neural.messages import Study
from libucksd.training.trials import Trial, with_given_passages, with_own_questions, with_retrieved_passages

_MAX_TOKENS = 40
_WORD = lazy_regex(r"\w{1,200}")


class _Arm(NamedTuple):
    strategy: Callable[[ModelContext, int], Awaitable[ThinkingStrategy[Any]]]
    evidence: Callable[[Trial], list[Evidence]] = lambda trial: trial.right
    # What is done with its passages before it is timed.
    prepared: Callable[[Any, Trial], AbstractAsyncContextManager[ThinkingStrategy[Any]]] = lambda strategy, _: (
        contextlib.nullcontext(strategy)
    )


class _Result(NamedTuple):
    prose: str
    right: bool
    reachable: bool
    first_token_s: float
    seconds: float


async def _latent(context: ModelContext, max_tokens: int, *, text: bool, latent: bool) -> LatentStrategy:
    return replace(await LatentStrategy.create(context, max_tokens), channels=Channels(text, latent))


async def _text(context: ModelContext, max_tokens: int, *, notes: bool = False) -> TextStrategy:
    return replace(await TextStrategy.create(context, max_tokens), notes=notes)


async def _cache(context: ModelContext, max_tokens: int, *, keep: bool) -> CacheStrategy:
    strategy = await CacheStrategy.create(context, max_tokens)
    return replace(strategy, cartridge_file=None, limits=strategy.limits if keep else None)


@contextlib.asynccontextmanager
async def _warmed(strategy: CacheStrategy, trial: Trial) -> AsyncIterator[CacheStrategy]:
    spec = strategy.context.pair.encoder
    for item in select(trial.right):
        await strategy.context.run([spec], partial(calls.warm, spec, strategy.context.kv_limits, item.whole))
    yield strategy


@contextlib.asynccontextmanager
async def _with_a_cartridge(strategy: CacheStrategy, trial: Trial) -> AsyncIterator[CacheStrategy]:
    """Chunks are compacted apart, so the rest of their buckets would change nothing."""
    with tempfile.TemporaryDirectory(dir=strategy.context.home.folder) as folder:
        study = Study(Path(folder, "cartridge"), [item.whole for item in select(trial.right)])
        await make_cartridges(strategy.context, [study], DEFAULT_EPOCHS)
        yield replace(strategy, cartridge_file=lambda _: study.file)


_ARMS = {
    "none": _Arm(partial(_latent, text=False, latent=False)),
    "passages": _Arm(partial(_latent, text=True, latent=False)),
    "latent": _Arm(partial(_latent, text=False, latent=True)),
    "wrong": _Arm(partial(_latent, text=False, latent=True), lambda trial: trial.wrong),
    "hybrid": _Arm(partial(_latent, text=True, latent=True)),
    "text": _Arm(_text),
    "notes": _Arm(partial(_text, notes=True)),
    "selected": _Arm(_text, lambda trial: select(trial.right)),
    "cold": _Arm(partial(_cache, keep=False)),
    "cache": _Arm(partial(_cache, keep=True), prepared=_warmed),
    "cartridge": _Arm(partial(_cache, keep=False), prepared=_with_a_cartridge),
}


async def compare_arms(
    call: CompareArms, drafts: Sequence[Draft], corpus: Corpus, context: ModelContext
) -> list[ArmScore]:
    """Only the prose is scored. `drafts` are the replies to the call's own questions."""
    if not call.arms or not set(call.arms) <= set(ARMS) or call.questions < 1:
        raise LibucksError(f"choose arms from {', '.join(ARMS)}, and at least one question")
    if unanswered := [
        question for question, answers in call.asked if not answers or not all(map(_WORD.fullmatch, answers))
    ]:
        raise LibucksError(f"each of a question's keywords must be one name or number; see {unanswered[0][:80]!r}")
    if call.retrieval and not call.asked and {"passages", "latent", "wrong", "hybrid"} & set(call.arms):
        raise LibucksError("--retrieval asks about functions that the latent arms were trained on; leave those out")
    strategies = {name: await _ARMS[name].strategy(context, _MAX_TOKENS) for name in ARMS if name in call.arms}
    if call.asked:
        trials = await anyio.to_thread.run_sync(with_own_questions, call.asked, drafts)
    else:
        trials_of = with_retrieved_passages if call.retrieval else with_given_passages
        trials = await anyio.to_thread.run_sync(trials_of, corpus, call.questions)
    if not trials:
        raise LibucksError("the repo has too few functions to ask about")
    results: dict[str, list[_Result]] = {name: [] for name in strategies}
    for done, trial in enumerate(trials):
        context.job.report(Progress("Asking", done, len(trials)))
        for name, strategy in strategies.items():
            arm = _ARMS[name]
            async with arm.prepared(strategy, trial) as prepared:
                results[name].append(await _ask(prepared, trial, arm.evidence(trial)))
    return [_score(name, own, trials) for name, own in results.items()]


async def _ask(strategy: ThinkingStrategy[Any], trial: Trial, evidence: list[Evidence]) -> _Result:
    started, heard = time.perf_counter(), list[float]()
    written = Completion("")
    with contextlib.suppress(EmptyReplyError):
        held = [await strategy.reason(trial.question, [*own]) for _, own in groupby(evidence, lambda e: e.bucket)]
        if held:
            written = await translator.complete(
                strategy, trial.question, held, lambda _: heard.append(time.perf_counter())
            )
    ended = time.perf_counter()
    given = "\n".join(code for item in evidence for code in (item.quoted, item.whole))
    # With no citations, which could pass for answers.
    prose = QuoteCheck([Line("", 0, text) for text in given.split("\n")]).cited(written.text)
    right, reachable = (all(has_word(text, answer) for answer in trial.answers) for text in (prose, given))
    return _Result(prose, right, reachable, min(heard, default=ended) - started, ended - started)


def wilson_margin(share: float, count: int, z: float = 1.96) -> float:
    return z * math.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)) / (1 + z**2 / count)


def _score(arm: str, results: Sequence[_Result], trials: Sequence[Trial]) -> ArmScore:
    right = [result.right for result in results]
    single = [hit for hit, trial in zip(right, trials, strict=True) if len(trial.answers) == 1]
    share = statistics.fmean(right)
    first = statistics.median(result.first_token_s for result in results)
    whole = statistics.median(result.seconds for result in results)
    margin, one_passage = wilson_margin(share, len(right)), statistics.fmean(single or [0])
    reachable, prose = statistics.fmean(result.reachable for result in results), [result.prose for result in results]
    invented = sum(LEFT_OUT in text for text in prose)
    return ArmScore(arm, len(right), share, margin, whole, first, one_passage, right, reachable, invented, prose)
