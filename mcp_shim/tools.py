"""What each of the manifest's tools does."""

from collections.abc import Callable
from typing import Any

import msgspec

from libucks_client.calls import QueryOptions
from libucks_client.client import Client
from libucks_client.errors import LibucksError, printable
from libucks_client.notes import full_id, removed_text, replaced_text
from libucks_client.report import note_place, status_text

# Publishing what is indexed so far takes a moment more, and an agent should wait about 10 s.
_PATIENCE_SECONDS = 8
_PROSE_SECONDS = 40


class _Query(msgspec.Struct):
    query: str
    also: str | list[str] | None = None
    repo: str | list[str] | None = None


class _Status(msgspec.Struct):
    repo: str | None = None


class _Remember(msgspec.Struct):
    text: str
    on: str
    repo: str | None = None


class _EditNote(msgspec.Struct):
    id: str
    text: str | None = None
    on: str | None = None
    remove: bool = False
    repo: str | None = None


def _query(client: Client, arguments: dict[str, Any]) -> str:
    asked, options = msgspec.convert(arguments, _Query), msgspec.convert(arguments, QueryOptions, strict=False)
    repo = asked.repo
    if isinstance(repo, str) and repo.startswith("["):  # The schema has no lists.
        repo = msgspec.json.decode(repo, type=list[str])
    lines = asked.also.splitlines() if isinstance(asked.also, str) else asked.also or []
    also = [line for line in lines if line.strip()]
    answer = client.query(
        asked.query, repo, also=also, patience_s=_PATIENCE_SECONDS, prose_patience_s=_PROSE_SECONDS, **options
    )
    return answer.text


def _status(client: Client, arguments: dict[str, Any]) -> str:
    return status_text(client.status(msgspec.convert(arguments, _Status).repo))


def _remember(client: Client, arguments: dict[str, Any]) -> str:
    asked = msgspec.convert(arguments, _Remember)
    note = client.remember(asked.text, asked.on, asked.repo)
    return printable(f"Added note {note.id} on {note_place(note)}")


def _edit_note(client: Client, arguments: dict[str, Any]) -> str:
    asked = msgspec.convert(arguments, _EditNote, strict=False)
    # Hosts fill what is left out with "", so a missing text must never be what removes a note.
    if asked.remove == bool(asked.text or asked.on):
        raise LibucksError("nothing was changed: give either a new text or place, or remove=true")
    ids = [note.id for note in client.notes(asked.repo)]
    try:
        note_id = full_id(asked.id, ids)
    except LibucksError as error:  # Another conversation may well have removed it.
        return f"Nothing was changed: {error}"
    if asked.remove:
        return printable(removed_text(client.remove_note(note_id, asked.repo)))
    replaced = client.replace_note(note_id, asked.text, asked.repo, on=asked.on)
    return printable(replaced_text(replaced.old, replaced.new))


TOOLS: dict[str, Callable[[Client, dict[str, Any]], str]] = {
    "libucks_query": _query,
    "libucks_status": _status,
    "libucks_remember": _remember,
    "libucks_edit_note": _edit_note,
}
