"""What each call does. It knows nothing of sockets."""

import contextlib
import os
import time
from pathlib import Path

import anyio
from anyio.abc import TaskGroup
from loguru import logger
from msgspec.structs import replace

from libucks_client import __version__
from libucks_client import protocol as calls
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.paths import Home
from libucks_client.protocol import DaemonStatus, Located, Progress, RepoSummary, Status
from libucksd import config
from libucksd.base.job import Job
from libucksd.buckets import map as mapping
from libucksd.buckets.registry import Registry
from libucksd.buckets.view import View
from libucksd.notes.keeper import unclaimed_notes
from libucksd.repo.checkouts import as_plain_text, from_root, trees_named
from libucksd.repo.housekeeping import Housekeeper, memory_mb
from libucksd.repo.repo import Repo, settings_of
from libucksd.repo.repos import Repos
from libucksd.repo.shared import Shared
from libucksd.repo.upgrade import upgrade
from libucksd.rpc.handlers import query as answering
from libucksd.rpc.handlers.checkup import examine, explain_settings
from libucksd.rpc.handlers.status import status_of, timestamp, verdict_on
from libucksd.source.files.clone import clone
from libucksd.source.files.roots import Caller
from libucksd.training.cartridges import train_cartridges, warm
from libucksd.training.evaluation import compare_arms
from libucksd.training.latent import train

_STATUS_PATIENCE_SECONDS = 5


class Daemon:
    def __init__(self, home: Home, tasks: TaskGroup) -> None:
        self._shared = Shared(home, tasks)
        self._repos = Repos(self._shared)
        self._housekeeper = Housekeeper(self._repos, self._shared)
        self._started = time.monotonic()
        self._upgraded = anyio.Event()
        tasks.start_soon(self._run)

    async def _run(self) -> None:
        try:
            await anyio.to_thread.run_sync(upgrade, self._shared, abandon_on_cancel=True)
        except Exception:  # The old index stays, and answers come from memory until the next start.
            logger.exception("upgrading failed")
        self._upgraded.set()
        await self._housekeeper.run()

    def close(self) -> None:
        self._shared.store.close()
        self._shared.completions.close()

    async def handle(self, call: calls.Call, job: Job) -> object:
        known = self._shared.known
        if not self._upgraded.is_set():
            await self._upgraded.wait()
        match call:
            case calls.Query():
                return await self._query(call, job)
            case _ if isinstance(call, calls.RepoCall):
                root = await self._repos.locate(call.target)
                if isinstance(call, calls.AddNote):
                    root = (await _with_named_trees(call.on, [root], call.target))[-1]
                with (repo := await self._repos.open(root)).in_use(job):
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
                self._shared.adopt_environment(call.environment)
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
        roots = await self._repos.locate_all(query.target)
        roots += [await self._repos.locate(replace(query.target, path=path)) for path in query.more_repos]
        query = replace(query, question=as_plain_text(query.question))
        text = query.path if query.path and query.path.startswith("/") else query.question
        roots = await _with_named_trees(text, roots, query.target)
        if len(roots) == 1 and "/" in query.question:
            query = replace(query, question=from_root(query.question, roots[0]))
        repos: list[Repo] = []
        with contextlib.ExitStack() as stack:
            for root in dict.fromkeys(roots):
                repos.append(await self._repos.open(root))
                stack.enter_context(repos[-1].in_use(job))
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
                return await anyio.to_thread.run_sync(repo.notes.all)
            case calls.ListUnclaimedNotes():
                return await anyio.to_thread.run_sync(unclaimed_notes, self._shared.notebooks, repo.root)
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
        await anyio.to_thread.run_sync(shared.store.purge)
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


async def _with_named_trees(text: str, roots: list[Path], target: calls.Target) -> list[Path]:
    return await anyio.to_thread.run_sync(trees_named, text, roots, Caller.of(target)) if "/" in text else roots


def _look(call: calls.RepoCall, repo: Repo, registry: Registry) -> object:
    """The calls that need the repo as it is now, and no model."""
    caller = Caller.of(call.target)
    match call:
        case calls.AddNote():
            return repo.notes.add(registry.index, call.text, call.on, caller)
        case calls.ImportNotes():
            return repo.notes.merge(registry.index, call.notes)
        case calls.AdoptNotes():
            return repo.notes.adopt(registry.index, call.name)
        case calls.ListNotes():
            return [note.status() for note in repo.notes.placed(registry.index).by_id.values()]
        case calls.GetMap():
            return mapping.map_of(repo, registry, detailed=call.detailed)
        case calls.GetBucket():
            return mapping.bucket_of(repo, registry, call.name)
        case calls.Why():
            return verdict_on(repo, registry, call.path, caller)
    raise LibucksError(f"the daemon cannot handle {type(call).__name__}")
