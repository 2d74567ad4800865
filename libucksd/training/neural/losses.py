"""The training objectives."""

import math
import re

import torch
from torch import Tensor
from torch.nn import functional

from libucks_client.words import whole_word
from libucksd.thinking.neural.adapter import SoftPrompt
from libucksd.thinking.neural.models import LanguageModel

SEPARATION_WEIGHT = 0.3
_BEFORE, _AFTER = 8, 3


def separation(correct: Tensor, wrong: Tensor) -> Tensor:
    """Jensen-Shannon divergence of two rows of logits. Gradients flow through both."""
    logs = torch.stack([correct, wrong]).float().log_softmax(-1)
    return (logs.exp() * (logs - (logs.logsumexp(0) - math.log(2)))).sum() / 2


def evidence(model: LanguageModel, passage: str, answer: str) -> Tensor:
    """For each token of a passage, whether it is worth passing on, and whether it is part of the answer."""
    options = {"add_special_tokens": False, "split_special_tokens": True, "return_offsets_mapping": True}
    starts, ends = torch.tensor(model.tokenizer(passage + "\n", **options).offset_mapping).T
    phrases = [answer] if answer in passage else re.findall(r"\w{4,}", answer)
    labels = torch.zeros(len(starts), 2)
    for phrase in phrases:
        if match := whole_word(phrase).search(passage):
            at = torch.nonzero((starts < match.end()) & (ends > match.start())).ravel()
            labels[max(int(at[0]) - _BEFORE, 0) : int(at[-1]) + 1 + _AFTER, 0] = 1
            labels[at, 1] = 1
    return labels


def anchoring(soft: SoftPrompt, labels: Tensor) -> Tensor:
    """Choosing anchors has no gradient, so the choice is taught directly: they belong on the evidence."""
    labels = labels.to(soft.scores.device)
    each = functional.binary_cross_entropy_with_logits
    return (
        each(soft.scores, labels, reduction="sum") + each(soft.rescored, labels[soft.candidates], reduction="sum")
    ) / 50
