"""What `status` says of a repo, of one of its files, and of the daemon."""

import contextlib
import os
import time
from datetime import UTC, datetime

import anyio

from libucks_client import __version__, calls
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import BucketSummary, DaemonStatus, FileNote, ModelStatus, Status, Verdict
from libucks_client.report import unclaimed_text
from libucksd.base.job import Job
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import Registry
from libucksd.notes.keeper import unclaimed_notes
from libucksd.repo.housekeeping import memory_mb
from libucksd.repo.repo import Repo
from libucksd.repo.shared import Shared
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles
from libucksd.source.chunk import GARBLED
from libucksd.source.files.exclusion import why_left_out
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import Caller, branch_of, relative_path
from libucksd.thinking.strategies import STRATEGIES

_LARGEST = 5
_PATIENCE_SECONDS = 5


@handles(calls.GetStatus)
async def get_status(call: calls.GetStatus, daemon: Daemon, job: Job) -> Status:
    async with daemon.repos.using(call.target, job) as repo:
        return await current_status(repo, daemon.shared, _PATIENCE_SECONDS)


@handles(calls.Why)
async def why(call: calls.Why, daemon: Daemon, job: Job) -> Verdict:
    async with daemon.repos.using(call.target, job) as repo:
        registry = (await repo.writer.current()).registry
        return await anyio.to_thread.run_sync(_verdict, repo, registry, call.path, Caller.of(call.target))


@handles(calls.GetDaemonStatus)
async def get_daemon_status(call: calls.GetDaemonStatus, daemon: Daemon, job: Job) -> DaemonStatus:
    uptime, roots = int(time.monotonic() - daemon.started), sorted(map(as_unicode, daemon.repos.loaded))
    return DaemonStatus(os.getpid(), "running", __version__, uptime, memory_mb(), roots)


async def current_status(repo: Repo, shared: Shared, patience_s: float | None) -> Status:
    snapshot = await repo.writer.current(patience_s)
    return await anyio.to_thread.run_sync(_status, repo, snapshot.registry, shared)


def timestamp(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None


def _status(repo: Repo, registry: Registry, shared: Shared) -> Status:
    index, embeddings = registry.index, repo.embeddings
    sizes = {number: int(index.tokens[rows].sum()) for number, rows in registry.members.items()}
    largest = map(registry.bucket, sorted(sizes, key=lambda number: -sizes[number])[:_LARGEST])
    files = [index.files[number] for _, number in sorted(index.live.items())]
    off = ModelStatus("none", "embedding", "off", "The config names none. Search is by words alone.")
    problems = [repo.view.problem, repo.summaries.problem, shared.store.problem, shared.completions.problem]
    with contextlib.suppress(LibucksError):  # A query reports it.
        unclaimed = unclaimed_notes(shared.notebooks, repo.root)
        problems += ["; ".join(unclaimed_text(notes)) for notes in unclaimed if notes.may_be_ours]
    return Status(
        repo=as_unicode(repo.root),
        branch=as_unicode(branch_of(repo.root)),
        files=len(files),
        chunks=index.size,
        buckets=len(sizes),
        tokens=sum(sizes.values()),
        last_update=timestamp(registry.updated),
        pending=registry.pending,
        pending_embeddings=len(embeddings.vectors.missing(index)) if embeddings else 0,
        strategy=repo.settings.config.model.strategy,
        watching=repo.watching,
        models=[embeddings.embedder.status() if embeddings else off, *_language_models(repo, registry)],
        largest_buckets=[BucketSummary(bucket.bucket_id, bucket.label, bucket.tokens) for bucket in largest],
        skipped=[FileNote(as_unicode(path), reason) for path, reason in sorted(registry.skipped.items())],
        fallbacks=[FileNote(as_unicode(file.path), file.parsed.fallback) for file in files if file.parsed.fallback],
        warnings=[as_unicode(w) for w in (*repo.settings.warnings, *problems) if w],
        garbled=[
            FileNote(as_unicode(file.path), f"{GARBLED}; save it as UTF-8") for file in files if file.parsed.garbled
        ],
    )


def _language_models(repo: Repo, registry: Registry) -> list[ModelStatus]:
    context = repo.models(Job())
    if strategy := STRATEGIES[context.config.model.strategy]:
        return strategy.statuses(context, map(registry.fingerprint, registry.members))
    return context.manager.statuses()


def _verdict(repo: Repo, registry: Registry, written: str, caller: Caller) -> Verdict:
    index, path = registry.index, relative_path(repo.root, written, caller)
    if path in index.live:
        file, rows = index.files[index.live[path]], index.rows_of(path)
        buckets = ", ".join(map(bucket_name, dict.fromkeys(registry.bucket_of[rows].tolist()))) or "none"
        how = f"in windows, since {file.parsed.fallback}" if file.parsed.fallback else f"as {file.language}"
        if file.parsed.garbled:
            how += f" ({GARBLED})"
        role = Role(index.roles[index.live[path]]).name.lower()
        return Verdict(as_unicode(path), True, f"read {how}; ranked as {role}; {len(rows)} chunks; buckets: {buckets}")
    if inside := sum(path == "." or known.startswith(f"{path}/") for known in index.live):
        return Verdict(as_unicode(path), True, f"a folder with {inside:,} indexed files")
    reason = registry.skipped.get(path) or why_left_out(repo.root, path, repo.settings.config.index)
    return Verdict(as_unicode(path), False, as_unicode(reason))
