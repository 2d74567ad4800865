"""Trains the cache strategy's cartridges, one for each bucket."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import anyio

from libucks_client.calls import TrainCartridges
from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress, TrainedCartridges
from libucksd.buckets.registry import Registry
from libucksd.source.files.roles import Role
from libucksd.source.pool import ParserPool
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import require_runnable
from libucksd.training.neural import calls
from libucksd.training.neural.messages import Distilled, Study, StudyQuestion
from libucksd.training.samples import Sample, samples_in
from libucksd.training.stepping import check_epochs, step_through

_QUESTIONS_PER_CHUNK = 3
_FEWEST_QUESTIONS = 4


async def train_cartridges(
    call: TrainCartridges, registry: Registry, context: ModelContext, parsers: ParserPool
) -> TrainedCartridges:
    check_epochs(call.epochs)
    if call.buckets is not None and call.buckets < 1:
        raise LibucksError("--buckets must be at least 1")
    spec = context.pair.encoder
    require_runnable([spec])
    context.job.report(Progress("Writing questions"))
    studies = await anyio.to_thread.run_sync(_studies, registry, context, parsers, call.buckets)
    if not studies:
        raise LibucksError("there is too little to train on: no bucket of the implementation has several functions")
    done = await step_through(context, [spec], partial(calls.begin_distilling, spec, studies, call.epochs))
    assert isinstance(done, Distilled)
    seconds = round(context.job.age, 1)
    return TrainedCartridges(len(studies), done.trained, seconds, done.loss_before, done.loss, done.resumed)


def _studies(registry: Registry, context: ModelContext, parsers: ParserPool, most: int | None) -> list[Study]:
    """For the implementation's buckets, the largest first."""
    studies: list[Study] = []
    for bucket, file, _ in sorted(registry.main_files, key=lambda main: -main.tokens):
        if registry.index.roles[file] == Role.SOURCE and len(studies) != most:
            rows, cartridge = registry.members[bucket].tolist(), context.cartridge_file(registry.fingerprint(bucket))
            study = study_of(registry, rows, samples_in(registry, parsers, rows), cartridge)
            if len(study.questions) >= _FEWEST_QUESTIONS:
                studies.append(study)
    return studies


def study_of(registry: Registry, rows: Sequence[int], samples: Iterable[Sample], file: Path) -> Study:
    chance, questions = random.Random(0), []
    for sample in samples:
        chunk, own = rows.index(sample.row), [*sample.facts, *sample.others]
        questions += [
            StudyQuestion(chunk, question) for question in chance.sample(own, min(len(own), _QUESTIONS_PER_CHUNK))
        ]
        # Reciting a function touches every name in it, which a few questions do not.
        questions.append(StudyQuestion(chunk, f"Show the code of {sample.name}.", sample.code))
    chunks = [registry.index.excerpt(row).whole_code() for row in rows]
    return Study(file, chunks, chance.sample(questions, len(questions)))
