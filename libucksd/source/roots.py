"""Which folder a path stands for."""

import hashlib
import os
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.paths import is_too_wide, worktree_around
from libucksd.source.git import run_git


def root_of(path: Path) -> Path:
    """The worktree that `path` is part of, or else the folder itself."""
    try:
        folder = Path(os.path.realpath(path, strict=True))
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


def relative_path(root: Path, written: str, cwd: Path) -> str:
    """A path as the index has it. A relative one counts from the root, or else from the current folder."""
    written = written.replace("\0", "")
    full = os.path.normpath(root / written)
    if not os.path.lexists(full) and os.path.lexists(cwd / written) and cwd.is_relative_to(root):
        full = os.path.normpath(cwd / written)
    if not Path(full).is_relative_to(root):  # The root may have been reached through a link.
        full = os.path.realpath(full)
    return os.path.relpath(full, root)


def main_worktree(root: Path) -> Path:
    common = run_git(root, "rev-parse", "--git-common-dir") if (root / ".git").is_file() else None
    main = Path(os.path.realpath(root / common)) if common else root
    return main.parent if main.name == ".git" else main


def lasting_name(main: Path) -> str:
    """What the daemon's home calls a repo's notes and weights. It must never change."""
    return f"{main.name[:60]}-{hashlib.sha256(os.fsencode(main)).hexdigest()[:12]}"


def origin_of(root: Path) -> str:
    """The first commit, which stays the same when the folder is moved."""
    first = run_git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD") if (root / ".git").exists() else None
    return first or ""
