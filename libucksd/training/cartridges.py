"""The cache strategy's jobs: reading a repo ahead of time, and training its cartridges."""

import random
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import anyio

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress, TrainCartridges, TrainedCartridges, Warm, Warmed
from libucksd.base.job import Job
from libucksd.buckets.registry import Registry
from libucksd.repo.repo import Repo
from libucksd.repo.shared import Shared
from libucksd.search.corpus import Scope
from libucksd.search.intents.overview import homes
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import Caller
from libucksd.thinking.neural import calls
from libucksd.thinking.neural.messages import Distilled, Study, StudyQuestion
from libucksd.training.latent import check_epochs, follow
from libucksd.training.samples import Sample, samples_in

_QUESTIONS_PER_CHUNK = 3
_FEWEST_QUESTIONS = 4


async def warm(call: Warm, repo: Repo, job: Job) -> Warmed:
    """The implementation first, until the cap on disk would push out what was just read."""
    scope = await Scope.current([repo], Caller.of(call.target), None)
    index, chooser, within = scope.registry.index, repo.chooser(job), scope.within(call.path)
    if not within.any():
        raise LibucksError(scope.remarks[-1] if call.path else "the repo has no files with text")
    paths = sorted((index.roles[number], path) for path, number in index.live.items() if within[number])
    rows = [row for _, path in paths for row in index.rows_of(path).tolist()]
    spec, kv_store, done, size = chooser.pair.encoder, chooser.kv_store, 0, 0
    while done < len(rows) and size < 0.9 * kv_store.disk_bytes:
        job.report(Progress("Reading chunks", done, len(rows)))
        size += await chooser.models.run(
            [spec], partial(calls.warm, spec, kv_store, index.excerpt(rows[done]).whole_code())
        )
        done += 1
    return Warmed(done, len(rows), size)


async def train_cartridges(call: TrainCartridges, repo: Repo, shared: Shared, job: Job) -> TrainedCartridges:
    check_epochs(call.epochs)
    if call.buckets is not None and call.buckets < 1:
        raise LibucksError("--buckets must be at least 1")
    registry, chooser = await repo.writer.current(), repo.chooser(job)
    job.report(Progress("Writing questions"))

    def prepare() -> list[Study]:
        studies: list[Study] = []
        for home in sorted(homes(registry), key=lambda home: -home.tokens):
            if registry.index.roles[home.file] == Role.SOURCE and len(studies) != call.buckets:
                rows = registry.members[home.bucket].tolist()
                file = chooser.cartridge_file(registry.fingerprint(home.bucket))
                study = study_of(registry, rows, samples_in(registry, shared.pool, rows), file)
                studies += [study] * (len(study.questions) >= _FEWEST_QUESTIONS)
        return studies

    if not (studies := await anyio.to_thread.run_sync(prepare)):
        raise LibucksError("there is too little to train on: no bucket of the implementation has several functions")
    spec = chooser.pair.encoder
    begin = partial(calls.begin_distilling, spec, studies, call.epochs)
    done = await follow(begin, [spec], chooser.models, shared.training)
    assert isinstance(done, Distilled)
    return TrainedCartridges(len(studies), done.trained, round(job.age, 1), done.loss_before, done.loss, done.resumed)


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
