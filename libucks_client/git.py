"""Runs git on a repo that is not trusted."""

import codecs
import os
import re
import subprocess
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from libucks_client.errors import LibucksError

# What a git hook starts inherits these, and they would make git read that hook's repo for every other.
_REPO_VARIABLES = frozenset(
    b"GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_DIR GIT_GRAFT_FILE "
    b"GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_INTERNAL_SUPER_PREFIX GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY "
    b"GIT_PREFIX GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE "
    b"GIT_CEILING_DIRECTORIES GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_LITERAL_PATHSPECS GIT_NOGLOB_PATHSPECS".split()
)
# git's messages are read, so they must be in English.
_ALWAYS = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# A partial clone fetches whatever object it lacks. Older versions of git know only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}


class GitFailedError(LibucksError):
    pass


def start_git(
    folder: Path, *args: str, variables: Mapping[str, str] = {}, online: bool = False
) -> subprocess.Popen[bytes]:
    # A repo's own config can name an fsmonitor command, which git would run.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *args]
    inherited = {name: os.environb[name] for name in os.environb if name not in _REPO_VARIABLES}
    own = {**_ALWAYS, **variables, **({} if online else _OFFLINE)}
    try:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=inherited | {os.fsencode(name): os.fsencode(value) for name, value in own.items()},
        )
    except FileNotFoundError:
        raise LibucksError("git is not on the PATH; install it, then run `libucks daemon stop`") from None
    except OSError as error:
        raise LibucksError(f"git cannot be started: {error.strerror}; try again") from None


def git_complaint(stderr: bytes) -> str:
    """The line of git's error output that names the cause, and the command that git offers as the remedy."""
    lines = stderr.decode(errors="replace").strip().splitlines() or ["no reason given"]
    cause = next((line for line in lines if line.startswith("fatal:")), lines[-1]).removeprefix("fatal: ")
    remedy = next((line.strip() for line in lines if line.startswith("\tgit ")), "")
    return f"{cause}; run `{remedy}`" if remedy else cause


def run_git(folder: Path, *args: str) -> str | None:
    """What git printed, or None if it failed."""
    try:
        return git_output(folder, *args)
    except GitFailedError:
        return None


@cache
def git_version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", run_git(Path("/"), "version") or "")[:2]))


def git_output(folder: Path, *args: str) -> str:
    """What git printed. Its failure is an error."""
    process = start_git(folder, *args)
    output, errors = process.communicate()
    if process.returncode:
        raise GitFailedError(f"git cannot use {folder}: {git_complaint(errors)}")
    return os.fsdecode(output).removesuffix("\n")


def unquoted(path: str) -> str:
    """git writes a path with odd characters as a string of C. One that is not well formed stays as it is."""
    if not path.startswith('"'):
        return path
    try:
        escaped = os.fsencode(path[1:].removesuffix('"'))
        return os.fsdecode(codecs.decode(escaped, "unicode_escape").encode("latin-1"))
    except UnicodeError:
        return path
