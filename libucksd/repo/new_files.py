"""Asks git about a few new files alone, which spares a sweep of them all."""

import os
from collections.abc import Collection
from pathlib import Path

from libucks_client.git import run_git
from libucksd.source.files.roots import is_sparse
from libucksd.source.files.scan import Selection, git_options

_MOST_FILES = 100


def those_that_count(selection: Selection, paths: Collection[str]) -> Collection[str] | None:
    """None unless they are plainly in one git repo and under git's rules alone."""
    root = selection.root
    if len(paths) > _MOST_FILES or selection.include or selection.exclude:
        return None
    if not (root / ".git").exists() or is_sparse(root) or any(_is_in_inner_repo(root, path) for path in paths):
        return None
    command = ("--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths)
    output = run_git(root, *git_options(selection, root), *command)
    if output is None:
        return None
    listed = set(output.split("\0")[:-1])
    # git names something else if a file has taken the place of a folder, or lies in a submodule.
    return listed if listed.issubset(paths) else None


def _is_in_inner_repo(root: Path, path: str) -> bool:
    return any(os.path.lexists(root / folder / ".git") for folder in Path(path).parents[:-1])
