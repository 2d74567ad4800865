"""Where a repo's notes are kept. They are the user's data, so they live apart from the index and are never dropped."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.files import replace_content
from libucks_client.notes import decode_notes, encode_notes
from libucks_client.protocol import Note, NoteFile
from libucksd.source.roots import lasting_name, main_worktree, origin_of

MAX_NOTES = 10_000


class Notebook:
    """The worktrees of a repo share one file. Each change replaces it whole."""

    def __init__(self, folder: Path, root: Path) -> None:
        self._main = main_worktree(root)
        self._path = folder / f"{lasting_name(self._main)}.json"
        self._read: tuple[object, NoteFile] = (None, NoteFile(1, []))
        if not self._path.exists():
            self._claim_after_a_move()

    @property
    def notes(self) -> list[Note]:
        return self._file().notes

    def change(self, edit: Callable[[list[Note]], list[Note]]) -> None:
        """The caller holds the lock that all notebooks share."""
        file = self._file()
        notes = edit(file.notes)
        if len(notes) > MAX_NOTES:
            raise LibucksError(f"a repo may have {MAX_NOTES:,} notes; remove some with `libucks note remove`")
        file = NoteFile(1, notes, as_unicode(self._main), file.origin or origin_of(self._main))
        try:
            replace_content(self._path, encode_notes(file), 0o600)
        except OSError as error:
            raise LibucksError(
                f"cannot write {self._path}: {error.strerror}; the earlier notes are as they were"
            ) from None

    def _file(self) -> NoteFile:
        try:
            status = self._path.stat()
            stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
            if stamp != self._read[0]:
                self._read = (stamp, decode_notes(self._path.read_bytes(), self._path))
        except FileNotFoundError:
            self._read = (None, NoteFile(1, []))
        except OSError as error:
            raise LibucksError(f"cannot read {self._path}: {error.strerror}") from None
        return self._read[1]

    def _claim_after_a_move(self) -> None:
        """Notes whose folder is gone belong to the repo with the same first commit."""
        origin = None
        for path in self._path.parent.glob("*.json"):
            with contextlib.suppress(OSError, LibucksError):
                file = decode_notes(path.read_bytes(), path)
                if file.origin and not os.path.exists(file.repo):
                    origin = origin_of(self._main) if origin is None else origin
                    if file.origin == origin:
                        replace_content(path, encode_notes(msgspec.structs.replace(file, repo=as_unicode(self._main))))
                        path.rename(self._path)
                        return
