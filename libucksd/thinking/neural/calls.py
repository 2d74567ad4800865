"""The worker's entry points. They import torch only when called, because the daemon imports them too."""

from collections.abc import Sequence

from libucksd.base.worker import one_line_errors
from libucksd.thinking.completion import Completion
from libucksd.thinking.neural.messages import Channels, Encoded, Handed, KvLimits, LatentHandover, ModelSpec, Pair
from libucksd.thinking.prompts import Listing
from libucksd.thinking.weights import TrainedWeights


@one_line_errors()
def load(spec: ModelSpec) -> None:
    from libucksd.thinking.neural.heads import fetching_heads
    from libucksd.thinking.neural.models import language_model

    language_model(spec)
    if not spec.receiver:
        fetching_heads(spec)  # A query that ran out of patience would stop it, and the next would start again.


@one_line_errors()
def chat(spec: ModelSpec, prompt: str, max_tokens: int) -> Completion:
    from libucksd.thinking.neural import generation

    return generation.chat(spec, prompt, max_tokens)


@one_line_errors()
def answer_from_text(spec: ModelSpec, question: str, listings: Sequence[Listing], max_tokens: int) -> Completion:
    from libucksd.thinking.neural import answering

    return answering.from_text(spec, question, listings, max_tokens)


@one_line_errors()
def encode(spec: ModelSpec, texts: list[str], with_states: bool) -> list[Encoded]:
    from libucksd.thinking.neural import encoder

    return [encoder.encode(spec, text, with_states=with_states) for text in texts]


@one_line_errors()
def receive(
    pair: Pair,
    weights: TrainedWeights,
    question: str,
    handover: LatentHandover,
    channels: Channels,
    max_tokens: int,
) -> Completion:
    from libucksd.thinking.neural import receiving

    return receiving.receive(pair, weights, question, handover, channels, max_tokens)


@one_line_errors()
def answer_from_caches(
    spec: ModelSpec, limits: KvLimits | None, question: str, passages: Sequence[Handed], max_tokens: int
) -> Completion:
    from libucksd.thinking.neural import handover

    return handover.answer(spec, limits, question, passages, max_tokens)


@one_line_errors()
def warm(spec: ModelSpec, limits: KvLimits, text: str) -> int:
    """The size of the text's cache, which is now on disk."""
    from libucksd.thinking.neural.kv_store import KvStore

    return KvStore(spec, limits).fetch(text, keep=False).states.nbytes
