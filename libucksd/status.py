"""What `status` says of a repo."""

from datetime import UTC, datetime

from libucks_client.errors import as_unicode
from libucks_client.protocol import BucketSummary, FileNote, ModelStatus, Status
from libucksd.memory.registry import Registry
from libucksd.repo import Repo
from libucksd.shared import Shared
from libucksd.source.git import branch_of

_LARGEST = 5


def timestamp(seconds: float | None) -> str | None:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else None


def status_of(repo: Repo, registry: Registry, shared: Shared) -> Status:
    index, embeddings = registry.index, repo.embeddings
    sizes = {number: int(index.tokens[rows].sum()) for number, rows in registry.members.items()}
    largest = map(registry.bucket, sorted(sizes, key=lambda number: -sizes[number])[:_LARGEST])
    files = [index.files[number] for _, number in sorted(index.live.items())]
    off = ModelStatus("none", "embedding", "off", "The config names none. Search is by words alone.")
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
        models=[embeddings.embedder.status() if embeddings else off],
        largest_buckets=[BucketSummary(bucket.bucket_id, bucket.label, bucket.tokens) for bucket in largest],
        skipped=[FileNote(as_unicode(path), reason) for path, reason in sorted(registry.skipped.items())],
        fallbacks=[FileNote(as_unicode(file.path), file.parsed.fallback) for file in files if file.parsed.fallback],
        warnings=[as_unicode(w) for w in (*repo.settings.warnings, repo.view.problem, shared.store.problem) if w],
    )
