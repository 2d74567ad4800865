"""The one decoding loop, for text prompts, latent ones and caches."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import torch
from transformers import TextStreamer

from libucksd.base.worker import emit
from libucksd.thinking.completion import Completion
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import LanguageModel, language_model

Rule = Callable[[str], bool]  # Whether a text may be written, or begin what is.

_LOOP_TOKENS = 16
_GUESS_TOKENS = 6
_CHOICES = 64  # If a rule allows none of the likeliest so many tokens, the text ends.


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
    context: Context,
    prompt: torch.Tensor,
    max_tokens: int,
    *,
    quotable: Sequence[int] = (),
    allows: Rule | None = None,
    one_line: bool = False,
    quietly: bool = False,
) -> Completion:
    """Greedy, so that one question has one answer. `quotable` only saves time: see `_guess`."""
    model = context.model
    model.check_fits(context.position + len(prompt) + max_tokens)
    own = model.network.generation_config.eos_token_id
    ends = {model.tokenizer.eos_token_id, *(own if isinstance(own, list) else [own])}
    streamer: TextStreamer = _Streamer(model.tokenizer, skip_special_tokens=True)
    written: list[int] = []
    cut_off = True
    for token in islice(_tokens(context, prompt, quotable, allows), max_tokens):
        written.append(token)
        if token in ends or (one_line and "\n" in _text(model, written).lstrip()):
            cut_off = False
            break
        if _is_looping(written):
            del written[-_LOOP_TOKENS:]
            break
        if not quietly:
            streamer.put(torch.tensor([token]))
    streamer.end()
    text = _text(model, written)
    return Completion(text.lstrip().partition("\n")[0] if one_line else text, cut_off, len(prompt) + len(written))


def _tokens(context: Context, prompt: torch.Tensor, quotable: Sequence[int], allows: Rule | None) -> Iterator[int]:
    model, logits = context.model, context.read(prompt)
    written: list[int] = []
    guess: Sequence[int] = ()
    while True:
        right = 0
        while True:
            written.append(_choice(model, logits[right], written, allows))
            yield written[-1]
            if right == len(guess) or written[-1] != guess[right]:
                break
            right += 1
        context.forget(len(guess) - right)
        guess = _guess(written, quotable)
        logits = context.read(model.table[[written[-1], *guess]], keep=1 + len(guess))


def _choice(model: LanguageModel, logits: torch.Tensor, written: list[int], allows: Rule | None) -> int:
    if allows is None:
        return int(logits.argmax())
    likeliest: list[int] = logits.topk(_CHOICES).indices.tolist()
    allowed = (token for token in likeliest if allows(_text(model, [*written, token])))
    return next(allowed, model.tokenizer.eos_token_id)


def _text(model: LanguageModel, ids: list[int]) -> str:
    return str(model.tokenizer.decode(ids, skip_special_tokens=True))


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
