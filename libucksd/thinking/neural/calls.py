"""The worker's entry points. They import torch only when called, because the daemon imports them too."""

import contextlib
from collections.abc import Iterator
from typing import Protocol

from libucks_client.errors import LibucksError, first_line
from libucks_client.protocol import Progress
from libucksd.thinking.neural.messages import (
    Channels,
    Distilled,
    Encoded,
    Handover,
    KvLimits,
    ModelSpec,
    Outcome,
    Pair,
    Study,
    TrainingPlan,
)
from libucksd.thinking.strategy import Completion
from libucksd.thinking.weights import TrainedWeights


class _Training(Protocol):
    def advance(self) -> Progress | Outcome | Distilled: ...
    def checkpoint(self) -> None: ...


_training: list[_Training] = []  # The one under way, if any.


@contextlib.contextmanager
def _one_line() -> Iterator[None]:
    """The daemon could not even unpickle these libraries' errors without importing them."""
    try:
        yield
    except (LibucksError, InterruptedError):
        raise
    except ImportError as error:
        raise LibucksError(f"{str(error)[:120]}; install libucks with its [latent] extra") from None
    except Exception as error:
        reason = first_line(error)
        short = isinstance(error, MemoryError) or "out of memory" in reason.lower() or "allocate memory" in reason
        raise LibucksError("out of memory; choose a smaller model or set quantization" if short else reason) from None


@_one_line()
def load(spec: ModelSpec) -> None:
    from libucksd.thinking.neural.models import language_model

    language_model(spec)


@_one_line()
def chat(spec: ModelSpec, prompt: str, max_tokens: int) -> Completion:
    from libucksd.thinking.neural import generation

    return generation.chat(spec, prompt, max_tokens)


@_one_line()
def encode(spec: ModelSpec, texts: list[str], with_states: bool) -> list[Encoded]:
    from libucksd.thinking.neural import encoder

    return [encoder.encode(spec, text, with_states=with_states) for text in texts]


@_one_line()
def receive(
    pair: Pair,
    weights: TrainedWeights,
    question: str,
    librarians: list[list[Encoded]],
    channels: Channels,
    max_tokens: int,
) -> Completion:
    from libucksd.thinking.neural import receiver

    return receiver.receive(pair, weights, question, librarians, channels, max_tokens)


@_one_line()
def answer_from_caches(
    spec: ModelSpec, limits: KvLimits | None, question: str, caches: Handover, max_tokens: int
) -> Completion:
    from libucksd.thinking.neural import handover

    return handover.answer(spec, limits, question, caches, max_tokens)


@_one_line()
def warm(spec: ModelSpec, limits: KvLimits, text: str) -> int:
    """The size of the text's cache, which is now on disk."""
    from libucksd.thinking.neural.kv_store import KvStore

    return KvStore(spec, limits).fetch(text, keep=False).states.nbytes


@_one_line()
def begin_training(plan: TrainingPlan, start_from: TrainedWeights | None) -> None:
    from libucksd.training.neural.trainer import Trainer

    _training[:] = [Trainer(plan, start_from)]


@_one_line()
def begin_distilling(spec: ModelSpec, studies: list[Study], epochs: int) -> None:
    from libucksd.training.neural.distiller import Distiller

    _training[:] = [Distiller(spec, studies, epochs)]


@_one_line()
def train_a_little() -> Progress | Outcome | Distilled:
    """Short, so that queries get their turn."""
    if not _training:
        raise LibucksError("the model's process was restarted; run the command again to resume")
    return _training[0].advance()


@_one_line()
def end_training() -> None:
    if _training:
        _training.pop().checkpoint()
