"""A local model's answer: the lines that it attends to and, if it is to explain, sentences on them."""

from collections.abc import Callable, Sequence
from functools import partial

import torch

from libucksd.base.worker import emit
from libucksd.thinking import prompts
from libucksd.thinking.completion import Completion
from libucksd.thinking.fact_questions import asks_for_a_fact
from libucksd.thinking.likely_lines import Shares, likely_lines
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.generation import generate
from libucksd.thinking.neural.heads import line_shares
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import LanguageModel, language_model
from libucksd.thinking.neural.pointing import Passage
from libucksd.thinking.quotes import keeps_to, without_last_word

_SHORTEST_SENTENCE = 8  # Tokens.


@torch.inference_mode()
def from_text(spec: ModelSpec, question: str, listings: Sequence[prompts.Listing], max_tokens: int) -> Completion:
    model = language_model(spec)
    context, passages = read_listings(model, listings, len(model.asked(question)) + max_tokens)
    shares, codes = line_shares(spec, context, question, passages), [passage.code for passage in passages]
    return from_shares(model, question, shares, codes, lambda _: context, max_tokens)


def read_listings(
    model: LanguageModel, listings: Sequence[prompts.Listing], tokens_to_come: int
) -> tuple[Context, list[Passage]]:
    ids, passages = list(model.turn()[0]), []
    for path, code in listings:
        ids += model.tokens(prompts.heading(path))
        passages.append(Passage(code, model.passage(code), len(ids)))
        ids += passages[-1].ids
    model.check_fits(len(ids) + tokens_to_come)
    context = Context(model)
    context.read(model.table[ids])
    return context, passages


def from_shares(
    model: LanguageModel,
    question: str,
    shares: Shares,
    codes: Sequence[str],
    context: Callable[[Sequence[str]], Context],
    max_tokens: int,
) -> Completion:
    """Given the quoted lines, `context` has read the passages for sentences on them."""
    lines, room = _fitted(model, likely_lines(shares), len(shares), max_tokens)
    quote = prompts.quote(lines)
    emit(quote)
    if lines and not wants_sentences(question, room):
        return Completion(quote.strip())
    said = sentences(context(lines), model.asked(question), codes, room)
    return said._replace(text=quote + said.text)


def wants_sentences(question: str, room: int) -> bool:
    """Beside a line that has the fact, half of a small model's sentences give another."""
    return room >= _SHORTEST_SENTENCE and not asks_for_a_fact(question)


def _fitted(model: LanguageModel, lines: Sequence[str], parts: int, room: int) -> tuple[list[str], int]:
    """Those that fit, and the tokens that are left. Each part's first line has its share, and is cut if it must be."""
    ids, share, fitted = [model.tokens(line) for line in lines], room // parts, []
    for at, line in enumerate(lines):
        own_room = room - sum(min(len(later), share) for later in ids[at + 1 : parts])
        if len(ids[at]) <= own_room:
            fitted.append(line)
            room -= len(ids[at])
        elif at < parts:
            start = model.tokenizer.decode(ids[at][:own_room]).rstrip("\N{REPLACEMENT CHARACTER}")
            fitted.append(without_last_word(start) or line)
            room -= own_room
    return fitted, room


def sentences(context: Context, prompt: list[int], codes: Sequence[str], max_tokens: int) -> Completion:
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
