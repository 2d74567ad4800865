"""Finds the lines that a model looks at as it is about to answer.

A small model often attends to the right line and then writes another name, or a line that does not exist.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.models import LanguageModel

_MOST_LINES = 2
_RIVAL = 0.4  # Of the attention that the first line gets.
_LATE_LAYERS = 1 / 3  # These copy from the code. Earlier ones attend to its form.
_OBSERVED_TOKENS = 64  # Observed attention is held whole in memory, and a question may be long.


class Passage(NamedTuple):
    """Code that a context has read."""

    code: str
    ids: Sequence[int] = ()  # Empty if a cartridge stands for it.
    start: int = 0  # The place of its first token.


class _Attention(NamedTuple):
    """What one token gives to all that it can see."""

    tokens: Tensor
    slots: Tensor
    slot_lines: Tensor


def attended_lines(context: Context, asked: list[int], passages: Sequence[Passage]) -> list[str]:
    """The context reads `asked`, which ends just before the answer. The likeliest line comes first."""
    attention, shares = _attention_after(context, asked), defaultdict[str, float](float)
    if attention is None:
        return []
    of_tokens = attention.tokens.tolist()
    for passage in passages:
        for at, line in enumerate(lines_of_tokens(context.model, passage.code, passage.ids), passage.start):
            shares[line] += of_tokens[at]
    for line in dict.fromkeys(line.strip() for own in passages if not own.ids for line in own.code.split("\n")):
        shares[line] += attention.slots[attention.slot_lines == line_hash(line)].sum().item()
    quotable = [line for line in shares if line and shares[line] and not line.startswith("```")]
    best = sorted(quotable, key=shares.__getitem__, reverse=True)[:_MOST_LINES]
    return [line for line in best if shares[line] >= _RIVAL * shares[best[0]]]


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


def _attention_after(context: Context, asked: list[int]) -> _Attention | None:
    """That of the last token, summed over heads. Some architectures do not let it be observed."""
    model, layers = context.model, list[_Attention]()
    first, last = asked[:-_OBSERVED_TOKENS], asked[-_OBSERVED_TOKENS:]

    def observe(layer: int, weights: Tensor) -> None:
        heads, seen = weights.shape[1], weights.shape[-1]
        own = weights.view(heads, -1, len(last), seen)[:, :, -1].sum(1)
        lines = context.slots[layer].lines if context.slots else own[:, :0]
        of_tokens, of_slots = own.split([seen - lines.shape[1], lines.shape[1]], 1)
        layers.append(_Attention(of_tokens.sum(0), of_slots.ravel(), lines.ravel()))

    if first:
        context.read(model.table[first])
    context.read(model.table[last], observe=observe)
    if not layers:
        return None
    tokens, slots, slot_lines = zip(*layers[-max(round(len(layers) * _LATE_LAYERS), 1) :], strict=True)
    return _Attention(torch.stack(tokens).sum(0), torch.cat(slots), torch.cat(slot_lines))
