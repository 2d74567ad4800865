"""The worker's entry points for training. They import torch only when called, because the daemon imports them too."""

from collections.abc import Sequence
from typing import Protocol

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd.base.worker import one_line_errors
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.weights import TrainedWeights
from libucksd.training.neural.messages import Fitted, Outcome, Study, TrainingPlan


class _Training(Protocol):
    def advance(self) -> Progress | Outcome | Fitted: ...
    def checkpoint(self) -> None: ...


_training: list[_Training] = []  # The one under way, if any.


@one_line_errors()
def begin_training(plan: TrainingPlan, start_from: TrainedWeights | None) -> None:
    from libucksd.training.neural.trainer import Trainer

    _training[:] = [Trainer(plan, start_from)]


@one_line_errors()
def begin_cartridges(spec: ModelSpec, studies: Sequence[Study], epochs: int) -> None:
    from libucksd.training.neural.cartridge_maker import CartridgeMaker

    _training[:] = [CartridgeMaker(spec, studies, epochs)]


@one_line_errors()
def train_a_little() -> Progress | Outcome | Fitted:
    """Short, so that queries get their turn."""
    if not _training:
        raise LibucksError("the model's process was restarted; run the command again to resume")
    return _training[0].advance()


@one_line_errors()
def end_training() -> None:
    if _training:
        _training.pop().checkpoint()
