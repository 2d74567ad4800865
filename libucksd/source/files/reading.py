"""Reads and writes files inside a repo and nowhere else."""

import contextlib
import errno
import hashlib
import os
import posixpath
import re
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from libucksd.base.patterns import lazy_regex
from libucksd.source.files.scan import stamp_of
from libucksd.source.syntax.languages import NOTEBOOK, language_of

IN_DOUBT = 0  # A stamp that matches no file, so the next reconcile reads the file again.
# Mending one of these changes the file's stamp.
LASTING_ERRORS = (errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENOTDIR, errno.ENAMETOOLONG)
_NOTEBOOK_ALLOWANCE = 10  # Pictures make up most of a notebook.
_TEMPORARY = ".libucks-new"
_KEY_FILE = lazy_regex(
    r".*\.(?:pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup)|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?"
    r"|[._]netrc|\.pgpass|\.htpasswd|\.git-credentials",
    re.DOTALL,
)
_LOCK_FILE = lazy_regex(r".*[.-]lock(?:b|file|\.json|\.yaml)?|go\.sum|npm-shrinkwrap\.json|package\.resolved")
_BUILT_FILE = lazy_regex(r".*\.(?:min\.js|min\.css|js\.map|css\.map|svg)")


class SkippedError(Exception):
    """The file is left out of the index, for the reason given."""


class UnreadError(SkippedError):
    """Reading failed for a reason that may pass, such as too many open files."""


@contextlib.contextmanager
def open_folder(root: Path, folder: str, *, create: bool = False) -> Iterator[int]:
    """A descriptor for `folder` under `root`, reached without following any link."""
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for name in filter(None, folder.split("/")):
            if create:
                with contextlib.suppress(FileExistsError):
                    os.mkdir(name, dir_fd=descriptor)
            inner = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=descriptor)
            os.close(descriptor)
            descriptor = inner
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def open_own_folder(root: Path) -> Iterator[int]:
    """A descriptor for the repo's `.libucks/`, which is made if need be and ignores itself."""
    with open_folder(root, ".libucks", create=True) as folder:
        if ".gitignore" not in os.listdir(folder):
            write_inside(folder, ".gitignore", "*\n")
        yield folder


def write_inside(folder: int, name: str, text: str) -> None:
    """Renaming over a link replaces the link, so nothing outside the repo is written."""
    with contextlib.suppress(FileNotFoundError):
        os.unlink(_TEMPORARY, dir_fd=folder)
    with open(os.open(_TEMPORARY, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666, dir_fd=folder), "wb") as file:
        file.write(text.encode())
    os.replace(_TEMPORARY, name, src_dir_fd=folder, dst_dir_fd=folder)


def read_source(root: Path, path: str, max_bytes: int) -> tuple[bytes, int]:
    """The content and stamp of a file that may be worth indexing."""
    name, now = posixpath.basename(path).lower(), time.time_ns()
    for pattern, reason in ((_KEY_FILE, "key file"), (_LOCK_FILE, "lock file"), (_BUILT_FILE, "built asset")):
        if pattern.fullmatch(name):
            raise SkippedError(reason)
    try:
        allowance = _NOTEBOOK_ALLOWANCE if language_of(path) is NOTEBOOK else 1
        data, status = read_inside(root, path, max_bytes * allowance)
    except FileNotFoundError:
        raise
    except OSError as error:
        kind = SkippedError if error.errno in LASTING_ERRORS else UnreadError
        raise kind(f"unreadable: {error.strerror}") from None
    return data, IN_DOUBT if is_too_recent(status, now) else stamp_of(status, max_bytes)


def blob_id(data: bytes) -> str:
    """As git has it. Importing pygit2 for this would add a twentieth to a first answer."""
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def is_too_recent(status: os.stat_result, now: int) -> bool:
    """A write in the same clock tick as the last would leave the stamp as it is."""
    tick = 50_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    return abs(now - status.st_ctime_ns) <= tick


def read_inside(root: Path, path: str, max_bytes: int) -> tuple[bytes, os.stat_result]:
    """A regular file's content, and its status from just before."""
    folder, name = posixpath.split(path)
    with open_folder(root, folder) as folder_fd:
        status = os.lstat(name, dir_fd=folder_fd)
        if stat.S_ISLNK(status.st_mode):
            raise SkippedError("symbolic link")
        if stat.S_ISDIR(status.st_mode):
            raise SkippedError("a separate repository, or a submodule that is not checked out")
        if not stat.S_ISREG(status.st_mode):
            raise SkippedError("not a regular file")
        if status.st_size > max_bytes:
            raise SkippedError(f"larger than {max_bytes // 1024:,} KB")
        with open(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder_fd), "rb") as file:
            return file.read(status.st_size + 1) or b"", status
