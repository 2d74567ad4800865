"""A repo's id, which moves with it. It is written with the repo's first note."""

import contextlib
import os
import re
import secrets
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucksd.base.patterns import lazy_regex
from libucksd.source.files.reading import LASTING_ERRORS, SkippedError, open_own_folder, read_inside, write_inside

_IN_GIT, _OUTSIDE_GIT = "libucks-id", ".libucks/id"
_ID = lazy_regex(rb"[\w-]{1,80}")


def read_id(main: Path) -> str | None:
    """`main` is a repo's main worktree, or its git directory if it has none."""
    git = _git_directory(main)
    if git and (name := _read(git, _IN_GIT)):
        return name
    name = _read(main, _OUTSIDE_GIT)
    if name and git:  # The folder has become a repo, and `git clean` would delete the id where it is.
        _write(main, name)
    return name


def new_id(main: Path) -> str | None:
    """None if the repo cannot be written."""
    name = f"{re.sub('[^A-Za-z0-9_-]', '_', main.name)[:60]}-{secrets.token_hex(6)}"
    return name if _write(main, name) else None


def _git_directory(main: Path) -> Path | None:
    if os.path.isdir(main / ".git"):
        return main / ".git"
    return main if os.path.isfile(main / "HEAD") and os.path.isdir(main / "objects") else None


def _read(folder: Path, path: str) -> str | None:
    try:
        content = read_inside(folder, path, 1024)[0].strip()
    except (FileNotFoundError, SkippedError):
        return None
    except OSError as error:
        if error.errno in LASTING_ERRORS:
            return None
        raise LibucksError(f"cannot read {folder / path}: {error.strerror}") from None
    return content.decode() if _ID.fullmatch(content) else None


def _write(main: Path, name: str) -> bool:
    with contextlib.suppress(OSError):
        if git := _git_directory(main):
            if os.path.islink(git / _IN_GIT):
                return False
            replace_content(git / _IN_GIT, f"{name}\n".encode())
        else:
            with open_own_folder(main) as folder:
                write_inside(folder, "id", f"{name}\n")
        return True
    return False
