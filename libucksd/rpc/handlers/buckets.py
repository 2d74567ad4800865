"""Calls that show a repo's buckets."""

import anyio

from libucks_client import calls
from libucks_client.protocol import Map, MappedBucket
from libucksd.base.job import Job
from libucksd.buckets.map import bucket_of, map_of
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles


@handles(calls.GetMap)
async def get_map(call: calls.GetMap, daemon: Daemon, job: Job) -> Map:
    async with daemon.repos.using(call.target, job) as repo:
        registry = (await repo.writer.current()).registry
        notes = await anyio.to_thread.run_sync(repo.notes.placed, registry.index) if call.detailed else None
        return await anyio.to_thread.run_sync(map_of, repo.root, registry, notes, daemon.shared.tables)


@handles(calls.GetBucket)
async def get_bucket(call: calls.GetBucket, daemon: Daemon, job: Job) -> MappedBucket:
    async with daemon.repos.using(call.target, job) as repo:
        registry = (await repo.writer.current()).registry
        notes = await anyio.to_thread.run_sync(repo.notes.placed, registry.index)
        return await anyio.to_thread.run_sync(bucket_of, registry, notes, daemon.shared.tables, call.name)
