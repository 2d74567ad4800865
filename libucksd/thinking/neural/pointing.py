"""Finds the lines that a model looks at as it is about to answer.

A small model often attends to the right line and then writes another name, or a line that does not exist.
"""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from libucksd.thinking import prompts
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.models import LanguageModel

_OBSERVED_TOKENS = 64  # Observed attention is held whole in memory, and a question may be long.


class Passage(NamedTuple):
    """Code that a context has read."""

    code: str
    ids: Sequence[int] = ()  # Empty if a cartridge stands for it.
    start: int = 0  # The place of its first token.


class Attention(NamedTuple):
    lines: list[str]
    shares: Tensor  # The heads of all layers x lines. It has no rows if the architecture hides its attention.


def attention_to_lines(context: Context, question: str, passages: Sequence[Passage]) -> Attention:
    """The context reads the question and the opening of an answer, and then forgets them."""
    model = context.model
    asked = model.asked(question) + model.tokens(prompts.BEFORE_THE_ANSWER)
    model.check_fits(context.position + len(asked))
    first, last = asked[:-_OBSERVED_TOKENS], asked[-_OBSERVED_TOKENS:]
    by_hash = {line_hash(line): line for own in passages for line in _quotable_lines(own.code)}
    hashes = torch.tensor([0, *sorted(by_hash)], device=model.table.device)
    of_tokens = _hashes_of_tokens(context, passages, context.position + len(asked))
    layers = [torch.zeros(0, len(hashes), device=hashes.device)]

    def observe(layer: int, weights: Tensor) -> None:
        heads, seen = weights.shape[1], weights.shape[-1]
        own = weights.view(heads, -1, len(last), seen)[:, :, -1]
        of_slots = context.slots[layer].lines if context.slots else of_tokens[:0].expand(heads, 0)
        of_keys = torch.cat([of_tokens[: seen - of_slots.shape[1]].expand(heads, -1), of_slots], 1)
        places = torch.searchsorted(hashes, of_keys).clamp(max=len(hashes) - 1)
        places = places * (hashes[places] == of_keys)
        sums = own.new_zeros(*own.shape[:2], len(hashes)).scatter_add(2, places[:, None].expand_as(own), own)
        layers.append(sums.flatten(0, 1))

    if first:
        context.read(model.table[first])
    context.read(model.table[last], observe=observe)
    context.forget(len(asked))
    return Attention([by_hash[own] for own in sorted(by_hash)], torch.cat(layers)[:, 1:])


def lines_of_tokens(model: LanguageModel, code: str, ids: Sequence[int]) -> list[str]:
    """Each token's line. Punctuation draws attention that means nothing, so it gets an empty one."""
    lines, number, found = code.split("\n"), 0, []
    for token in ids:
        piece = model.tokenizer.decode([token])
        word = re.search(r"\w", piece)
        found.append(lines[number + piece.count("\n", 0, word.start())].strip() if word else "")
        number += piece.count("\n")
    return found


def line_hash(line: str) -> int:
    """How a cartridge's slot names the line that it came from. It is 0 for an empty one."""
    return zlib.crc32(line.encode(errors="replace")) >> 1


def _quotable_lines(code: str) -> list[str]:
    return [line for line in map(str.strip, code.split("\n")) if line_hash(line) and not line.startswith("```")]


def _hashes_of_tokens(context: Context, passages: Sequence[Passage], size: int) -> Tensor:
    hashes = [0] * size
    for code, ids, start in passages:
        hashes[start : start + len(ids)] = map(line_hash, lines_of_tokens(context.model, code, ids))
    return torch.tensor(hashes, device=context.model.table.device)
