"""The loss on one example, for the adapter and the receiver."""

import math
import random
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from itertools import accumulate

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from libucksd.thinking.neural.adapter import Scored
from libucksd.thinking.neural.messages import Encoded
from libucksd.thinking.neural.receiver import Librarians, Reading, Receiver
from libucksd.training.neural import losses
from libucksd.training.neural.messages import Example

QUERY_DROPOUT = 0.5
_TEXT_ONLY = 0.04  # Of the examples, for the arm that compares. Text is slow to read, and the model knows how.
_MOST_TOKENS = 40  # Of a line or a sentence to be written.


class Lesson(Enum):
    CHOOSING = auto()  # It needs no receiver.
    LATENTS = auto()
    LATENTS_OR_TEXT = auto()


class Lessons:
    def __init__(self, receiver: Receiver, passages: Sequence[str], encoded: Mapping[str, Encoded]) -> None:
        self._receiver, self._passages, self._encoded = receiver, passages, encoded

    def loss(self, example: Example, lesson: Lesson, chance: random.Random) -> Tensor:
        receiver, librarians = self._receiver, self._librarians(example.librarians)
        scored, labels = receiver.scored(librarians, self._encoded[example.question]), self._labels(example)
        loss = losses.anchoring(scored.scores, labels)
        if lesson is Lesson.CHOOSING:
            return loss
        reading = self._reading(example, librarians, scored, rivalry=math.exp(chance.uniform(-2, 1)))
        assert reading.soft
        loss = loss + losses.anchoring(reading.soft.rescored, labels[reading.soft.candidates.cpu()])
        if lesson is Lesson.LATENTS_OR_TEXT and chance.random() < _TEXT_ONLY:
            shown = Reading(example.question, librarians, None, [self._line(example)])
            return loss + self._losses(self._target(example, shown), [receiver.prompt(shown, text=True)])[0]
        task, separation = self._two_paths(example, reading, chance.random() >= QUERY_DROPOUT, chance.random())
        return loss + task - losses.SEPARATION_WEIGHT * separation

    def held_out_losses(self, example: Example) -> tuple[Tensor, Tensor]:
        """L_task and L_sep, from latents alone."""
        librarians = self._librarians(example.librarians)
        scored = self._receiver.scored(librarians, self._encoded[example.question])
        return self._two_paths(example, self._reading(example, librarians, scored, rivalry=0), True, 0)

    def _two_paths(self, example: Example, reading: Reading, question: bool, share: float) -> tuple[Tensor, Tensor]:
        """The paths differ in their latents and in nothing else, or L_sep could rise without those being read."""
        librarians = self._librarians(example.wrong)
        scored = self._receiver.scored(librarians, self._encoded[example.question])
        prompts = [
            self._receiver.prompt(path, text=False, with_question=question, token_share=share)
            for path in (reading, self._reading(example, librarians, scored, rivalry=1))
        ]
        return self._losses(self._target(example, reading), prompts)

    def _losses(self, target: list[int], prompts: list[Tensor]) -> tuple[Tensor, Tensor]:
        """L_task on the first prompt, and L_sep between it and the last, from one batch."""
        model, read = self._receiver.model, [self._receiver.read_back([token]) for token in target[:-1]]
        written = model.table[[token for own in read for token in own]]
        batch = pad_sequence([torch.cat([prompts[0], written]), *prompts[1:]], batch_first=True)
        hidden = model.network.base_model(inputs_embeds=batch, use_cache=False).last_hidden_state
        places = list(accumulate(map(len, read), initial=len(prompts[0]) - 1))  # Where each of `target` is written.
        logits = model.network.get_output_embeddings()(torch.cat([hidden[0, places], hidden[-1, places[:1]]]))
        task = functional.cross_entropy(logits[:-1].float(), torch.tensor(target, device=logits.device))
        # Later positions see the same forced tokens on both paths, and would only dilute the signal.
        return task, losses.separation(logits[0], logits[-1])

    def _target(self, example: Example, reading: Reading) -> list[int]:
        """The lines that were passed on, and a sentence if they bear it out. Any other would teach it to invent."""
        target = self._receiver.quoting(reading.lines)[: 2 * _MOST_TOKENS]
        if any(line in self._line(example) for line in reading.lines):
            target += self._receiver.model.tokens(f" {example.sentence}\n")[:_MOST_TOKENS]
        return target

    def _reading(self, example: Example, librarians: Librarians, scored: Scored, rivalry: float) -> Reading:
        """The encoder's attention costs more than the rest of a step, so the known line stands in for it.

        `rivalry` is what every other line gets, beside that one's 1.
        """
        shares = {line.strip(): rivalry for own in librarians for one in own for line in one.code.split("\n")}
        return self._receiver.reading(example.question, librarians, scored, [shares | {self._line(example): 1}])

    def _librarians(self, numbers: list[list[int]]) -> Librarians:
        return [[self._encoded[self._passages[number]] for number in own] for own in numbers]

    def _line(self, example: Example) -> str:
        return losses.evidence_line(self._passages[example.source], example)

    def _labels(self, example: Example) -> Tensor:
        labels = [
            losses.evidence(self._receiver.encoder, self._passages[number], example.answer, self._line(example))
            if number == example.source
            else torch.zeros(len(self._encoded[self._passages[number]].ids), 2)
            for own in example.librarians
            for number in own
        ]
        return torch.cat(labels)
