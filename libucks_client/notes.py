"""The format of notes, as the daemon keeps them and as `note export` writes them, and the words for changing one."""

import os
from collections.abc import Collection

import msgspec
import webencodings

from libucks_client.errors import LibucksError
from libucks_client.protocol import NoteFile, NoteStatus
from libucks_client.report import note_place

_SHORTEST_ID = 4


class _Versioned(msgspec.Struct):
    version: int


def full_id(written: str, ids: Collection[str]) -> str:
    """The id that is meant by one, or by the start of only one."""
    written = written.strip()
    if written in ids:
        return written
    fitting = [name for name in ids if name.startswith(written)] if len(written) >= _SHORTEST_ID else []
    if not fitting:
        raise LibucksError(f'there is no note {written[:40]}; the question "list the notes" shows their ids')
    if len(fitting) > 1:
        raise LibucksError(f"{written} could mean {len(fitting):,} notes; name one, such as {' or '.join(fitting[:3])}")
    return fitting[0]


def removed_text(note: NoteStatus) -> str:
    """With all that it takes to add the note again."""
    return f"Removed note {note.id} on {note_place(note)}. It said: {_one_line(note.text)}"


def replaced_text(old: NoteStatus, new: NoteStatus) -> str:
    sentences = [f"Replaced note {new.id} on {note_place(new)}."]
    if new.state == "orphaned":
        sentences.append("That code is gone, so it stays orphaned until it is given another place.")
    if (old.path, old.symbol) != (new.path, new.symbol):
        sentences.append(f"It was on {note_place(old)}.")
    if old.text != new.text:
        sentences.append(f"It said: {_one_line(old.text)}")
    return " ".join(sentences)


def _one_line(text: str) -> str:
    return " ".join(text.split())


def encode_notes(file: NoteFile) -> bytes:
    return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"


def decode_notes(content: bytes, source: str | os.PathLike[str]) -> NoteFile:
    text = webencodings.decode(content, "utf-8")[0]
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) > 1:
            raise LibucksError(f"{source} has notes of format {version}; upgrade libucks to read them")
        return msgspec.json.decode(text, type=NoteFile)
    except (msgspec.DecodeError, RecursionError) as error:
        raise LibucksError(f"{source} is not a valid file of notes ({error}); it was left as it is") from None
