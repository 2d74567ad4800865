"""The daemon's results in words, for the CLI and for agents."""

from libucks_client.errors import LibucksError, printable
from libucks_client.protocol import Check, Explanation, FileNote, NoteStatus, Status, UnclaimedNotes

_EXAMPLES = 5


def status_rows(status: Status) -> list[tuple[str, str]]:
    rows = [
        ("repo", f"{status.repo} ({status.branch})" if status.branch else status.repo),
        ("index", f"{status.files:,} files, {status.chunks:,} chunks, {status.tokens:,} tokens"),
        ("buckets", f"{status.buckets:,}"),
        *(("", f"{b.bucket_id}  {b.label} ({b.tokens:,} tokens)") for b in status.largest_buckets),
        ("last update", status.last_update or "never"),
        ("pending", f"{status.pending:,} files to read, {status.pending_embeddings:,} chunks to embed"),
        ("strategy", status.strategy),
        *((f"{m.role} model", f"{m.name}: {m.state}" + (f" ({m.reason})" if m.reason else "")) for m in status.models),
        *_by_reason("skipped", status.skipped),
        *_by_reason("unparsed", status.fallbacks),
        *_by_reason("garbled", status.garbled),
        *(("warning", warning) for warning in status.warnings),
    ]
    return [*rows, ("watcher", "on")] if status.watching else rows


def status_text(status: Status) -> str:
    return "\n".join(f"{name + ':' if name else ' '} {printable(value)}" for name, value in status_rows(status))


def _by_reason(title: str, notes: list[FileNote]) -> list[tuple[str, str]]:
    paths: dict[str, list[str]] = {}
    for note in notes:
        paths.setdefault(note.reason, []).append(note.path)
    return [
        (title, f"{reason} ({len(named):,}): {', '.join(named[:_EXAMPLES])}{', …' if named[_EXAMPLES:] else ''}")
        for reason, named in paths.items()
    ]


def explanation_rows(explanations: list[Explanation]) -> list[tuple[str, ...]]:
    return [
        (
            f"{item.path}:{item.line}",
            item.name,
            item.why,
            "" if item.score is None else f"{item.score:.2f}",
            "" if item.prior is None else f"{item.prior:.2f}",
            ", ".join(f"{name} {value:.1f}" for name, value in item.signals.items() if value),
        )
        for item in explanations
    ]


def unclaimed_text(notes: UnclaimedNotes) -> tuple[str, str]:
    """What they are, and how to get them."""
    import shlex  # A query loads this module, and would pay for it.

    count = f"{notes.count:,} notes were" if notes.count > 1 else "1 note was"
    command = f"libucks note adopt {shlex.quote(notes.name)}"
    return f"{count} written in a repo that is no longer at {notes.repo}", f"to have them, run `{command}` in yours"


def git_fault(name: str, error: LibucksError) -> Check:
    cause, _, remedy = str(error).partition("; ")
    return Check(name, "fault", cause, remedy or "see what `git status` says there")


def note_place(note: NoteStatus) -> str:
    return f"{note.path}:{note.line} {note.symbol}" if note.line else f"{note.path} {note.symbol}".rstrip()
