"""Runs git on a repo that is not trusted."""

import os
import subprocess
from pathlib import Path

from libucks_client.errors import LibucksError


def start_git(folder: Path, *args: str) -> subprocess.Popen[bytes]:
    # A repo's own config can name an fsmonitor command, which git would run.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *args]
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
        )
    except FileNotFoundError:
        raise LibucksError("git is not on the daemon's PATH; install it, then run `libucks daemon stop`") from None


def run_git(folder: Path, *args: str) -> str | None:
    """What git printed, or None if it failed."""
    process = start_git(folder, *args)
    output = process.communicate()[0]
    return None if process.returncode else os.fsdecode(output).removesuffix("\n")


def complaint(stderr: bytes) -> str:
    """The line of git's error output that names the cause."""
    lines = stderr.decode(errors="replace").strip().splitlines() or ["no reason given"]
    return next((line for line in lines if line.startswith("fatal:")), lines[-1]).removeprefix("fatal: ")


def branch_of(root: Path) -> str:
    """The branch, a short commit id when detached, or "" outside git."""
    import pygit2  # Not at the top: workers use this module and must start fast.

    if not (root / ".git").exists():
        return ""
    try:
        target = pygit2.Repository(str(root), pygit2.enums.RepositoryOpenFlag.NO_SEARCH).references["HEAD"].target
    except (pygit2.GitError, KeyError, ValueError):  # libgit2 cannot open every repo that git can.
        return run_git(root, "branch", "--show-current") or run_git(root, "rev-parse", "--short", "HEAD") or ""
    return target.removeprefix("refs/heads/") if isinstance(target, str) else str(target)[:7]
