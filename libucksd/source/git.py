"""Runs git on a repo that is not trusted."""

import os
import re
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from libucks_client.errors import LibucksError

# git's messages are read, so they must be in English.
_ALWAYS = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# A partial clone fetches whatever object it lacks. Older versions of git know only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


def start_git(
    folder: Path, *args: str, variables: Mapping[str, str] = {}, online: bool = False
) -> subprocess.Popen[bytes]:
    # A repo's own config can name an fsmonitor command, which git would run.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *args]
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**os.environ, **_ALWAYS, **variables, **({} if online else _OFFLINE)},
        )
    except FileNotFoundError:
        raise LibucksError("git is not on the daemon's PATH; install it, then run `libucks daemon stop`") from None
    except OSError as error:
        raise LibucksError(f"git cannot be started: {error.strerror}; try again") from None


def run_git(folder: Path, *args: str) -> str | None:
    """What git printed, or None if it failed."""
    process = start_git(folder, *args)
    output = process.communicate()[0]
    return None if process.returncode else os.fsdecode(output).removesuffix("\n")


@cache
def git_version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", run_git(Path("/"), "version") or "")[:2]))


def branch_of(root: Path) -> str:
    """The branch, a short commit id when detached, or "" outside git."""
    import pygit2  # Not at the top: workers use this module and must start fast.

    if not (root / ".git").exists():
        return ""
    try:
        target = pygit2.Repository(str(root), pygit2.enums.RepositoryOpenFlag.NO_SEARCH).references["HEAD"].target
    except (pygit2.GitError, KeyError, ValueError, OSError):  # libgit2 cannot open every repo that git can.
        return run_git(root, "branch", "--show-current") or run_git(root, "rev-parse", "--short", "HEAD") or ""
    return target.removeprefix("refs/heads/") if isinstance(target, str) else str(target)[:7]
