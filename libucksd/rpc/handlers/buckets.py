"""Calls that show a repo's buckets."""

from functools import partial

import anyio

from libucks_client import calls
from libucks_client.protocol import Map, MappedBucket, Progress
from libucksd.base.job import Job
from libucksd.buckets.map import bucket_of, detailed_map_of, map_of
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles


@handles(calls.GetMap)
async def get_map(call: calls.GetMap, daemon: Daemon, job: Job) -> Map:
    async with daemon.repos.using(call.target, job) as repo:
        registry = (await repo.writer.current()).registry
        if not call.detailed:
            return await anyio.to_thread.run_sync(map_of, repo.root, registry)
        notes = await anyio.to_thread.run_sync(repo.notes.placed, registry.index)
        tables, report = daemon.shared.tables, partial(_report, job)
        return await anyio.to_thread.run_sync(detailed_map_of, repo.root, registry, notes, tables, report)


@handles(calls.GetBucket)
async def get_bucket(call: calls.GetBucket, daemon: Daemon, job: Job) -> MappedBucket:
    async with daemon.repos.using(call.target, job) as repo:
        registry = (await repo.writer.current()).registry
        notes = await anyio.to_thread.run_sync(repo.notes.placed, registry.index)
        tables, report = daemon.shared.tables, partial(_report, job)
        return await anyio.to_thread.run_sync(bucket_of, registry, notes, tables, call.name, report)


def _report(job: Job, progress: Progress) -> None:
    """From a thread, which ends here if its client has left."""
    anyio.from_thread.check_cancelled()
    job.report(progress)
