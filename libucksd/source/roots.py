"""Which folder a path stands for."""

import os
from pathlib import Path

from libucks_client.errors import LibucksError
from libucksd.source.git import run_git


def worktree_around(folder: Path) -> Path | None:
    """The nearest git worktree, unless that is one of dotfiles that spans the whole home folder."""
    root = next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)
    return None if root is None or _is_too_wide(root) else root


def root_of(path: Path) -> Path:
    """The worktree that `path` is part of, or else the folder itself."""
    try:
        folder = Path(os.path.realpath(path, strict=True))
    except (OSError, ValueError) as error:
        reason = "does not exist" if isinstance(error, FileNotFoundError) else "cannot be opened"
        raise LibucksError(f"the repo {path} {reason}; check the path") from None
    if not folder.is_dir():
        raise LibucksError(f"{path} is not a folder; name the repo that holds it")
    if _is_too_wide(folder):
        raise LibucksError(f"refusing to index {folder}, your home folder or above; name a project's folder")
    root = worktree_around(folder)
    if root is None or (root != folder and run_git(root, "check-ignore", "--", str(folder)) is not None):
        return folder
    return root


def _is_too_wide(folder: Path) -> bool:
    return Path(os.path.realpath(Path.home())).is_relative_to(folder)
