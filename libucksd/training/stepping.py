"""Steps the model worker through a training, so that queries get their turn and the client sees progress."""

from collections.abc import Callable, Iterable

import anyio

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd.thinking.context import ModelContext
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.training.neural import calls
from libucksd.training.neural.messages import Fitted, Outcome

_MAX_EPOCHS = 100


def check_epochs(epochs: int) -> None:
    if not 1 <= epochs <= _MAX_EPOCHS:
        raise LibucksError(f"epochs must be from 1 to {_MAX_EPOCHS}")


async def step_through(
    context: ModelContext, specs: Iterable[ModelSpec], begin: Callable[[], None]
) -> Outcome | Fitted:
    """`begin` sets the training up in the worker."""
    context.job.report(Progress("Waiting for another repo's training"))
    async with context.manager.training:
        try:
            context.job.report(Progress("Preparing to train"))
            await context.run(specs, begin)
            while isinstance(state := await context.run((), calls.train_a_little), Progress):
                context.job.report(state)
            return state
        finally:
            if context.manager.resident:
                with anyio.CancelScope(shield=True):  # An interrupted run leaves a checkpoint.
                    await context.run((), calls.end_training)
