"""Chooses the tokens that latents are anchored at: those of the lines that are likeliest to hold the answer."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from libucksd.thinking.likely_lines import Shares, likely_lines
from libucksd.thinking.neural.adapter import K
from libucksd.thinking.neural.messages import Encoded
from libucksd.thinking.neural.models import LanguageModel

_TRUST = 0.5  # In the adapter's logits, beside the log of the encoder's attention.
_LEAST_TOKENS = 10  # Of a line that is cut.


class Anchors(NamedTuple):
    places: list[int]  # Counted through all passages in order.
    lines: list[str]  # What they spell.


class _Tokens(NamedTuple):
    pieces: list[str]
    of_lines: dict[str, range]  # Up to the line's end, which is included.


def choose_anchors(model: LanguageModel, passages: Sequence[Encoded], shares: Shares, logits: Tensor) -> Anchors:
    """`logits` say for each token whether it is part of the answer. A long line is cut around its likeliest."""
    pieces, of_lines = _tokens(model, passages)
    scores, ids = logits.tolist(), [token for passage in passages for token in passage.ids]
    best = {line: max(places, key=scores.__getitem__) for line, places in of_lines.items()}
    trust = {line: math.exp(_TRUST * min(scores[place], 0)) for line, place in best.items()}
    parts = [{line: own[line] * trust[line] for line in own if line in trust} for own in shares]
    anchors = Anchors([], [])
    for line in likely_lines(parts) or [max(trust, key=trust.__getitem__)]:
        room, whole = min(K - len(anchors.places), K // len(parts)), of_lines[line]
        if room >= min(len(whole), _LEAST_TOKENS):
            kept = whole if len(whole) <= room else [*_window(pieces, whole[:-1], best[line], room - 1), whole[-1]]
            anchors.places.extend(kept)
            anchors.lines.append(model.tokenizer.decode([ids[place] for place in kept]).strip())
    return anchors


def _tokens(model: LanguageModel, passages: Sequence[Encoded]) -> _Tokens:
    tokens = _Tokens([], {})
    for passage in passages:
        lines, number, start = passage.code.split("\n"), 0, len(tokens.pieces)
        for place, token in enumerate(passage.ids, start):
            tokens.pieces.append(piece := model.tokenizer.decode([token]))
            if "\n" in piece:
                if line := lines[number].strip():
                    tokens.of_lines.setdefault(line, range(start, place + 1))
                number += piece.count("\n")
            if "\n" in piece or (place == start and piece.isspace()):
                start = place + 1
    return tokens


def _window(pieces: Sequence[str], line: range, middle: int, size: int) -> range:
    """It neither begins nor ends inside a word, if it can."""
    start = max(min(middle - size // 2, line.stop - size), line.start)
    gaps = [
        at for at in range(start, start + size + 1) if not re.fullmatch(r"\w\w", pieces[at - 1][-1:] + pieces[at][:1])
    ]
    return range(gaps[0], gaps[-1]) if gaps[1:] else range(start, start + size)
