"""Makes the tables of a repo's own source and tests in the background, so that few questions have to wait for one."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence

import anyio
import numpy as np

from libucksd.base.worker import Worker, WorkerDiedError
from libucksd.graph.tables import Tables, batches_of, texts_of
from libucksd.index.index import File, Index
from libucksd.index.store import Store
from libucksd.source.files.roles import Role
from libucksd.source.syntax.languages import BY_NAME
from libucksd.source.tasks import tabulate_batch

# Of compressed text. Less is made about as fast when it is needed, and more is not worth making unasked.
_LEAST_BYTES, _MOST_BYTES = 50_000, 20_000_000
_BATCH_BYTES = 50_000
_SECONDS = 120
_FEW_EDITS = 100  # After more, all the files are looked at again, so that the limit holds.


def is_begun(index: Index, tables: Tables) -> bool:
    """Whether the first tables have been made, or are too few to be made ahead."""
    first = next(batches_of(_wanted(index), _LEAST_BYTES), [])
    return sum(len(file.parsed.text) for file in first) < _LEAST_BYTES or tables.has_any(first)


def _wanted(index: Index, first: int = 0) -> Iterator[File]:
    """Among the files from that number on."""
    for role in (Role.SOURCE, Role.TEST, Role.EXAMPLE):
        for number in np.flatnonzero(index.live_files[first:] & (index.roles[first:] == role.value)):
            file = index.files[first + number]
            if BY_NAME[file.language].grammar and not file.parsed.fallback:
                yield file


class TableKeeper:
    """The keepers of all repos share `batch_turn`, so that two worktrees do not make the same tables."""

    def __init__(self, store: Store, batch_turn: anyio.Lock) -> None:
        self._store, self._batch_turn = store, batch_turn
        self._tried: set[str] = set()
        self._turn = anyio.Lock()
        self._index = Index()  # The last that was seen.
        self._surveyed = 0  # How many files there were when all were last looked at.
        self._waiting: list[File] = []

    async def catch_up(self, current: Callable[[], Index]) -> None:
        async with self._turn:
            due = await anyio.to_thread.run_sync(self._due, current())
            if sum(len(file.parsed.text) for file in due) < _LEAST_BYTES:
                return
            with (
                contextlib.suppress(WorkerDiedError),
                contextlib.closing(await anyio.to_thread.run_sync(Worker)) as worker,
            ):
                await anyio.to_thread.run_sync(worker.call, _SECONDS, os.nice, 19)
                for batch in batches_of(due, _BATCH_BYTES):
                    async with self._batch_turn:
                        await anyio.to_thread.run_sync(self._make, worker, batch, abandon_on_cancel=True)

    def _due(self, index: Index) -> list[File]:
        if index.extends(self._index) and len(index.files) <= self._surveyed + _FEW_EDITS:
            waiting = [
                file for file in self._waiting if file.path in index.live and index.files[index.live[file.path]] is file
            ]
            files = [*waiting, *_wanted(index, len(self._index.files))]
        else:
            files, self._surveyed = next(batches_of(_wanted(index), _MOST_BYTES), []), len(index.files)
            self._tried &= {file.key for file in files}
        untried = {file.key: file for file in files if file.key not in self._tried}
        self._tried |= self._store.tabulated(untried.keys())
        self._index, self._waiting = index, [file for key, file in untried.items() if key not in self._tried]
        return self._waiting

    def _make(self, worker: Worker, files: Sequence[File]) -> None:
        """A batch that fails is left to the question that needs it."""
        self._tried.update(file.key for file in files)
        made = self._store.tabulated([file.key for file in files])
        if files := [file for file in files if file.key not in made]:
            records = worker.call(_SECONDS, tabulate_batch, texts_of(files))
            self._store.add_tables({file.key: record for file, record in zip(files, records, strict=True)})
