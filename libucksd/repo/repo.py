"""One loaded repo: its settings, its writer, and the background work that follows each change."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucks_client.protocol import Progress
from libucksd import config
from libucksd.base.job import Job
from libucksd.buckets.summaries import Summaries
from libucksd.buckets.view_keeper import ViewKeeper
from libucksd.config import MAX_CONFIG_BYTES, REPO_CONFIG, Settings
from libucksd.embeddings.keeper import Embeddings
from libucksd.graph.keeper import TableKeeper
from libucksd.notes.keeper import Notes
from libucksd.repo.reconcile import Reconciler
from libucksd.repo.shared import Shared
from libucksd.repo.watcher import watch
from libucksd.repo.writer import Writer
from libucksd.search.question import prose_of
from libucksd.source.files.reading import LASTING_ERRORS, SkippedError, read_inside
from libucksd.thinking.context import ModelContext
from libucksd.thinking.providers.cached import cached_provider

# Background work lets the query that caused it finish first, and takes a burst of edits as one.
_SETTLE_SECONDS = 0.5
# After loading there is much of it, such as the whole view to write, and it would take the GIL from the first query.
_FIRST_CALL_SECONDS = 10
_FEW_SPACES = 3  # A question with fewer is most often exact, and needs no vector.


def settings_of(root: Path, shared: Shared) -> Settings:
    problem, content = "", b""
    try:
        content = read_inside(root, REPO_CONFIG, MAX_CONFIG_BYTES)[0]
    except (FileNotFoundError, NotADirectoryError):
        pass
    except (SkippedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in LASTING_ERRORS:  # Going on would lift its exclusions.
            raise LibucksError(f"cannot read {root / REPO_CONFIG}: {error.strerror}; try again") from None
        problem = f"{REPO_CONFIG} is ignored: {error}"
    settings = config.load(shared.home, root, content, shared.known.get(root).trusted)
    return settings._replace(warnings=(*settings.warnings, problem)) if problem else settings


class Repo:
    def __init__(self, root: Path, shared: Shared) -> None:
        self.root = root
        self.settings = settings_of(root, shared)
        reconciler = Reconciler(root, shared.store, shared.pool, self._prepare_to_answer)
        self.notes = Notes(shared.notebooks, root, reconciler.take_stored)
        self.writer = Writer(root, reconciler, self.notes, self._reload_settings, shared.turns)
        self.embeddings: Embeddings | None = None
        self._tables = TableKeeper(shared.store, shared.tabulating)
        self.view = ViewKeeper(root)
        self.summaries = Summaries(partial(shared.known.spend_summary_tokens, root))
        self.used = time.monotonic()
        self.users = 0
        self._shared = shared
        self._first_question = ""
        self._stopped, self._has_served = anyio.Event(), anyio.Event()
        self._watch: anyio.CancelScope | None = None
        self._reload_settings()

    @property
    def busy(self) -> bool:
        return self.users > 0 or self.writer.busy

    @property
    def watching(self) -> bool:
        return self.settings.config.index.watch or self._shared.known.get(self.root).watch

    @contextlib.contextmanager
    def in_use(self, job: Job) -> Iterator[None]:
        self.users += 1
        try:
            with job.showing(lambda: self.writer.reconciler.progress):
                yield
        finally:
            self.users -= 1
            self.used = time.monotonic()
            self._has_served.set()

    def expect_question(self, text: str) -> None:
        """The embedding model works in its own process while the files are checked, or the repo is loaded."""
        self._first_question = text if self.writer.registry.updated is None else ""
        if self.embeddings and self.writer.registry.updated is None:
            self._shared.tasks.start_soon(self.embeddings.load_model, self.root)
        elif self.embeddings and text.count(" ") >= _FEW_SPACES:
            self.embeddings.embedder.expect(prose_of(text))

    def _prepare_to_answer(self) -> None:
        if self._first_question:
            from libucksd.reply.answer import prepare

            prepare(self._first_question)

    def progress(self) -> Progress | None:
        embedding = self.embeddings.progress if self.embeddings else None
        return self.writer.reconciler.progress or embedding or self.summaries.progress or self.view.progress

    async def run(self) -> None:
        """Until `close`."""
        try:
            async with anyio.create_task_group() as tasks:
                for work in (self.embed, self.tabulate, self.summarize, self.write_view, self._watch_if_asked):
                    tasks.start_soon(self._after_each_change, work, self.writer.published.next_event())
                await self.writer.run()
                tasks.cancel_scope.cancel()
        finally:
            self.embeddings = None
            self._stopped.set()

    async def close(self) -> None:
        self.writer.close()
        await self._stopped.wait()

    def nudge(self) -> None:
        """Have the background work look again, although no file has changed."""
        self.writer.published.notify()

    async def embed(self) -> None:
        if embeddings := self.embeddings:
            before = embeddings.vectors
            await embeddings.catch_up(lambda: self.writer.registry.index)
            if embeddings.vectors is not before:
                self.nudge()  # Centroids follow.

    async def tabulate(self) -> None:
        await self._tables.catch_up(lambda: self.writer.registry.index)

    def models(self, job: Job) -> ModelContext:
        shared, config = self._shared, self.settings.config
        return ModelContext(config, shared.home, self.root, job, shared.models, shared.remote_calls, shared.completions)

    async def summarize(self) -> None:
        if self._shared.known.get(self.root).summary_tokens is not None and not self.writer.registry.pending:
            try:
                provider = await cached_provider(self.models(Job()), self.settings.config.text.provider)
            except LibucksError as error:
                self.summaries.pause(error)
                return
            if await self.summaries.update(lambda: self.writer.registry, provider):
                self.nudge()

    async def write_view(self) -> None:
        registry = self.writer.registry
        if self._shared.known.get(self.root).view and registry.updated and not registry.pending:
            await self.view.update(registry, self.settings.config.paths, self.embeddings)

    async def _watch_if_asked(self) -> None:
        if self.watching:
            with anyio.CancelScope() as self._watch:
                await watch(self.root, self.writer)

    def _reload_settings(self) -> Settings:
        before, self.settings = self.settings, settings_of(self.root, self._shared)
        embedder = self._shared.embedder(self.settings.config.model)
        if embedder is not (self.embeddings and self.embeddings.embedder):
            self.embeddings = Embeddings(embedder, self._shared.store) if embedder else None
        if self._watch and not self.watching:
            self._watch.cancel()
        if self.settings != before:
            self.summaries.resume()
        if self.settings != before or (embedder and embedder.may_retry) or self.summaries.may_retry:
            self.nudge()
        return self.settings

    async def _after_each_change(self, work: Callable[[], Awaitable[None]], changed: anyio.Event) -> None:
        while True:
            await changed.wait()
            with anyio.move_on_after(_FIRST_CALL_SECONDS):
                await self._has_served.wait()
            await anyio.sleep(_SETTLE_SECONDS)
            changed = self.writer.published.next_event()
            try:
                await work()
            except Exception:  # One repo's trouble must not end the daemon.
                logger.exception("background work on {} failed", self.root)
