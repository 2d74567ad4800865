"""Which folder a path stands for."""

import contextlib
import fcntl
import hashlib
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from libucks_client.errors import LibucksError
from libucks_client.git import run_git
from libucks_client.paths import is_too_wide, worktree_around
from libucks_client.protocol import Target
from libucksd.base.patterns import lazy_regex
from libucksd.source.files.reading import SkippedError, read_inside

# Every reply names the branch, and opening the repo to ask would take longer than the rest of a quick one.
# A repo with a reftable has the name ".invalid" here.
_HEAD = lazy_regex(r"ref: refs/heads/(?P<branch>[^.].*)|(?P<commit>[0-9a-f]{7})[0-9a-f]{33,57}")
_HEAD_BYTES = 4096


class Caller(NamedTuple):
    """Where relative paths start. An agent's are mostly those of replies, which start at the root."""

    cwd: Path = Path("/")
    is_agent: bool = False

    @classmethod
    def of(cls, target: Target) -> "Caller":
        return cls(Path(os.fsdecode(target.cwd)), target.by_agent)


def root_of(path: Path) -> Path:
    """The worktree that `path` is part of, or else the folder itself."""
    try:
        folder = Path(os.path.realpath(path, strict=True))
        folder = _as_spelled_on_disk(folder) if folder.is_dir() else folder
    except (OSError, ValueError) as error:
        reason = "does not exist" if isinstance(error, FileNotFoundError) else "cannot be opened"
        raise LibucksError(f"the repo {path} {reason}; check the path") from None
    if not folder.is_dir():
        raise LibucksError(f"{path} is not a folder; name the repo that holds it")
    if is_too_wide(folder):
        raise LibucksError(f"refusing to index {folder}, your home folder or above; name a project's folder")
    root = worktree_around(folder)
    if root is None or (root != folder and run_git(root, "check-ignore", "--", str(folder)) is not None):
        return folder
    return root


def _as_spelled_on_disk(folder: Path) -> Path:
    """On macOS, paths that differ in letter case are one folder."""
    if sys.platform == "darwin":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            folder = Path(os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).partition(b"\0")[0]))
        finally:
            os.close(descriptor)
    return folder


def relative_path(root: Path, written: str, caller: Caller) -> str:
    """A path as the index has it. A relative one counts from the caller's folder if it is there, else from the root."""
    written = written.replace("\0", "")
    full, here = os.path.normpath(root / written), os.path.normpath(caller.cwd / written)
    if caller.cwd.is_relative_to(root):
        is_here = os.path.lexists(here) and not (caller.is_agent and os.path.lexists(full))
        if is_here or written.split("/")[0] in (".", ".."):
            full = here
    if not Path(full).is_relative_to(root):  # The root may have been reached through a link.
        full = os.path.realpath(full)
    return os.path.relpath(full, root)


def main_worktree(root: Path) -> Path:
    """What a repo's worktrees have in common: the first of them, or else its git directory."""
    own = _pointer(root, ".git", "gitdir: ")
    if own is None or not own.is_dir():
        return root
    common = _pointer(own, "commondir", "") or own
    return common.parent if common.name == ".git" else common


def is_sparse(root: Path) -> bool:
    return (_git_folder(root) / "info/sparse-checkout").exists()


def _git_folder(root: Path) -> Path:
    return _pointer(root, ".git", "gitdir: ") or root / ".git"


def _pointer(folder: Path, name: str, label: str) -> Path | None:
    """Where a file of git's that holds one path leads."""
    if not (folder / name).is_file():
        return None
    try:
        with (folder / name).open("rb") as file:
            written = os.fsdecode(file.readline(4096)).removeprefix(label).rstrip("\r\n")
        return Path(os.path.realpath(folder / written))
    except (OSError, ValueError) as error:
        raise LibucksError(f"cannot read {folder / name}: {error}") from None


def lasting_name(main: Path) -> str:
    """What the daemon's home calls a repo's weights, and the notes of one with no id. It must never change."""
    return f"{main.name[:60]}-{hashlib.sha256(os.fsencode(main)).hexdigest()[:12]}"


def origin_of(root: Path) -> str:
    """The first commit."""
    first = run_git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") if _is_git(root) else None
    return first or ""


def has_commit(root: Path, commit: str) -> bool:
    """One that has been amended is still there for a while."""
    is_id = bool(re.fullmatch("[0-9a-f]{40,64}", commit))
    return is_id and _is_git(root) and run_git(root, "cat-file", "-e", commit) is not None


def _is_git(root: Path) -> bool:
    return (root / ".git").exists() or (root / "HEAD").is_file()


def branch_of(root: Path) -> str:
    """The branch, a short commit id when detached, or "" outside git."""
    if not (root / ".git").exists():
        return ""
    head = ""
    with contextlib.suppress(OSError, SkippedError):
        head = os.fsdecode(read_inside(_git_folder(root), "HEAD", _HEAD_BYTES)[0]).strip()
    if found := _HEAD.fullmatch(head):
        return found["branch"] or found["commit"]
    return run_git(root, "branch", "--show-current") or run_git(root, "rev-parse", "--short", "HEAD") or ""
