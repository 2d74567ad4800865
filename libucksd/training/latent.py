"""Trains the latent strategy: makes a plan from the repo, and steps the worker through it."""

import random
from functools import partial

import anyio

from libucks_client.calls import Train
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import Progress, Trained
from libucksd.search.corpus import Corpus
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import require_runnable
from libucksd.thinking.providers.cached import cached_provider
from libucksd.thinking.weights import TrainedWeights, find_weights
from libucksd.training.examples import examples_of
from libucksd.training.neural import calls
from libucksd.training.neural.messages import Outcome, TrainingPlan
from libucksd.training.samples import Sample, collect_samples, renamed
from libucksd.training.stepping import check_epochs, step_through
from libucksd.training.teacher import taught

_VALIDATION = 24
_COLLAPSED = 0.01
_RENAMED = 0.4  # Of the samples with no sentence to be kept true. Questions mostly use the words of real names.


async def train(call: Train, corpus: Corpus, context: ModelContext) -> Trained:
    check_epochs(call.epochs)
    require_runnable(context.pair)
    job = context.job
    start_from = _earlier_weights(call, context)
    job.report(Progress("Writing questions"))
    samples = await anyio.to_thread.run_sync(collect_samples, corpus.registry, corpus.tables.parsers)
    # The repo that was asked for is trained on even if it is too small to hold a quarter back.
    learned, held = [s for s in samples if not s.held_out], [s for s in samples if s.held_out]
    if len({sample.name for sample in held}) < 2 or len({sample.name for sample in learned}) < 2:
        learned, held = samples[2:], samples[:2]
    # Only the user's own config can name a teacher. A key in the environment is not consent to send code.
    if call.teacher and (teacher := context.config.training.teacher):
        learned = await taught(learned, await cached_provider(context, teacher), job)
    plan = await anyio.to_thread.run_sync(_plan, call, context, corpus, learned, held)
    begin = partial(calls.begin_training, plan, start_from)
    outcome = await step_through(context, plan.pair, begin)
    assert isinstance(outcome, Outcome)
    warnings = []
    if outcome.separation < _COLLAPSED:
        warnings.append(
            f"L_sep collapsed to {outcome.separation:.4f}: the receiver ignores the latents; train for longer"
        )
    return Trained(as_unicode(plan.folder), len(plan.examples), round(job.age, 1), *outcome, warnings)


def _earlier_weights(call: Train, context: ModelContext) -> TrainedWeights | None:
    """Training one part keeps the other. Training both starts afresh."""
    try:
        return None if call.adapter and call.receiver else find_weights(context.weights_folder, context.config.model)
    except LibucksError:
        if not call.adapter:
            raise
        return None


def _plan(
    call: Train, context: ModelContext, corpus: Corpus, learned: list[Sample], held: list[Sample]
) -> TrainingPlan:
    chance = random.Random(0)
    learned = [own if own.others or chance.random() >= _RENAMED else renamed(own, chance) for own in learned]
    held = [renamed(sample, chance) if sample.facts else sample for sample in held[:_VALIDATION]]
    examples, tests = examples_of(learned, corpus, chance), examples_of(held, corpus, chance, len(learned))
    if not examples or not tests:
        raise LibucksError("there is too little to train on: the repo needs at least four functions of a few lines")
    return TrainingPlan(
        context.pair,
        context.weights_folder,
        context.config.model.lora_rank,
        call.adapter,
        call.receiver,
        call.epochs,
        [sample.code for sample in learned + held],
        examples,
        chance.sample(tests, min(len(tests), _VALIDATION)),
    )
