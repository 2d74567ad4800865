"""The worker's entry points. They import torch only when called, because the daemon imports them too."""

import contextlib
from collections.abc import Iterator

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd.thinking.neural.messages import Channels, Course, Encoded, ModelSpec, Outcome, Pair
from libucksd.thinking.strategy import Completion
from libucksd.thinking.weights import Weights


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
        reason = (str(error).strip() or type(error).__name__).splitlines()[0][:300]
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
    pair: Pair, weights: Weights, question: str, librarians: list[list[Encoded]], channels: Channels, max_tokens: int
) -> Completion:
    from libucksd.thinking.neural import receiver

    return receiver.receive(pair, weights, question, librarians, channels, max_tokens)


@_one_line()
def begin_training(course: Course, start_from: Weights | None) -> None:
    from libucksd.thinking.neural.trainer import Trainer

    Trainer.current = Trainer(course, start_from)


@_one_line()
def train_a_little() -> Progress | Outcome:
    """Short, so that queries get their turn."""
    from libucksd.thinking.neural.trainer import Trainer

    if Trainer.current is None:
        raise LibucksError("the model's process was restarted; run the command again to resume")
    return Trainer.current.advance()


@_one_line()
def end_training() -> None:
    from libucksd.thinking.neural.trainer import Trainer

    trainer, Trainer.current = Trainer.current, None
    if trainer:
        trainer.checkpoint()
