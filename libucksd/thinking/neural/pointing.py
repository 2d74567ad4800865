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
from libucksd.thinking.neural.apart import Held, Readers
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.models import LanguageModel

_OBSERVED_TOKENS = 64  # Observed attention is held whole in memory, and a question may be long.


class Passage(NamedTuple):
    """Code that a context has read."""

    code: str
    ids: Sequence[int]
    start: int  # The place of its first token.


class Attention(NamedTuple):
    lines: list[str]
    shares: Tensor  # The heads of all layers x lines. It has no rows if the architecture hides its attention.


def attention_to_lines(context: Context, question: str, passages: Sequence[Passage]) -> Attention:
    """The context reads the question and the opening of an answer, and then forgets them."""
    model, asked = context.model, _up_to_the_answer(context.model, question)
    model.check_fits(context.position + len(asked))
    first, last = asked[:-_OBSERVED_TOKENS], asked[-_OBSERVED_TOKENS:]
    hashes = [0] * (context.position + len(asked))
    for code, ids, start in passages:
        hashes[start : start + len(ids)] = hashes_of_tokens(model, code, ids)
    of_tokens = torch.tensor(hashes, device=model.table.device)
    tally = _Tally([passage.code for passage in passages], model.table.device)
    if first:
        context.read(model.table[first])
    context.read(model.table[last], observe=lambda _layer, _row, weights: tally.add(weights[:, :, -1], of_tokens))
    context.forget(len(asked))
    return tally.attention()


def attention_apart(
    model: LanguageModel, prefix: Tensor, question: str, codes: Sequence[str], passages: Sequence[Held]
) -> tuple[list[Attention], Tensor]:
    """For each passage alone, the attention to its lines, and the log of how likely it makes the question."""
    asked, own_tokens = _up_to_the_answer(model, question), len(model.tokens(prompts.asking(question)))
    model.check_fits(max(passage.end for passage in passages) + len(asked))
    readers, tallies = Readers(model, prefix, passages), [_Tally([code], prefix.device) for code in codes]
    likelihoods = torch.zeros(len(passages), device=prefix.device)

    def observe(layer: int, row: int, weights: Tensor) -> None:
        of_slots = passages[row].layers[layer].lines
        tallies[row].add(weights[:, :, -1, weights.shape[-1] - of_slots.shape[1] :], of_slots[:, None])

    for start in range(0, len(asked), _OBSERVED_TOKENS):
        end = start + _OBSERVED_TOKENS
        hidden = readers.read(asked[start:end], observe if end >= len(asked) else None)
        if following := asked[start + 1 : min(end + 1, own_tokens)]:
            logits = model.network.get_output_embeddings()(hidden[:, : len(following)].contiguous())
            likelihoods += logits.float().log_softmax(-1)[:, range(len(following)), following].sum(1)
    return [tally.attention() for tally in tallies], likelihoods


def lines_of_tokens(model: LanguageModel, code: str, ids: Sequence[int]) -> list[str]:
    """Each token's line. Punctuation draws attention that means nothing, so it gets an empty one."""
    lines, number, found = code.split("\n"), 0, []
    for token in ids:
        piece = model.tokenizer.decode([token])
        word = re.search(r"\w", piece)
        found.append(lines[number + piece.count("\n", 0, word.start())].strip() if word else "")
        number += piece.count("\n")
    return found


def hashes_of_tokens(model: LanguageModel, code: str, ids: Sequence[int]) -> list[int]:
    return [line_hash(line) for line in lines_of_tokens(model, code, ids)]


def line_hash(line: str) -> int:
    """How a slot names the line that it came from. It is 0 for an empty one."""
    return zlib.crc32(line.encode(errors="replace")) >> 1


def _up_to_the_answer(model: LanguageModel, question: str) -> list[int]:
    return model.asked(question) + model.tokens(prompts.BEFORE_THE_ANSWER)


class _Tally:
    """Adds up each head's attention by line. The first column takes what is on no line that can be quoted."""

    def __init__(self, codes: Sequence[str], device: torch.device) -> None:
        lines = (line.strip() for code in codes for line in code.split("\n"))
        self._by_hash = {line_hash(line): line for line in lines if line_hash(line) and not line.startswith("```")}
        self._hashes = torch.tensor([0, *sorted(self._by_hash)], device=device)
        self._layers = [torch.zeros(0, len(self._hashes), device=device)]

    def add(self, weights: Tensor, of_keys: Tensor) -> None:
        """One layer's weights, as key heads x their query heads x keys, and the hash of each key's line."""
        places = torch.searchsorted(self._hashes, of_keys.contiguous()).clamp(max=len(self._hashes) - 1)
        places = places * (self._hashes[places] == of_keys)
        sums = weights.new_zeros(*weights.shape[:2], len(self._hashes))
        self._layers.append(sums.scatter_add(2, places.expand_as(weights), weights).flatten(0, 1))

    def attention(self) -> Attention:
        return Attention([self._by_hash[own] for own in sorted(self._by_hash)], torch.cat(self._layers)[:, 1:])
