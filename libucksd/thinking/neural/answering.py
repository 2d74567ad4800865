"""A local model's answer: the lines that it attends to and, if it is to explain, sentences on them."""

from collections.abc import Sequence
from functools import partial

import torch

from libucksd.base.worker import emit
from libucksd.thinking import prompts
from libucksd.thinking.completion import Completion
from libucksd.thinking.fact_questions import asks_for_a_fact
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.generation import generate
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import LanguageModel, language_model
from libucksd.thinking.neural.pointing import Passage, attended_lines
from libucksd.thinking.quotes import keeps_to, without_last_word

_SHORTEST_SENTENCE = 8  # Tokens.


@torch.inference_mode()
def from_text(spec: ModelSpec, question: str, listings: Sequence[prompts.Listing], max_tokens: int) -> Completion:
    model = language_model(spec)
    ids, passages = list(model.turn()[0]), []
    for path, code in listings:
        ids += model.tokens(prompts.heading(path))
        passages.append(Passage(code, model.passage(code), len(ids)))
        ids += passages[-1].ids
    model.check_fits(len(ids) + len(_turn(model, question)) + max_tokens)
    context = Context(model)
    context.read(model.table[ids])
    return from_passages(context, question, passages, max_tokens)


def from_passages(context: Context, question: str, passages: Sequence[Passage], max_tokens: int) -> Completion:
    """`context` has read them."""
    model = context.model
    asked, cue = _turn(model, question), model.tokens(prompts.BEFORE_THE_ANSWER)
    model.check_fits(context.position + len(asked) + max_tokens)
    lines, room = _fitted(model, attended_lines(context, asked + cue, passages), max_tokens)
    quote = prompts.quote(lines)
    emit(quote)
    # Beside a line that has the fact, half of a small model's sentences give another.
    if lines and (room < _SHORTEST_SENTENCE or asks_for_a_fact(question)):
        return Completion(quote.strip(), cut_off=room < 0)
    context.forget(len(cue) + 1)
    said = _sentences(context, asked[-1:], [passage.code for passage in passages], room)
    return said._replace(text=quote + said.text)


def _turn(model: LanguageModel, question: str) -> list[int]:
    return model.tokens(prompts.asking(question)) + model.turn()[1]


def _fitted(model: LanguageModel, lines: Sequence[str], room: int) -> tuple[list[str], int]:
    """Those that fit, and the tokens that are left. The first is cut if it must be, and then too few are."""
    fitted: list[str] = []
    for line in lines:
        ids = model.tokens(line)
        if len(ids) > room and not fitted:
            start = model.tokenizer.decode(ids[:room]).rstrip("\N{REPLACEMENT CHARACTER}")
            return [without_last_word(start) or line], -1
        if len(ids) <= room:
            fitted.append(line)
            room -= len(ids)
    return fitted, room


def _sentences(context: Context, prompt: list[int], codes: Sequence[str], max_tokens: int) -> Completion:
    model, code = context.model, "\n".join(codes)
    said = generate(
        context,
        model.table[prompt],
        max_tokens,
        quotable=model.tokens(code),
        allows=partial(keeps_to, code),
        one_line=True,
    )
    text = said.text.strip()
    if text.endswith(":"):  # It was going on to a block of code.
        text = text[: text.rfind(". ") + 1] or text
    return said._replace(text=text)
