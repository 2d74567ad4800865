"""One file of notes. They are the user's data, so they live apart from the index and are never dropped."""

import os
import re
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.notes import decode_notes, encode_notes
from libucks_client.protocol import NoteFile

MAX_NOTES = 10_000
_NONE = NoteFile(1, [])


class Notebook:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._stamp: object = None
        self._file = _NONE

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def folder(self) -> Path:
        """Where its repo was last seen."""
        spelled = self.read().repo.encode()
        return Path(os.fsdecode(re.sub(rb"\\x([89a-f][\da-f])", lambda byte: bytes.fromhex(byte[1].decode()), spelled)))

    @property
    def is_known_by_id(self) -> bool:
        """As it was last read. One that has an id never goes back to being known by its path."""
        return bool(self._file.inode)

    def read(self) -> NoteFile:
        """The same object until the file changes."""
        try:
            if (stamp := self._stamp_now()) != self._stamp:
                self._file, self._stamp = decode_notes(self.path.read_bytes(), self.path), stamp
        except FileNotFoundError:
            self._file, self._stamp = _NONE, None
        except OSError as error:
            raise LibucksError(f"cannot read {self.path}: {error.strerror}") from None
        return self._file

    def write(self, file: NoteFile) -> None:
        if len(file.notes) > MAX_NOTES:
            raise LibucksError(f"a repo may have {MAX_NOTES:,} notes; remove some with `libucks note remove`")
        try:
            replace_content(self.path, encode_notes(file), 0o600)
            self._file, self._stamp = file, self._stamp_now()
        except OSError as error:
            raise LibucksError(
                f"cannot write {self.path}: {error.strerror}; the earlier notes are as they were"
            ) from None

    def _stamp_now(self) -> object:
        status = self.path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
