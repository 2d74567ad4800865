"""What each call does. It knows nothing of sockets."""

import contextlib
import os
import time
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from msgspec.structs import replace

from libucks_client import __version__
from libucks_client import protocol as calls
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.paths import Home
from libucks_client.protocol import DaemonStatus, Located, Progress, RepoSummary, Status
from libucksd import answering, config, mapping, notes
from libucksd.arms import compare_arms
from libucksd.caching import train_cartridges, warm
from libucksd.checkup import examine, explain_settings
from libucksd.housekeeping import Housekeeper, memory_mb
from libucksd.job import Job
from libucksd.memory.registry import Registry
from libucksd.memory.view import View
from libucksd.repo import Repo, settings_of
from libucksd.repos import Repos
from libucksd.shared import Shared
from libucksd.source.clone import clone
from libucksd.status import status_of, timestamp, verdict_on
from libucksd.training import train

_STATUS_PATIENCE_SECONDS = 5


class Daemon:
    def __init__(self, home: Home, tasks: TaskGroup) -> None:
        self._shared = Shared(home, tasks)
        self._repos = Repos(self._shared)
        self._housekeeper = Housekeeper(self._repos, self._shared)
        self._started = time.monotonic()
        tasks.start_soon(self._housekeeper.run)

    def close(self) -> None:
        self._shared.store.close()

    async def handle(self, call: calls.Call, job: Job) -> object:
        known = self._shared.known
        match call:
            case calls.Query():
                return await self._query(call, job)
            case _ if isinstance(call, calls.RepoCall):
                with (repo := await self._repos.open(call.target)).in_use(job):
                    return await self._handle_in_repo(call, repo, job)
            case calls.GetConfig():
                return explain_settings(await self._repos.locate_if_any(call.target), self._shared)
            case calls.Examine():
                return await anyio.to_thread.run_sync(
                    examine, await self._repos.locate_if_any(call.target), self._shared
                )
            case calls.Locate():
                root = await self._repos.locate(call.target)
                return Located(os.fsencode(root), settings_of(root, self._shared).untrusted_table)
            case calls.Trust():
                root = await self._repos.locate(call.target)
                known.put(root, replace(known.get(root), trusted=(call.table,)))
                return None
            case calls.Use():
                known.use(root := await self._repos.locate(call.target))
                return as_unicode(root)
            case calls.Clone():
                return os.fsencode(await self._clone(call.url, job))
            case calls.Forget():
                return await self._forget(Path(os.path.realpath(os.fsdecode(call.path))))
            case calls.ListRepos():
                return await self._list()
            case calls.GetDaemonStatus():
                uptime, roots = int(time.monotonic() - self._started), sorted(map(as_unicode, self._repos.loaded))
                return DaemonStatus(os.getpid(), "running", __version__, uptime, memory_mb(), roots)
        raise LibucksError(f"the daemon cannot handle {type(call).__name__}")

    async def _query(self, query: calls.Query, job: Job) -> calls.Answer:
        answering.check(query)
        repos: list[Repo] = []
        with contextlib.ExitStack() as stack:
            for path in (query.target.path, *query.more_repos):
                if (repo := await self._repos.open(replace(query.target, path=path))) not in repos:
                    repos.append(repo)
                    stack.enter_context(repo.in_use(job))
            return await answering.answer(query, repos, self._shared, job)

    async def _handle_in_repo(self, call: calls.RepoCall, repo: Repo, job: Job) -> object:
        match call:
            case calls.GetStatus():
                return await self._status(repo, _STATUS_PATIENCE_SECONDS)
            case calls.Init():
                with job.showing(repo.progress):
                    return await self._init(call, repo)
            case calls.Hint():
                repo.writer.hint()
                return None
            case calls.RemoveNote():
                await anyio.to_thread.run_sync(repo.notes.remove, call.id)
                return None
            case calls.ExportNotes():
                return await anyio.to_thread.run_sync(lambda: repo.notes.book.notes)
            case calls.ImportNotes():
                return await anyio.to_thread.run_sync(repo.notes.merge, call.notes)
            case calls.Train():
                return await train(call, repo, self._shared, job)
            case calls.TrainCartridges():
                return await train_cartridges(call, repo, self._shared, job)
            case calls.Warm():
                return await warm(call, repo, job)
            case calls.CompareArms():
                return await compare_arms(call, repo, self._shared, job)
        return await anyio.to_thread.run_sync(_look, call, repo, await repo.writer.current())

    async def _status(self, repo: Repo, patience_s: float | None) -> Status:
        registry = await repo.writer.current(patience_s)
        return await anyio.to_thread.run_sync(status_of, repo, registry, self._shared)

    async def _init(self, call: calls.Init, repo: Repo) -> Status:
        await repo.writer.current()
        known = self._shared.known.get(repo.root)
        if call.summary_tokens is not None:
            known = replace(known, summary_tokens=call.summary_tokens if call.summary_tokens > 0 else None)
        watch = known.watch if call.watch is None else call.watch
        self._shared.known.put(repo.root, replace(known, view=True, watch=watch))
        if call.wait and repo.embeddings:
            with repo.embeddings.embedder.hurry():
                await repo.embed()
        if call.wait:
            await repo.summarize()
        await repo.write_view()
        repo.nudge()
        return await self._status(repo, None)

    async def _clone(self, url: str, job: Job) -> Path:
        def report(progress: Progress) -> None:
            anyio.from_thread.check_cancelled()
            job.report(progress)

        home = self._shared.home
        job.report(Progress("Cloning"))
        cache = config.home_path(home, config.load(home).config.paths.repo_cache)
        return await anyio.to_thread.run_sync(clone, url, cache, report, abandon_on_cancel=True)

    async def _forget(self, root: Path) -> str:
        shared = self._shared
        stored = await anyio.to_thread.run_sync(shared.store.roots)
        if root not in stored and root not in shared.known and root not in self._repos.loaded:
            raise LibucksError(f"{root} is not indexed; `libucks repos` lists what is")
        had_view = shared.known.get(root).view
        paths = settings_of(root, shared).config.paths if had_view else None
        shared.known.forget(root)
        await self._repos.unload(root)
        if paths:
            await anyio.to_thread.run_sync(View(root, paths).remove)
        await anyio.to_thread.run_sync(shared.store.forget, root)
        await self._housekeeper.collect()
        return as_unicode(root)

    async def _list(self) -> list[RepoSummary]:
        await self._housekeeper.collect()
        return [
            RepoSummary(
                as_unicode(r.root), r.files, r.bytes, r.own_bytes, timestamp(r.updated), r.root in self._repos.loaded
            )
            for r in await anyio.to_thread.run_sync(self._shared.store.repos)
        ]


def _look(
    call: calls.AddNote | calls.ListNotes | calls.GetMap | calls.GetBucket | calls.Why, repo: Repo, registry: Registry
) -> object:
    """The calls that need the repo as it is now, and no model."""
    cwd = Path(os.fsdecode(call.target.cwd))
    match call:
        case calls.AddNote():
            return repo.notes.add(registry.index, call.text, call.on, cwd)
        case calls.ListNotes():
            return list(map(notes.status_of, repo.notes.placed(registry.index)))
        case calls.GetMap():
            return mapping.map_of(repo, registry, detailed=call.detailed)
        case calls.GetBucket():
            return mapping.bucket_of(repo, registry, call.name)
        case calls.Why():
            return verdict_on(repo, registry, call.path, cwd)
