"""Cartridges against the same buckets as text, three at a time, on unseen questions with renamed answers.

It drives the worker's code directly, since the product never trains cartridges in isolation.
"""

import random
import shutil
import tempfile
import time
from pathlib import Path

import torch

from libucks_client.protocol import Progress
from libucks_client.words import has_word
from libucksd.config import Config, Routing
from libucksd.source.files.roles import Role
from libucksd.thinking.neural import answering, cartridge, handover
from libucksd.thinking.neural.kv_store import prefix_of, read_alone
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import language_model, save_tensors
from libucksd.thinking.neural.pointing import Passage
from libucksd.training.cartridges import study_of
from libucksd.training.evaluation import wilson_margin
from libucksd.training.neural.distiller import Distiller
from libucksd.training.samples import Renaming, samples_in
from tests.bench.common import InProcess, arguments


def course(indexer, args, folder):
    """The buckets with most to ask about. No fact is trained on if a test question has the same answer."""
    registry = indexer.registry(args.repo, Config(routing=Routing(init_bucket_size=args.bucket_size)))
    chance, studies, tests = random.Random(1), [], []
    members = [
        registry.members[h.bucket].tolist() for h in registry.main_files if registry.index.roles[h.file] == Role.SOURCE
    ]
    buckets = [(rows, list(samples_in(registry, indexer.pool, rows))) for rows in members]
    buckets.sort(key=lambda bucket: -len({answer for sample in bucket[1] for answer in sample.facts.values()}))
    for number, (rows, samples) in enumerate(buckets[: args.buckets]):
        names = [sample.name for sample in samples]
        facts = {(q, answer) for s in samples if names.count(s.name) == 1 for q, answer in s.facts.items()}
        answers = sorted({answer for _, answer in facts} - set(names))
        unseen = chance.sample(answers, len(answers) * 2 // 3)
        rename = Renaming(unseen, chance)
        tests.append([(rename.question(q), rename(a)) for q, a in sorted(facts) if a in unseen])
        seen = [
            s._replace(facts={q: a for q, a in s.facts.items() if a not in unseen and rename(q) == q}) for s in samples
        ]
        study = study_of(registry, rows, seen, folder / f"{number}.safetensors")
        questions = [quiz._replace(answer=rename(quiz.answer)) for quiz in study.questions]
        studies.append(study._replace(chunks=list(map(rename, study.chunks)), questions=questions))
    return studies, tests


def score(name, tests, context_of):
    """Buckets answer in threes, so each question has two that are not its own."""
    right = []
    for first in range(0, len(tests), 3):
        with torch.inference_mode():
            context, passages = context_of(range(first, first + 3))
            start = context.position
            for question, answer in (test for own in tests[first : first + 3] for test in own):
                said = answering.from_passages(context, question, passages, 40)
                right.append(has_word(said.text, answer))
                context.forget(context.position - start)
    share = sum(right) / len(right)
    print(f"{name:44} n={len(right)} {share:.0%} ± {wilson_margin(share, len(right)):.0%}", flush=True)


def measure(indexer, args, folder):
    spec = ModelSpec(args.model, "auto", "none")
    model = language_model(spec)
    studies, tests = course(indexer, args, folder)
    print("questions:", [len(own) for own in tests], "lessons:", [len(study.questions) for study in studies])

    def as_text(numbers):
        ids, passages, start = [], [], prefix_of(spec).shape[-2]
        for chunk in (chunk for number in numbers for chunk in studies[number].chunks):
            passages.append(Passage(chunk, model.passage(chunk), start + len(ids)))
            ids += passages[-1].ids
        return handover.stitched(spec, [read_alone(spec, ids)]), passages

    def from_files(files):
        def context_of(numbers):
            context = handover.stitched(spec, [])
            cartridge.insert(context, [cartridge.load(files[number], model) for number in numbers])
            return context, [Passage(chunk) for number in numbers for chunk in studies[number].chunks]

        return context_of

    started, starts = time.perf_counter(), [study.file.with_suffix(".start") for study in studies]
    for study, file in zip(studies, starts, strict=True):
        save_tensors(file, cartridge.compact(spec, study.chunks).tensors() | {"epochs": torch.tensor(0)})
    compacting = time.perf_counter() - started
    tokens = [sum(len(model.passage(chunk)) for chunk in study.chunks) for study in studies]
    full = sum(tokens) * read_alone(spec, [1]).states.nbytes
    print(f"tokens: {tokens}; {full / sum(file.stat().st_size for file in starts):.2f}x smaller", flush=True)
    arms = args.arms.split(",")
    for name in (arm for arm in arms if arm in ("mixed", "isolated")):
        for study, file in zip(studies, starts, strict=True):
            study.file.unlink(missing_ok=True)
            shutil.copy(file, study.file.with_suffix(".draft"))
        started, distiller = time.perf_counter(), Distiller(spec, studies, args.epochs, 2 * (name == "mixed"))
        while isinstance(outcome := distiller.advance(), Progress):
            pass
        seconds, losses = compacting + time.perf_counter() - started, f"{outcome.loss_before:.2f} -> {outcome.loss:.2f}"
        score(
            f"{name}, {seconds:.0f} s, loss {losses}",
            tests,
            from_files([study.file for study in studies]),
        )
    if "none" in arms:
        score("no context", tests, lambda _: (handover.stitched(spec, []), []))
    if "text" in arms:
        score("the buckets as text", tests, as_text)
    if "untrained" in arms:
        score(f"compacted only, {compacting:.0f} s", tests, from_files(starts))


if __name__ == "__main__":
    args = arguments(
        __doc__,
        "repo",
        model="HuggingFaceTB/SmolLM2-360M-Instruct",
        buckets=6,
        bucket_size=1500,
        epochs=3,
        arms="none,text,untrained,mixed,isolated",
    )
    with tempfile.TemporaryDirectory() as scratch:
        measure(InProcess(Path(scratch)), args, Path(scratch))
