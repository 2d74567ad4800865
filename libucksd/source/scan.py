"""Lists the files that count, each with a stamp that changes when the file does. Runs in a worker."""

import os
import posixpath
import stat
from array import array
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from libucks_client.errors import LibucksError
from libucksd.source.git import complaint, run_git, start_git

MAX_FILES = 200_000
# No .gitignore hides these in a folder outside git.
_CLUTTER = ("node_modules/", "__pycache__/", ".venv/", "venv/", ".hg/", ".svn/", ".tox/", ".*_cache/")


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

    def unpack(self) -> dict[str, int]:
        return dict(zip(os.fsdecode(self.paths).split("\0"), array("q", self.stamps), strict=False))


def stamp_of(status: os.stat_result, max_bytes: int) -> int:
    """It also changes when a new size limit would decide otherwise about the file."""
    size = status.st_size
    return hash((size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, size // (max_bytes + 1)))


def scan(selection: Selection) -> Scan:
    try:
        paths, stamps = _scan(selection, b"", in_git=(selection.root / ".git").exists())
    except OSError as error:
        raise LibucksError(f"cannot read {selection.root}: {error.strerror}") from None
    return Scan(b"\0".join(paths), array("q", stamps).tobytes())


class _Listing:
    """What git last said of one repo, and the paths that count among those."""

    def __init__(self) -> None:
        self.output = b""
        self.paths: list[bytes] = []


@lru_cache(maxsize=128)
def _last_listing(selection: Selection, prefix: bytes) -> _Listing:
    return _Listing()


def _scan(selection: Selection, prefix: bytes, *, in_git: bool) -> tuple[list[bytes], list[int]]:
    folder = selection.root / os.fsdecode(prefix)
    command = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    if not (folder / ".git").exists():
        if not (selection.empty_git_dir / "HEAD").exists():
            run_git(selection.empty_git_dir.parent, "init", "--bare", "--template=", str(selection.empty_git_dir))
        command = [f"--git-dir={selection.empty_git_dir}", *command, *(f"--exclude={name}" for name in _CLUTTER)]
    # A repo's config can point core.worktree anywhere.
    command = [f"--work-tree={folder}", *command, *(f"--exclude=!{pattern}" for pattern in selection.include)]
    listing = _last_listing(selection, prefix)
    with start_git(folder, *command) as git:
        # The list seldom changes, so look at the last one's files while git works.
        paths, stamps, folders = _stat(selection, listing.paths)
        assert git.stdout is not None
        output, count = b"", 0
        while block := git.stdout.read(1 << 20):
            output, count = output + block, count + block.count(0)
            if count > MAX_FILES:
                git.kill()
                raise LibucksError(f"{folder} has over {MAX_FILES:,} files; add the bulk of them to .gitignore")
        assert git.stderr is not None
        errors = git.stderr.read()
    if git.returncode:
        raise LibucksError(f"git cannot list {folder}: {complaint(errors)}")
    if output != listing.output:
        listing.output, listing.paths = output, _wanted(selection, prefix, output)
        paths, stamps, folders = _stat(selection, listing.paths)
    for path in folders:
        # git ends a repo that it does not track in a slash, and a submodule not.
        is_part = not in_git or not path.endswith(b"/")
        if is_part and os.path.lexists(os.path.join(os.fsencode(selection.root), path, b".git")):
            inner_paths, inner_stamps = _scan(selection, path.rstrip(b"/") + b"/", in_git=True)
        else:
            inner_paths, inner_stamps = [path.rstrip(b"/")], [1]
        paths += inner_paths
        stamps += inner_stamps
    return paths, stamps


def _wanted(selection: Selection, prefix: bytes, output: bytes) -> list[bytes]:
    paths = [prefix + path for path in dict.fromkeys(output.split(b"\0")[:-1]) if b"/.libucks/" not in b"/" + path]
    if selection.exclude:
        from pathspec import GitIgnoreSpec  # Slow to import and seldom needed.

        excluded = GitIgnoreSpec.from_lines(selection.exclude)
        paths = [path for path in paths if not excluded.match_file(os.fsdecode(path))]
    root = os.fsencode(selection.root)
    # git's index may list files in a folder that has since become a link, or hold a path with "..".
    direct = {
        folder
        for folder in set(map(posixpath.dirname, paths))
        if os.path.realpath(full := os.path.join(root, folder).rstrip(b"/")) == full and not folder.startswith(b"/")
    }
    return [path for path in paths if posixpath.dirname(path) in direct]


def _stat(selection: Selection, listed: list[bytes]) -> tuple[list[bytes], list[int], list[bytes]]:
    paths, stamps, folders = [], [], []
    root_fd = os.open(selection.root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for path in listed:
            try:
                status = os.lstat(path, dir_fd=root_fd)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # Reading it will give the reason.
                paths.append(path)
                stamps.append(1)
                continue
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            else:
                paths.append(path)
                stamps.append(stamp_of(status, selection.max_bytes))
    finally:
        os.close(root_fd)
    return paths, stamps, folders
