"""Adds a marked block to a repo's git hooks."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.git import git_output, run_git
from libucks_client.installers.templates import template
from libucks_client.paths import Home

HOOKS = ("post-commit", "post-checkout", "post-merge", "post-rewrite")
# git-lfs refuses to install over a hook that is not exactly its own. One that it does not use covers the same events.
_HOOKS_OF_LFS, _BESIDE_LFS = HOOKS[:3], "post-index-change"
_ALL_HOOKS = (*HOOKS, _BESIDE_LFS)
_BLOCK = re.compile(rb"^# >>> libucks.*?^# <<< libucks\n", re.MULTILINE | re.DOTALL)
_SHELL = re.compile(rb"#!.*[/ ](?:ba|da|k|z|a)?sh\b[^\r\n]*\n")
_CREATED = b"#!/bin/sh\n# Created by libucks.\n"


class Hooks:
    def __init__(self, root: Path, home: Home) -> None:
        if not (root / ".git").exists():
            raise LibucksError(f"{root} is not a git repo, so it has no hooks; try `libucks init --watch`")
        self._root, self._home = root, home
        # git knows of core.hooksPath, and that worktrees share one folder.
        self._folder = root / git_output(root, "rev-parse", "--git-path", "hooks")
        self._git_dir = Path(os.path.realpath(root / git_output(root, "rev-parse", "--git-common-dir")))

    def install(self, *, shared: bool = False) -> Iterator[tuple[str, str]]:
        """Each hook, and what became of it. Hooks that others use too are changed only if `shared`."""
        wanted = self._wanted()
        for name in _ALL_HOOKS:
            hook = self._folder / name
            try:
                if name in wanted or (not shared and self._serves_others(hook)):
                    yield name, self._install(hook, shared)
                    continue
                _remove(hook)
                if name in _HOOKS_OF_LFS:
                    yield name, "left free for git-lfs"
            except OSError as error:
                yield name, f"left alone: {error.strerror}"

    def remove(self, *, shared: bool = False) -> Iterator[tuple[str, str]]:
        run_git(self._root, "config", "--local", "--remove-section", "libucks")
        for name in _ALL_HOOKS:
            hook = self._folder / name
            try:
                if not shared and self._serves_others(hook) and self._is_outside(hook):
                    yield name, "now idle in this repo; others use it, and `--remove --shared` takes it out"
                elif (outcome := _remove(hook)) == "removed" or name in HOOKS:
                    yield name, outcome
            except OSError as error:
                yield name, f"left alone: {error.strerror}"

    def states(self) -> dict[str, str]:
        """Of each hook that has our block, whether that is as `install` would now write it."""
        wanted, states = self._wanted(), {}
        for name in _ALL_HOOKS:
            hook = self._folder / name
            if os.access(hook, os.R_OK) and (block := _BLOCK.search(hook.read_bytes())):
                is_current = block[0] == self._block(hook) and (name in wanted or self._serves_others(hook))
                if not self._is_private(hook):
                    python = run_git(self._root, "config", "--local", "libucks.python") or ""
                    if is_current and not python:
                        continue  # Someone else's doing, and idle in this repo.
                    is_current = is_current and python == sys.executable
                states[name] = "installed" if is_current else "outdated"
        return states

    def _wanted(self) -> tuple[str, ...]:
        hooks = (self._folder / name for name in _HOOKS_OF_LFS)
        in_use = any(os.path.isfile(hook) and b"git lfs " in hook.read_bytes() for hook in hooks)
        return ("post-rewrite", _BESIDE_LFS) if in_use or shutil.which("git-lfs") else HOOKS

    def _is_private(self, hook: Path) -> bool:
        return Path(os.path.realpath(hook)).is_relative_to(self._git_dir)

    def _is_outside(self, hook: Path) -> bool:
        return not Path(os.path.realpath(hook)).is_relative_to(os.path.realpath(self._root))

    def _block(self, hook: Path) -> bytes:
        """Outside the git directory it names nothing on this machine, and reads that from the repo's config."""
        if not self._is_private(hook):
            return os.fsencode(template("hooks/shared-hint.sh"))
        values = {"HOME": shlex.quote(str(self._home.folder)), "PYTHON": shlex.quote(sys.executable)}
        return os.fsencode(template("hooks/hint.sh", **values))

    def _other_users(self, hook: Path) -> str:
        """Who else would get a change to this hook, if anyone."""
        real = Path(os.path.realpath(hook))
        if self._is_outside(hook):
            return f"{real.parent} is outside the repo, so other repos may use it (a global core.hooksPath?)"
        tracked = run_git(self._root, "--literal-pathspecs", "ls-files", "--", str(real.parent))
        return f"git tracks {real.parent}" if tracked else ""

    def _serves_others(self, hook: Path) -> bool:
        """Whether it has our block in the form that other clones or repos may be using."""
        if self._is_private(hook) or not os.path.isfile(hook) or self._block(hook) not in hook.read_bytes():
            return False
        return bool(self._other_users(hook))

    def _install(self, hook: Path, shared: bool) -> str:
        block = self._block(hook)
        content = hook.read_bytes() if os.path.lexists(hook) else _CREATED
        others = "" if self._is_private(hook) else self._other_users(hook)
        if _BLOCK.search(content):
            wanted = _BLOCK.sub(lambda _: block, content)
        elif others and not shared:
            return f"left alone: {others}; `libucks install-hooks --shared` adds to it anyway"
        elif os.path.lexists(hook) and not os.access(hook, os.X_OK):
            return "left alone: it is not executable, so git does not run it"
        elif shebang := _SHELL.match(content):
            # At the top, since the hook may end in `exit` or `exec`.
            at = len(content) if content == _CREATED else shebang.end()
            wanted = content[:at] + block + content[at:]
        else:
            return "left alone: it is not a shell script (answers stay current without it)"
        if not self._is_private(hook):
            git_output(self._root, "config", "--local", "libucks.python", sys.executable)
            git_output(self._root, "config", "--local", "libucks.home", str(self._home.folder))
        if wanted == content:
            return "already installed"
        replace_content(hook, wanted, 0o777)
        return f"installed, although {others}" if others else "installed"


def _remove(hook: Path) -> str:
    if not hook.exists() or not _BLOCK.search(content := hook.read_bytes()):
        return "not installed"
    rest = _BLOCK.sub(b"", content)
    if rest == _CREATED:
        hook.unlink()
    else:
        replace_content(hook, rest)
    return "removed"
