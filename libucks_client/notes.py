"""The format of notes, as the daemon keeps them and as `note export` writes them."""

import os

import msgspec
import webencodings

from libucks_client.errors import LibucksError
from libucks_client.protocol import NoteFile


class _Versioned(msgspec.Struct):
    version: int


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
