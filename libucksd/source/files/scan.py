"""Lists the files that count, each with a stamp that changes when the file does. Runs in a worker."""

import os
import posixpath
import stat
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from libucks_client.errors import LibucksError
from libucks_client.git import git_complaint, git_version, run_git, start_git

MAX_FILES = 200_000
NO_FILE = 1  # The stamp of a folder, or of what cannot be looked at.
# No .gitignore hides these in a folder outside git.
CLUTTER = ("node_modules/", "__pycache__/", ".venv/", "venv/", ".hg/", ".svn/", ".tox/", ".*_cache/")


class Selection(NamedTuple):
    root: Path
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    max_bytes: int
    empty_git_dir: Path  # Lets git apply ignore rules to a folder that is no repo.


class Scan(NamedTuple):
    """Packed, so that the usual case of no change is one comparison."""

    paths: bytes = b""
    stamps: bytes = b""
    linked: tuple[bytes, ...] = ()  # Those that have another name too, through which they may be written.

    def unpack(self) -> dict[str, int]:
        return dict(zip(os.fsdecode(self.paths).split("\0"), array("q", self.stamps), strict=False))


def stamp_of(status: os.stat_result, max_bytes: int) -> int:
    """It also changes when a new size limit would decide otherwise about the file."""
    size = status.st_size
    return hash((size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, size // (max_bytes + 1)))


def scan(selection: Selection) -> Scan:
    try:
        found = _scan(selection, b"", in_git=(selection.root / ".git").exists())
    except OSError as error:
        raise LibucksError(f"cannot read {selection.root}: {error.strerror}") from None
    return Scan(b"\0".join(found.paths), array("q", found.stamps).tobytes(), tuple(found.linked))


def look_at(selection: Selection, paths: Sequence[str]) -> tuple[dict[str, int], list[str]]:
    """The stamps of those that are there, and which of them have another name."""
    found = _stat(selection, list(map(os.fsencode, paths)))
    stamps = dict(zip(map(os.fsdecode, found.paths), found.stamps, strict=True))
    return stamps | dict.fromkeys(map(os.fsdecode, found.folders), NO_FILE), list(map(os.fsdecode, found.linked))


def git_options(selection: Selection, folder: Path) -> list[str]:
    """For the rules of a repo, or of a folder that is none. A repo's config can point core.worktree anywhere."""
    if (folder / ".git").exists():
        return [f"--work-tree={folder}"]
    if not (selection.empty_git_dir / "HEAD").exists():
        run_git(selection.empty_git_dir.parent, "init", "--bare", "--template=", str(selection.empty_git_dir))
    return [f"--work-tree={folder}", f"--git-dir={selection.empty_git_dir}"]


class _Found(NamedTuple):
    paths: list[bytes]
    stamps: list[int]
    folders: list[bytes]
    linked: list[bytes]


class _Listing:
    """What git last said of one repo, and the paths that count among those."""

    def __init__(self) -> None:
        self.output = b""
        self.paths: list[bytes] = []
        self.absent: set[bytes] = set()  # Folders that git lists files in and the disk lacks, as in a sparse checkout.


@lru_cache(maxsize=128)
def _last_listing(selection: Selection, prefix: bytes) -> _Listing:
    return _Listing()


def _scan(selection: Selection, prefix: bytes, *, in_git: bool) -> _Found:
    folder = selection.root / os.fsdecode(prefix)
    command = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    if not (folder / ".git").exists():
        command += [f"--exclude={name}" for name in CLUTTER]
    elif git_version() >= (2, 35):
        command.append("--sparse")  # Without it, git expands a sparse index, from objects that a partial clone lacks.
    command = [*git_options(selection, folder), *command, *(f"--exclude=!{pattern}" for pattern in selection.include)]
    listing = _last_listing(selection, prefix)
    with start_git(folder, *command) as git:
        # The list seldom changes, so look at the last one's files while git works.
        found = _stat(selection, listing.paths)
        output, errors = git.communicate()
    if git.returncode and b"promisor" in errors:
        output = _list_without_objects(folder, command)
    elif git.returncode:
        raise LibucksError(f"git cannot list {folder}: {git_complaint(errors)}")
    if output != listing.output or any(map(os.path.lexists, listing.absent)):
        listing.paths, listing.absent = _on_disk(selection, _wanted(selection, prefix, output))
        listing.output = output
        found = _stat(selection, listing.paths)
    for path in found.folders:
        # git ends a repo that it does not track in a slash, and a submodule not.
        is_part = not in_git or not path.endswith(b"/")
        if is_part and os.path.lexists(os.path.join(os.fsencode(selection.root), path, b".git")):
            inner = _scan(selection, path.rstrip(b"/") + b"/", in_git=True)
        else:
            inner = _Found([path.rstrip(b"/")], [NO_FILE], [], [])
        found.paths.extend(inner.paths)
        found.stamps.extend(inner.stamps)
        found.linked.extend(inner.linked)
    if len(found.paths) > MAX_FILES:
        raise LibucksError(
            f"{selection.root} has over {MAX_FILES:,} files; leave the bulk out with .gitignore or index.exclude"
        )
    return found


def _list_without_objects(folder: Path, command: list[str]) -> bytes:
    """For a partial clone that lacks a .gitignore which is not checked out. With no index, git reads only the disk."""
    outputs = []
    for left_out, variables in (("--others", {}), ("--cached", {"GIT_INDEX_FILE": ""})):
        arguments = [argument for argument in command if argument != left_out]
        with start_git(folder, *arguments, variables=variables) as git:
            output, errors = git.communicate()
        if git.returncode:
            raise LibucksError(f"git cannot list {folder}: {git_complaint(errors)}")
        outputs.append(output.split(b"\0")[:-1])
    tracked = set(outputs[0])
    return b"".join(path + b"\0" for path in (*outputs[0], *(p for p in outputs[1] if p.rstrip(b"/") not in tracked)))


def _wanted(selection: Selection, prefix: bytes, output: bytes) -> list[bytes]:
    paths = [prefix + path for path in dict.fromkeys(output.split(b"\0")[:-1]) if b"/.libucks/" not in b"/" + path]
    if selection.exclude:
        from pathspec import GitIgnoreSpec  # Slow to import and seldom needed.

        excluded = GitIgnoreSpec.from_lines(selection.exclude)
        paths = [path for path in paths if not excluded.match_file(os.fsdecode(path))]
    return paths


def _on_disk(selection: Selection, paths: list[bytes]) -> tuple[list[bytes], set[bytes]]:
    """The paths whose folders are there, and the outermost folders that are not."""
    root, absent = os.fsencode(selection.root), set[bytes]()

    @cache
    def is_there(folder: bytes) -> bool:
        """git's index may also list files in a folder that has since become a link, or hold a path with ".."."""
        outer, name = posixpath.split(folder)
        if name in (b"", b".", b".."):
            return not folder
        if not is_there(outer):
            return False
        full = os.path.join(root, folder)
        try:
            return stat.S_ISDIR(os.lstat(full).st_mode)
        except FileNotFoundError:
            absent.add(full)
            return False
        except OSError:  # Reading its files will give the reason.
            return True

    return [path for path in paths if is_there(posixpath.dirname(path))], absent


def _stat(selection: Selection, listed: list[bytes]) -> _Found:
    paths, stamps, folders, linked = found = _Found([], [], [], [])
    root_fd = os.open(selection.root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for path in listed:
            try:
                status = os.lstat(path, dir_fd=root_fd)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # Reading it will give the reason.
                paths.append(path)
                stamps.append(NO_FILE)
                continue
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            else:
                paths.append(path)
                stamps.append(stamp_of(status, selection.max_bytes))
                if status.st_nlink > 1:
                    linked.append(path)
                if len(paths) > MAX_FILES:
                    break
    finally:
        os.close(root_fd)
    return found
