"""Decides which notebook is whose. A repo may be given a copy of another's notes, and never takes them away."""

import contextlib
import os
import threading
from pathlib import Path

from msgspec.structs import replace

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import Note, NoteFile
from libucksd.notes.identity import new_id, read_id
from libucksd.notes.notebook import Notebook
from libucksd.source.files.roots import has_commit, lasting_name, main_worktree, origin_of


class Notebooks:
    """A notebook is named by its repo's id, and records that folder's path and inode.

    One with no inode is known by its path alone: its repo cannot be written, or has not yet been given an id.
    """

    def __init__(self, folder: Path) -> None:
        self.lock = threading.RLock()  # Held from finding a notebook until it is written.
        self.editing = threading.Lock()  # Held from finding a note until it is changed. It is taken before `lock`.
        self._folder = folder
        self._books: dict[str, Notebook] = {}
        self._owners: dict[tuple[object, ...], bool] = {}

    def book_of(self, root: Path, *, to_write: bool = False) -> Notebook | None:
        """The worktrees of a repo share one."""
        main = main_worktree(root)
        with self.lock:
            name = read_id(main)
            if name and (book := self._book(name)).path.exists():
                return self._after_any_move(book, main)
            self._book(lasting_name(main)).read()  # One that is damaged is reported, not passed over.
            earlier = [book for book in self._known_by_path() if self._is_at_its_path(book, main)]
            if not earlier and not to_write:
                return None
            book = self._book(name or new_id(main) or lasting_name(main))
            if earlier != [book]:
                notes = [note for old in earlier for note in old.read().notes]
                self._start(book, main, list({note.id: note for note in notes}.values()))
            for old in earlier:
                if old is not book:
                    with contextlib.suppress(OSError):
                        old.path.unlink()
            return book

    def give_ids(self) -> None:
        """To every repo whose notes are known by path alone, before it is moved."""
        for book in self._known_by_path():
            if os.path.isdir(book.folder):
                with contextlib.suppress(LibucksError):
                    self.book_of(Path(os.path.realpath(book.folder)))

    def readable(self) -> list[Notebook]:
        """`doctor` reports the others."""
        return self._readable(self.books())

    def _known_by_path(self) -> list[Notebook]:
        """A repo with no notes asks at every step, so the other notebooks' files are not looked at again."""
        unsettled = self._readable([book for book in self.books() if not book.is_known_by_id])
        return [book for book in unsettled if not book.is_known_by_id]

    def _readable(self, books: list[Notebook]) -> list[Notebook]:
        found = []
        for book in books:
            with contextlib.suppress(LibucksError), self.lock:
                if book.read().repo:
                    found.append(book)
        return found

    def books(self) -> list[Notebook]:
        try:
            names = os.listdir(self._folder)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise LibucksError(f"cannot read {self._folder}: {error.strerror}") from None
        return [self._book(name.removesuffix(".json")) for name in sorted(names) if name.endswith(".json")]

    def unclaimed(self) -> list[Notebook]:
        """Those whose repo is no longer where it was."""
        with self.lock:
            waiting = [book for book in self.readable() if book.read().notes and not book.read().handed_on]
            return [book for book in waiting if not self._has_its_repo(book)]

    def _book(self, name: str) -> Notebook:
        if name not in self._books:
            self._books[name] = Notebook(self._folder / f"{name}.json")
        return self._books[name]

    def _start(self, book: Notebook, main: Path, notes: list[Note]) -> None:
        inode = _inode(main) if book.name == read_id(main) else 0
        book.write(NoteFile(1, notes, as_unicode(main), origin_of(main), inode))

    def _after_any_move(self, book: Notebook, main: Path) -> Notebook:
        file, here, inode = book.read(), as_unicode(main), _inode(main)
        if (file.repo, file.inode, file.handed_on) == (here, inode, False):
            return book
        is_left = not self._has_its_repo(book)
        if _is_same(book.folder, main) or (is_left and file.inode == inode):
            book.write(replace(file, repo=here, inode=inode, handed_on=False))
            return book
        # The id was copied with the folder. The original may turn up again, so it keeps its notebook.
        own = self._book(new_id(main) or lasting_name(main))
        if not own.path.exists():
            self._start(own, main, file.notes)
            if is_left:
                book.write(replace(file, handed_on=True))
        return own

    def _has_its_repo(self, book: Notebook) -> bool:
        if not os.path.isdir(book.folder):
            return False
        return read_id(book.folder) == book.name if book.read().inode else self._is_at_its_path(book, book.folder)

    def _is_at_its_path(self, book: Notebook, main: Path) -> bool:
        """Whether the notebook is known by path, and `main` is there and is not some other repo."""
        file = book.read()
        if file.inode or not _is_same(book.folder, main):
            return False
        key = (main, _inode(main), file.origin)
        if key not in self._owners:
            self._owners[key] = not file.origin or (has_commit(main, file.origin) and not _is_younger(main, book))
        return self._owners[key]


def _inode(folder: Path) -> int:
    try:
        return folder.stat().st_ino or 1
    except OSError as error:
        raise LibucksError(f"cannot read {folder}: {error.strerror}") from None


def _is_younger(main: Path, book: Notebook) -> bool:
    """Whether the repo was made after the last note was written, as a new clone at an old path is."""
    with contextlib.suppress(OSError):
        return (main / ".git/description").stat().st_mtime_ns > book.path.stat().st_ctime_ns
    return False


def _is_same(one: Path, other: Path) -> bool:
    """Also through a link, or in another letter case."""
    with contextlib.suppress(OSError):
        return one.samefile(other)
    return False
