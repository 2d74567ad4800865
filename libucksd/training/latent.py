"""The training job: it prepares a plan from the repo, and steps the worker through it."""

import random
from collections.abc import Callable, Iterable
from functools import partial

import anyio

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import Progress, Train, Trained
from libucksd.base.job import Job
from libucksd.buckets.registry import Registry
from libucksd.repo.repo import Repo
from libucksd.repo.shared import Shared
from libucksd.thinking.context import Chooser
from libucksd.thinking.model_manager import ModelSession
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Distilled, ModelSpec, Outcome, TrainingPlan
from libucksd.thinking.providers.cached import CachedProvider
from libucksd.thinking.weights import TrainedWeights, find_weights
from libucksd.training.examples import examples_of
from libucksd.training.samples import Sample, collect_samples, renamed
from libucksd.training.teacher import taught

_MAX_EPOCHS = 100
_VALIDATION = 24
_COLLAPSED = 0.01


async def train(call: Train, repo: Repo, shared: Shared, job: Job) -> Trained:
    check_epochs(call.epochs)
    registry = await repo.writer.current()
    chooser = repo.chooser(job)
    start_from = _earlier_weights(call, chooser)
    job.report(Progress("Writing questions"))
    samples = await anyio.to_thread.run_sync(collect_samples, registry, shared.pool)
    # The repo that was asked for is trained on even if it is too small to hold a quarter back.
    learned, held = [s for s in samples if not s.held_out], [s for s in samples if s.held_out]
    if len({sample.name for sample in held}) < 2 or len({sample.name for sample in learned}) < 2:
        learned, held = samples[2:], samples[:2]
    # Only the user's own config can name a teacher. A key in the environment is not consent to send code.
    if call.teacher and (teacher := chooser.config.training.teacher):
        learned = await taught(learned, CachedProvider(await chooser.provider(teacher), shared.completions), job)
    plan = await anyio.to_thread.run_sync(_plan, call, chooser, registry, learned, held)
    begin = partial(calls.begin_training, plan, start_from)
    outcome = await follow(begin, plan.pair, chooser.models, shared.training)
    assert isinstance(outcome, Outcome)
    warnings = []
    if outcome.separation < _COLLAPSED:
        warnings.append(
            f"L_sep collapsed to {outcome.separation:.4f}: the receiver ignores the latents; train for longer"
        )
    return Trained(as_unicode(plan.folder), len(plan.examples), round(job.age, 1), *outcome, warnings)


def _earlier_weights(call: Train, chooser: Chooser) -> TrainedWeights | None:
    """Training one part keeps the other. Training both starts afresh."""
    try:
        return None if call.adapter and call.receiver else find_weights(chooser.weights_folder, chooser.config.model)
    except LibucksError:
        if not call.adapter:
            raise
        return None


def _plan(call: Train, chooser: Chooser, registry: Registry, learned: list[Sample], held: list[Sample]) -> TrainingPlan:
    chance = random.Random(0)
    # With renamed copies, an answer can be had from the passage and not from memory.
    learned = learned + [renamed(sample, chance) for sample in learned if sample.facts]
    held = [renamed(sample, chance) if sample.facts else sample for sample in held[: 2 * _VALIDATION]]
    examples, tests = examples_of(learned, registry, chance), examples_of(held, registry, chance, len(learned))
    if not examples or not tests:
        raise LibucksError("there is too little to train on: the repo needs at least four functions of a few lines")
    return TrainingPlan(
        chooser.pair,
        chooser.weights_folder,
        chooser.config.model.lora_rank,
        call.adapter,
        call.receiver,
        call.epochs,
        [sample.code for sample in learned + held],
        examples,
        chance.sample(tests, min(len(tests), _VALIDATION)),
    )


async def follow(
    begin: Callable[[], None], specs: Iterable[ModelSpec], models: ModelSession, turn: anyio.Lock
) -> Outcome | Distilled:
    """Step the worker through the training that `begin` sets up there."""
    models.job.report(Progress("Waiting for another repo's training"))
    async with turn:
        models.manager.holds += 1
        try:
            models.job.report(Progress("Preparing to train"))
            await models.run(specs, begin)
            while isinstance(state := await models.run((), calls.train_a_little), Progress):
                models.job.report(state)
            return state
        finally:
            models.manager.holds -= 1
            if models.manager.resident:
                with anyio.CancelScope(shield=True):  # An interrupted run leaves a checkpoint.
                    await models.run((), calls.end_training)


def check_epochs(epochs: int) -> None:
    if not 1 <= epochs <= _MAX_EPOCHS:
        raise LibucksError(f"epochs must be from 1 to {_MAX_EPOCHS}")
