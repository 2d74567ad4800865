"""Adds a marked block to a repo's git hooks."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.installers.templates import template
from libucks_client.paths import Home

HOOKS = ("post-commit", "post-checkout", "post-merge", "post-rewrite")
_BLOCK = re.compile(rb"^# >>> libucks.*?^# <<< libucks\n", re.MULTILINE | re.DOTALL)
_SHELL = re.compile(rb"#!.*[/ ](?:ba|da|k|z|a)?sh\b[^\r\n]*\n")
_CREATED = b"#!/bin/sh\n# Created by libucks.\n"


def install_hooks(root: Path, home: Home, *, remove: bool) -> Iterator[tuple[str, str]]:
    """Each hook, and what became of it."""
    folder = _hooks_folder(root)
    for name in HOOKS:
        try:
            yield name, _remove(folder / name) if remove else _install(folder / name, _block(home))
        except OSError as error:
            yield name, f"left alone: {error.strerror}"


def states(root: Path, home: Home) -> dict[str, str]:
    """Of each hook that has our block, whether that still names this installation."""
    folder = _hooks_folder(root)
    blocks = {name: _BLOCK.search((folder / name).read_bytes()) for name in HOOKS if os.access(folder / name, os.R_OK)}
    return {name: "installed" if block[0] == _block(home) else "outdated" for name, block in blocks.items() if block}


def _block(home: Home) -> bytes:
    values = {"HOME": shlex.quote(str(home.folder)), "PYTHON": shlex.quote(sys.executable)}
    return os.fsencode(template("hooks/hint.sh", **values))


def _hooks_folder(root: Path) -> Path:
    """git knows of core.hooksPath, and that worktrees share one folder."""
    command = ["git", "-C", str(root), "rev-parse", "--git-path", "hooks"]
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    result = subprocess.run(command, capture_output=True, env=environment, check=False)
    if result.returncode or not (root / ".git").exists():
        raise LibucksError(f"{root} is not a git repo, so it has no hooks; try `libucks init --watch`")
    return root / os.fsdecode(result.stdout.removesuffix(b"\n"))


def _install(hook: Path, block: bytes) -> str:
    if not os.path.lexists(hook):
        replace_content(hook, _CREATED + block, 0o755)
        return "installed"
    content = hook.read_bytes()
    if _BLOCK.search(content):
        wanted = _BLOCK.sub(lambda _: block, content)
    elif not os.access(hook, os.X_OK):
        return "left alone: it is not executable, so git does not run it"
    elif shebang := _SHELL.match(content):
        # At the top, since the hook may end in `exit` or `exec`.
        wanted = shebang[0] + block + content[shebang.end() :]
    else:
        return "left alone: it is not a shell script (answers stay current without it)"
    if wanted == content:
        return "already installed"
    replace_content(hook, wanted)
    return "installed"


def _remove(hook: Path) -> str:
    if not hook.exists() or not _BLOCK.search(content := hook.read_bytes()):
        return "not installed"
    rest = _BLOCK.sub(b"", content)
    if rest == _CREATED:
        hook.unlink()
    else:
        replace_content(hook, rest)
    return "removed"
