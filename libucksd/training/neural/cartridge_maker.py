"""Makes cartridges a chunk at a time. A bucket that is interrupted keeps its finished chunks in a draft."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd.thinking.neural import cartridge
from libucksd.thinking.neural.cartridge import SmallCache
from libucksd.thinking.neural.messages import ModelSpec
from libucksd.thinking.neural.models import language_model
from libucksd.training.neural.compaction import compact
from libucksd.training.neural.messages import Fitted, Study

_QUESTIONS_AN_EPOCH = 2


class CartridgeMaker:
    def __init__(self, spec: ModelSpec, studies: Sequence[Study], epochs: int) -> None:
        self._spec, self._questions = spec, _QUESTIONS_AN_EPOCH * epochs
        self._unsaved: tuple[Path, dict[str, SmallCache]] | None = None
        self._work = self._run(studies)

    def advance(self) -> Progress | Fitted:
        return next(self._work)

    def checkpoint(self) -> None:
        if self._unsaved:
            cartridge.save(*self._unsaved)

    def _run(self, studies: Sequence[Study]) -> Iterator[Progress | Fitted]:
        due = [study for study in studies if not study.file.exists() or cartridge.is_outdated(study.file)]
        resumed, errors = len(due) < len(studies), torch.zeros(3)
        done, total = 0, sum(len(study.chunks) for study in due)
        for file, chunks in due:
            draft = file.with_suffix(".partial")
            caches = self._drafted(draft, chunks)
            resumed, self._unsaved = resumed or bool(caches), (draft, caches)
            for code in chunks:
                if code not in caches:
                    caches[code], own_errors = compact(self._spec, code, self._questions)
                    errors += own_errors
                done += 1
                yield Progress("Training cartridges", done, total)
            cartridge.save(file, caches)
            self._unsaved = None
            draft.unlink(missing_ok=True)
        before, after = (errors[1:] / errors[0]).nan_to_num().sqrt().tolist()
        yield Fitted(before, after, resumed, len(due))

    def _drafted(self, draft: Path, chunks: Sequence[str]) -> dict[str, SmallCache]:
        with contextlib.suppress(LibucksError):  # None, or a damaged one.
            return cartridge.load(draft, language_model(self._spec), chunks)
        return {}
