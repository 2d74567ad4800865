"""The training objectives."""

import math
import re

import torch
from torch import Tensor
from torch.nn import functional

from libucks_client.words import whole_word
from libucksd.thinking.neural.models import LanguageModel
from libucksd.training.neural.messages import Example

SEPARATION_WEIGHT = 0.3


def separation(correct: Tensor, wrong: Tensor) -> Tensor:
    """Jensen-Shannon divergence of two rows of logits. Gradients flow through both."""
    logs = torch.stack([correct, wrong]).float().log_softmax(-1)
    return (logs.exp() * (logs - (logs.logsumexp(0) - math.log(2)))).sum() / 2


def evidence(model: LanguageModel, passage: str, answer: str, line: str) -> Tensor:
    """For each token of a passage, whether it is on `line`, and whether it is part of the answer there."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "return_offsets_mapping": True}
    starts, ends = torch.tensor(model.tokenizer(passage + "\n", **options).offset_mapping).T
    labels, at = torch.zeros(len(starts), 2), passage.index(line)
    labels[(starts < at + len(line)) & (ends > at), 0] = 1
    for word in _words(answer):
        if match := whole_word(word).search(line):
            labels[(starts < at + match.end()) & (ends > at + match.start()), 1] = 1
    return labels


def evidence_line(passage: str, example: Example) -> str:
    """If the example names none, the one with most of the answer's words."""
    lines = passage.split("\n")
    if example.line is not None:
        return lines[example.line].strip()
    return max(lines, key=lambda line: len(_words(line) & _words(example.answer))).strip()


def anchoring(scores: Tensor, labels: Tensor) -> Tensor:
    """Choosing anchors has no gradient, so the choice is taught directly: they belong on the evidence."""
    return functional.binary_cross_entropy_with_logits(scores, labels.to(scores.device), reduction="sum") / 50


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{2,}", text))
