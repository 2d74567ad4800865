"""The one decoding loop, for text prompts, latent ones and caches."""

from collections.abc import Sequence
from itertools import takewhile

import torch
from transformers import TextStreamer

from libucksd.base.worker import emit
from libucksd.thinking.completion import Completion
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import language_model

_LOOP_TOKENS = 16
_GUESS_TOKENS = 6


class _Streamer(TextStreamer):
    def on_finalized_text(self, text: str, stream_end: bool = False) -> None:
        emit(text)  # Empty until a word is whole, which still tells that writing has begun.


def chat(spec: ModelSpec, prompt: str, max_tokens: int) -> Completion:
    model = language_model(spec)
    before, after = model.turn()
    ids = [*before, *model.tokens(prompt), *after]
    return generate(Context(model), model.table[ids], max_tokens, quotable=ids)


@torch.inference_mode()
def generate(
    context: Context, prompt: torch.Tensor, max_tokens: int, stop: int | None = None, quotable: Sequence[int] = ()
) -> Completion:
    """Greedy, so that one question has one answer. `quotable` only saves time: see `_guess`."""
    model = context.model
    model.check_fits(context.position + len(prompt) + max_tokens)
    own = model.network.generation_config.eos_token_id
    ends = {model.tokenizer.eos_token_id, stop, *(own if isinstance(own, list) else [own])}
    streamer: TextStreamer = _Streamer(model.tokenizer, skip_special_tokens=True)
    written: list[int] = []
    new = context.read(prompt).argmax(-1).tolist()
    while True:
        said = list(takewhile(lambda token: token not in ends, new[: max_tokens - len(written)]))
        written += said
        streamer.put(torch.tensor(said, dtype=torch.long))
        if len(said) < len(new) or len(written) >= max_tokens or _is_looping(written):
            break
        guess = _guess(written, quotable)
        new = context.read(model.table[[written[-1], *guess]], keep=1 + len(guess)).argmax(-1).tolist()
        right = next((at for at, token in enumerate(guess) if token != new[at]), len(guess))
        context.forget(len(guess) - right)
        del new[right + 1 :]
    streamer.end()
    cut_off = len(written) >= max_tokens or _is_looping(written)
    return Completion(model.tokenizer.decode(written, skip_special_tokens=True), cut_off, len(prompt) + len(written))


def _guess(written: list[int], quotable: Sequence[int]) -> Sequence[int]:
    """An answer about code often quotes it. Checking a guessed continuation costs about as much as one token."""
    for size in (3, 2):
        tail = written[-size:]
        for end in range(len(quotable) - 1, size - 1, -1):
            if quotable[end - 1] == tail[-1] and quotable[end - size : end] == tail:
                return quotable[end : end + _GUESS_TOKENS]
    return ()


def _is_looping(written: list[int]) -> bool:
    """A small model that has begun to repeat itself never stops."""
    tail = written[-_LOOP_TOKENS:]
    return any(written[at : at + _LOOP_TOKENS] == tail for at in range(len(written) - 2 * _LOOP_TOKENS + 1))
