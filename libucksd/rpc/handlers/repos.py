"""Calls that find, set up, list and forget repos."""

import os
from pathlib import Path

import anyio
from msgspec.structs import replace

from libucks_client import calls
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import (
    Located,
    Progress,
    RepoSummary,
    Status,
)
from libucksd import config
from libucksd.base.job import Job
from libucksd.buckets.view import View
from libucksd.repo.repo import settings_of
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.status import current_status, timestamp
from libucksd.rpc.handlers.table import handles
from libucksd.source.files.clone import clone


@handles(calls.Locate)
async def locate(call: calls.Locate, daemon: Daemon, job: Job) -> Located:
    root = await daemon.repos.locate(call.target)
    return Located(os.fsencode(root), settings_of(root, daemon.shared).untrusted_table)


@handles(calls.Trust)
async def trust(call: calls.Trust, daemon: Daemon, job: Job) -> None:
    root, known = await daemon.repos.locate(call.target), daemon.shared.known
    known.put(root, replace(known.get(root), trusted=(call.table,)))


@handles(calls.Use)
async def use(call: calls.Use, daemon: Daemon, job: Job) -> str:
    root = await daemon.repos.locate(call.target)
    daemon.shared.known.use(root)
    return as_unicode(root)


@handles(calls.Hint)
async def hint(call: calls.Hint, daemon: Daemon, job: Job) -> None:
    async with daemon.repos.using(call.target, job) as repo:
        repo.writer.hint()


@handles(calls.Init)
async def init(call: calls.Init, daemon: Daemon, job: Job) -> Status:
    known = daemon.shared.known
    async with daemon.repos.using(call.target, job) as repo:
        with job.showing(repo.progress):
            await repo.writer.current()
            choices = known.get(repo.root)
            if call.summary_tokens is not None:
                choices = replace(choices, summary_tokens=call.summary_tokens if call.summary_tokens > 0 else None)
            known.put(repo.root, replace(choices, view=True, watch=choices.watch if call.watch is None else call.watch))
            repo.summaries.resume()
            if call.wait and repo.embeddings:
                with repo.embeddings.embedder.hurry():
                    await repo.embed()
            if call.wait:
                await repo.tabulate()
                await repo.summarize()
            await repo.write_view()
            repo.nudge()
            return await current_status(repo, daemon.shared, None)


@handles(calls.Clone)
async def clone_repo(call: calls.Clone, daemon: Daemon, job: Job) -> bytes:
    def report(progress: Progress) -> None:
        anyio.from_thread.check_cancelled()
        job.report(progress)

    home = daemon.shared.home
    daemon.shared.adopt_environment(call.environment)
    job.report(Progress("Cloning"))
    cache = config.home_path(home, config.load(home).config.paths.repo_cache)
    return os.fsencode(await anyio.to_thread.run_sync(clone, call.url, cache, report, abandon_on_cancel=True))


@handles(calls.Forget)
async def forget(call: calls.Forget, daemon: Daemon, job: Job) -> str:
    root = Path(os.path.realpath(os.fsdecode(call.path)))
    shared = daemon.shared
    stored = await anyio.to_thread.run_sync(shared.store.roots)
    if root not in stored and root not in shared.known and root not in daemon.repos.loaded:
        raise LibucksError(f"{root} is not indexed; `libucks repos` lists what is")
    had_view = shared.known.get(root).view
    paths = settings_of(root, shared).config.paths if had_view else None
    shared.known.forget(root)
    await daemon.repos.unload(root)
    if paths:
        await anyio.to_thread.run_sync(View(root, paths).remove)
    await anyio.to_thread.run_sync(shared.store.forget, root)
    await anyio.to_thread.run_sync(shared.store.purge)
    await daemon.housekeeper.collect()
    return as_unicode(root)


@handles(calls.ListRepos)
async def list_repos(call: calls.ListRepos, daemon: Daemon, job: Job) -> list[RepoSummary]:
    await daemon.housekeeper.collect()
    return [
        RepoSummary(
            as_unicode(r.root), r.files, r.bytes, r.own_bytes, timestamp(r.updated), r.root in daemon.repos.loaded
        )
        for r in await anyio.to_thread.run_sync(daemon.shared.store.repos)
    ]
