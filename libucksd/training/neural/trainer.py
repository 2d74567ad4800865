"""Trains the adapter and the receiver's LoRA, a step at a time, from a checkpoint if there is one."""

import hashlib
import math
import random
import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

import msgspec
import torch
from safetensors.torch import load_file

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.protocol import Progress
from libucksd.thinking.neural.adapter import CommunicationAdapter
from libucksd.thinking.neural.encoder import encode
from libucksd.thinking.neural.messages import Encoded
from libucksd.thinking.neural.models import save_tensors
from libucksd.thinking.neural.receiver import read_weights, receiver_for
from libucksd.thinking.weights import MANIFEST, Manifest, TrainedWeights
from libucksd.training.neural.lessons import Lesson, Lessons
from libucksd.training.neural.messages import Example, Outcome, TrainingPlan

ACCUMULATION = 8
_CHECKPOINT_SECONDS = 30


class _Phase(NamedTuple):
    label: str
    lesson: Lesson
    passes: float  # Over the examples, in an epoch.
    most: int  # Examples in an epoch, however large the repo.
    cost: int  # Time for one example, in units of one that needs no receiver.
    adapter_rate: float
    lora_rate: float = 0


_ANCHORS = _Phase("Phase 1: choosing what to pass on", Lesson.CHOOSING, 1, 1000, 1, 2e-3)
_ADAPTER = _Phase("Phase 1: adapter", Lesson.LATENTS, 0.25, 16, 40, 3e-4)
_RECEIVER = _Phase("Phase 2: receiver", Lesson.LATENTS_OR_TEXT, 1, 128, 40, 1e-4, 1e-3)


class Trainer:
    def __init__(self, plan: TrainingPlan, start_from: TrainedWeights | None) -> None:
        self._plan = plan
        self._receiver = receiver = receiver_for(plan.pair, "train", plan.lora_rank)
        self._encoded: dict[str, Encoded] = {}
        self._lessons = Lessons(receiver, plan.passages, self._encoded)
        self._file = plan.folder / "checkpoint.safetensors"
        self._identity = torch.tensor(list(hashlib.sha256(repr((plan, start_from)).encode()).digest()))
        torch.manual_seed(0)
        receiver.adapter = CommunicationAdapter(*receiver.widths).to(receiver.model.table.device)
        receiver.adapter.fit_alignment(receiver.encoder.table, receiver.model.table)
        for name, parameter in receiver.lora.items():
            if "lora_A" in name:
                torch.nn.init.kaiming_uniform_(parameter, 5**0.5)
            else:
                torch.nn.init.zeros_(parameter)
        if start_from:
            receiver.restore(read_weights(start_from))
        self._optimizer = torch.optim.AdamW(
            [{"params": [*receiver.adapter.parameters()]}, {"params": [*receiver.lora.values()]}]
        )
        self._schedule = list(self._steps())
        self._step, self._loss_before, self._loss = 0, math.nan, math.nan
        self._resumed = self._resume()
        self._saved = time.monotonic()
        self._work = self._run()

    def advance(self) -> Progress | Outcome:
        self._receiver.select()  # A query may have used the model since the last step.
        return next(self._work)

    def _steps(self) -> Iterator[tuple[_Phase, float, list[Example]]]:
        """Each optimizer step's phase, share of the learning rate, and examples."""
        plan, chance = self._plan, random.Random(0)
        phases = [_ANCHORS, _ADAPTER] if plan.adapter else []
        if plan.receiver:
            phases.append(_RECEIVER)
        for phase in phases:
            steps = plan.epochs * math.ceil(min(phase.passes * len(plan.examples), phase.most) / ACCUMULATION)
            queue: list[Example] = []
            for step in range(steps):
                while len(queue) < ACCUMULATION:
                    queue += chance.sample(plan.examples, len(plan.examples))
                yield phase, min((step + 1) / 4, 1, 2 * (1 - step / steps)), queue[:ACCUMULATION]
                del queue[:ACCUMULATION]

    def _run(self) -> Iterator[Progress | Outcome]:
        plan = self._plan
        # The encoder is frozen, so it reads everything once, before any epoch.
        texts = list(dict.fromkeys([*plan.passages, *(e.question for e in plan.examples + plan.held_out)]))
        for done, text in enumerate(texts):
            self._encoded[text] = encode(plan.pair.encoder, text)
            yield Progress("Encoding passages and questions", done, len(texts))
        if math.isnan(self._loss_before):
            self._loss = self._loss_before = (yield from self._validate())[0]
        total = sum(phase.cost for phase, _, _ in self._schedule)
        for phase, rate, batch in self._schedule[self._step :]:
            self._optimizer.zero_grad()
            done = sum(phase.cost for phase, _, _ in self._schedule[: self._step])
            for number, example in enumerate(batch):
                self._learn(phase, example, self._step * ACCUMULATION + number)
                yield Progress("Training", done, total, f"{phase.label}, held-out loss {self._loss:.2f}")
            for group, base in zip(self._optimizer.param_groups, (phase.adapter_rate, phase.lora_rate), strict=True):
                group["lr"] = base * rate
                torch.nn.utils.clip_grad_norm_(group["params"], 1.0)
            self._optimizer.step()
            self._step += 1
            if time.monotonic() > self._saved + _CHECKPOINT_SECONDS:
                self.checkpoint()
            if self._step < len(self._schedule) and self._schedule[self._step][0] is not phase:
                self._loss = (yield from self._validate())[0]
        loss, separation = yield from self._validate()
        if not math.isfinite(loss):
            self._step = 0
            self._file.unlink(missing_ok=True)
            raise LibucksError(
                "training diverged, so the earlier weights were kept; try another device or quantization"
            )
        self._publish()
        yield Outcome(self._loss_before, loss, separation, self._resumed)

    def _learn(self, phase: _Phase, example: Example, seed: int) -> None:
        chance, receiver, plan = random.Random(seed), self._receiver, self._plan
        torch.manual_seed(seed)
        receiver.adapter.train(plan.adapter).requires_grad_(plan.adapter)
        for parameter in receiver.lora.values():
            parameter.requires_grad_(phase.lora_rate > 0)
        (self._lessons.loss(example, phase.lesson, chance) / ACCUMULATION).backward()

    def _validate(self) -> Generator[Progress, None, tuple[float, float]]:
        """L_task and L_sep from latents alone, on questions that are never trained on."""
        figures = []
        for example in self._plan.held_out:
            self._receiver.adapter.eval()
            with torch.no_grad():
                figures.append(self._lessons.held_out_losses(example))
            yield Progress("Measuring the held-out loss", len(figures), len(self._plan.held_out))
        task, separation = torch.tensor(figures).mean(0).tolist()
        return task, separation

    def checkpoint(self) -> None:
        if self._step:
            tensors = self._receiver.tensors() | {"identity": self._identity}
            tensors["place"] = torch.tensor([self._step, self._loss_before, self._loss], dtype=torch.float64)
            for number, state in self._optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer.{number}.{name}": tensor for name, tensor in state.items()}
            save_tensors(self._file, tensors)
            self._saved = time.monotonic()

    def _resume(self) -> bool:
        try:
            saved = load_file(self._file)
        except Exception:  # None, or a damaged one: start again.
            return False
        if not torch.equal(saved["identity"], self._identity):
            return False
        self._receiver.restore(saved)
        state = self._optimizer.state_dict()
        for key in (key for key in saved if key.startswith("optimizer.")):
            _, number, name = key.split(".")
            state["state"].setdefault(int(number), {})[name] = saved[key]
        self._optimizer.load_state_dict(state)
        step, self._loss_before, self._loss = saved["place"].tolist()
        self._step = int(step)
        return True

    def _publish(self) -> None:
        """The manifest is written last and names its file, so a crash leaves the old weights or the new."""
        plan, name = self._plan, f"weights-{time.time_ns():x}.safetensors"
        save_tensors(plan.folder / name, self._receiver.tensors())
        pair = plan.pair
        manifest = Manifest(1, pair.encoder.name, pair.receiver.name, *self._receiver.widths, plan.lora_rank, name)
        replace_content(plan.folder / MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        self._step = 0
        for old in plan.folder.glob("*.safetensors"):
            if old.name != name:
                old.unlink()
