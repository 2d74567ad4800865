"""Trains cartridges: with one in place of its bucket's code, the model should say what it says with the code."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from libucks_client.protocol import Progress
from libucksd.thinking import prompts
from libucksd.thinking.neural import cartridge
from libucksd.thinking.neural.cartridge import Cartridge
from libucksd.thinking.neural.context import Context
from libucksd.thinking.neural.generation import generate
from libucksd.thinking.neural.handover import stitched
from libucksd.thinking.neural.kv_store import prefix_of, read_alone
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import language_model, save_tensors
from libucksd.training.neural.messages import Distilled, Study

_ANSWER_TOKENS, _RECITED_TOKENS = 28, 256
_TOP = 16  # The teacher's likeliest tokens at each position.
_BATCH = 2
_RATES = {"keys": 1e-2, "values": 1e-2, "bias": 3e-2}


class _Lesson(NamedTuple):
    ids: list[int]  # The question, and then the teacher's answer.
    likely: Tensor
    chances: Tensor


class Distiller:
    """Each bucket's work is saved once it is compacted and after each epoch, so an interruption loses little."""

    def __init__(self, spec: ModelSpec, studies: Sequence[Study], epochs: int, distractors: int = 2) -> None:
        self._spec, self._studies, self._epochs, self._distractors = spec, studies, epochs, distractors
        self._model = language_model(spec)
        self._losses: list[tuple[float, float]] = []
        self._work = self._run()

    def advance(self) -> Progress | Distilled:
        return next(self._work)

    def checkpoint(self) -> None:
        """Nothing is held back that is worth saving."""

    def _run(self) -> Iterator[Progress | Distilled]:
        studies = self._studies
        due = [study for study in studies if not study.file.exists()]
        resumed = len(due) < len(studies) or any(_draft(study).exists() for study in due)
        for done, study in enumerate(due):
            yield Progress("Compacting buckets", done, len(due))
            if _epochs_done(study) is None:
                self._save(_draft(study), cartridge.compact(self._spec, study.chunks), 0)
        for done, study in enumerate(due):
            for share, note in self._train(study):
                yield Progress("Training cartridges", int(100 * (done + share)), 100 * len(due), note)
        before, after = torch.tensor(self._losses or [(0.0, 0.0)]).mean(0).tolist()
        yield Distilled(before, after, resumed, len(due))

    def _train(self, study: Study) -> Iterator[tuple[float, str]]:
        lessons = []
        for chunk, question, answer in study.questions:
            lessons.append(self._lesson(study.chunks[chunk], question, answer))
            yield len(lessons) / len(study.questions) / 2, "asking the model about the code"
        start = cartridge.load(_draft(study), self._model)
        # Steps are in units of each slot's own size, which differs a hundredfold between layers.
        scales = {name: getattr(start, name).float().std(1, keepdim=True) for name in ("keys", "values")}
        changes = {
            name: torch.zeros_like(getattr(start, name), dtype=torch.float32).requires_grad_() for name in _RATES
        }
        optimizer = torch.optim.Adam([{"params": [changes[name]], "lr": _RATES[name]} for name in _RATES], fused=True)

        def current() -> Cartridge:
            return start._replace(**{n: getattr(start, n) + scales.get(n, 1) * change for n, change in changes.items()})

        def held_out_loss() -> float:
            with torch.no_grad():
                return self._loss([current(), *self._others(study, random.Random(0))], lessons[:1]).item()

        before = held_out_loss()
        for epoch in range(_epochs_done(study) or 0, self._epochs):
            chance = random.Random(epoch)
            queue = chance.sample(lessons[1:], len(lessons) - 1)
            for at in range(0, len(queue), _BATCH):
                optimizer.zero_grad()
                loss = self._loss([current(), *self._others(study, chance)], queue[at : at + _BATCH])
                if loss.isfinite():
                    loss.backward()
                    optimizer.step()
                yield 0.5 + (epoch + at / len(queue)) / self._epochs / 2, f"loss {loss.item():.2f}"
            self._save(_draft(study), current(), epoch + 1)
        self._losses.append((before, held_out_loss()))
        _draft(study).replace(study.file)

    def _others(self, study: Study, chance: random.Random) -> list[Cartridge]:
        """Cartridges that are trained alone get in each other's way when the top buckets answer together."""
        others = [other for other in self._studies if other.file != study.file]
        others = chance.sample(others, min(len(others), self._distractors))
        return [cartridge.load(o.file if o.file.exists() else _draft(o), self._model) for o in others]

    @torch.no_grad()
    def _lesson(self, chunk: str, question: str, given: str) -> _Lesson:
        """The teacher is the same model, reading only the chunk that the question is about."""
        model = self._model
        passage = read_alone(self._spec, model.passage(chunk))
        asked = model.tokens(prompts.asking(question)) + model.turn()[1]
        if not given:
            context = stitched(self._spec, [passage])
            given = generate(context, model.table[asked], _ANSWER_TOKENS, quotable=passage.ids + asked).text
        answer = model.tokens(given)[:_RECITED_TOKENS]
        logits = stitched(self._spec, [passage]).read(model.table[asked + answer], keep=len(answer) + 1)
        chances, likely = logits.float().softmax(-1).topk(_TOP)
        return _Lesson(asked + answer, likely, chances)

    def _loss(self, cartridges: list[Cartridge], lessons: list[_Lesson]) -> Tensor:
        """The divergence from the teacher, per token."""
        shared = Context(self._model, prefix_of(self._spec))
        cartridge.insert(shared, cartridges)
        losses = []
        for ids, likely, chances in lessons:
            logs = shared.read(self._model.table[ids], keep=len(likely)).float().log_softmax(-1).gather(1, likely)
            losses.append((chances.xlogy(chances) - chances * logs).sum(1).mean())
            shared.forget(len(ids))
        return torch.stack(losses).mean()

    def _save(self, file: Path, trained: Cartridge, epochs: int) -> None:
        small = trained._replace(**{name: getattr(trained, name).to(self._model.table.dtype) for name in _RATES})
        save_tensors(file, small.tensors() | {"epochs": torch.tensor(epochs)})


def _draft(study: Study) -> Path:
    return study.file.with_suffix(".draft")


def _epochs_done(study: Study) -> int | None:
    try:
        return int(load_file(_draft(study))["epochs"])
    except (OSError, SafetensorError):
        return None
