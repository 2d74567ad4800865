"""Trains the cache strategy's cartridges, one for each bucket."""

from collections.abc import Sequence
from functools import partial

import anyio

from libucks_client.calls import TrainCartridges
from libucks_client.errors import LibucksError
from libucks_client.protocol import TrainedCartridges
from libucksd.buckets.registry import Registry
from libucksd.source.files.roles import Role
from libucksd.thinking.context import ModelContext
from libucksd.thinking.model_manager import require_runnable
from libucksd.training.neural import calls
from libucksd.training.neural.messages import Fitted, Study
from libucksd.training.stepping import check_epochs, step_through


async def train_cartridges(call: TrainCartridges, registry: Registry, context: ModelContext) -> TrainedCartridges:
    check_epochs(call.epochs)
    if call.buckets is not None and call.buckets < 1:
        raise LibucksError("--buckets must be at least 1")
    require_runnable([context.pair.encoder])
    studies = await anyio.to_thread.run_sync(_studies, registry, context, call.buckets)
    if not studies:
        raise LibucksError("there is too little to train on: the repo has no bucket of source code")
    done = await make_cartridges(context, studies, call.epochs)
    seconds = round(context.job.age, 1)
    return TrainedCartridges(len(studies), done.trained, seconds, done.loss_before, done.loss, done.resumed)


async def make_cartridges(context: ModelContext, studies: Sequence[Study], epochs: int) -> Fitted:
    spec = context.pair.encoder
    done = await step_through(context, [spec], partial(calls.begin_cartridges, spec, studies, epochs))
    assert isinstance(done, Fitted)
    return done


def _studies(registry: Registry, context: ModelContext, most: int | None) -> list[Study]:
    """For the implementation's buckets, the largest first."""
    index, studies = registry.index, list[Study]()
    for bucket, file, _ in sorted(registry.main_files, key=lambda main: -main.tokens):
        if index.roles[file] == Role.SOURCE and len(studies) != most:
            chunks = [index.excerpt(row).whole_code() for row in registry.members[bucket].tolist()]
            studies.append(Study(context.cartridge_file(registry.fingerprint(bucket)), chunks))
    return studies
