"""Calls on the user's notes."""

import anyio

from libucks_client import calls
from libucks_client.protocol import Note, NoteStatus, UnclaimedNotes
from libucksd.base.job import Job
from libucksd.notes.keeper import unclaimed_notes
from libucksd.repo.checkouts import checkouts_named
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles
from libucksd.source.files.roots import Caller


@handles(calls.AddNote)
async def add(call: calls.AddNote, daemon: Daemon, job: Job) -> NoteStatus:
    caller = Caller.of(call.target)
    roots = await checkouts_named(call.on, [await daemon.repos.locate(call.target)], caller)
    async with daemon.repos.using_all(roots[-1:], job) as (repo,):
        index = (await repo.writer.current()).registry.index
        return await anyio.to_thread.run_sync(repo.notes.add, index, call.text, call.on, caller)


@handles(calls.ListNotes)
async def list_all(call: calls.ListNotes, daemon: Daemon, job: Job) -> list[NoteStatus]:
    async with daemon.repos.using(call.target, job) as repo:
        index = (await repo.writer.current()).registry.index
        notes = await anyio.to_thread.run_sync(repo.notes.placed, index)
        return [note.status() for note in notes.by_id.values()]


@handles(calls.RemoveNote)
async def remove(call: calls.RemoveNote, daemon: Daemon, job: Job) -> NoteStatus:
    async with daemon.repos.using(call.target, job) as repo:
        index = (await repo.writer.current()).registry.index
        return await anyio.to_thread.run_sync(repo.notes.remove, index, call.id)


@handles(calls.ReplaceNote)
async def replace(call: calls.ReplaceNote, daemon: Daemon, job: Job) -> calls.Replaced:
    async with daemon.repos.using(call.target, job) as repo:
        index, caller = (await repo.writer.current()).registry.index, Caller.of(call.target)
        return await anyio.to_thread.run_sync(repo.notes.replace, index, call.id, call.text, call.on, caller)


@handles(calls.ExportNotes)
async def export(call: calls.ExportNotes, daemon: Daemon, job: Job) -> list[Note]:
    async with daemon.repos.using(call.target, job) as repo:
        return list(await anyio.to_thread.run_sync(repo.notes.all))


@handles(calls.ImportNotes)
async def merge(call: calls.ImportNotes, daemon: Daemon, job: Job) -> int:
    async with daemon.repos.using(call.target, job) as repo:
        index = (await repo.writer.current()).registry.index
        return await anyio.to_thread.run_sync(repo.notes.merge, index, call.notes)


@handles(calls.ListUnclaimedNotes)
async def list_unclaimed(call: calls.ListUnclaimedNotes, daemon: Daemon, job: Job) -> list[UnclaimedNotes]:
    async with daemon.repos.using(call.target, job) as repo:
        return await anyio.to_thread.run_sync(unclaimed_notes, daemon.shared.notebooks, repo.root)


@handles(calls.AdoptNotes)
async def adopt(call: calls.AdoptNotes, daemon: Daemon, job: Job) -> int:
    async with daemon.repos.using(call.target, job) as repo:
        index = (await repo.writer.current()).registry.index
        return await anyio.to_thread.run_sync(repo.notes.adopt, index, call.name)
