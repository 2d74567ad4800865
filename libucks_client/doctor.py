"""Checks an installation, and gives the remedy for each fault."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from libucks_client import __version__
from libucks_client.client import Client
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.installers import agents, service
from libucks_client.installers.hooks import Hooks
from libucks_client.lifecycle import is_listening
from libucks_client.paths import Home, preset_repo, worktree_around
from libucks_client.protocol import Check
from libucks_client.report import git_fault


def checks(client: Client, repo: str | None) -> list[Check]:
    named = repo or preset_repo()
    folder = Path(named or ".").expanduser().absolute()
    if not folder.is_dir():
        raise LibucksError(f"the repo {folder} is not a folder; check the path")
    root = worktree_around(folder) or (folder if named else None)
    git = shutil.which("git")
    found = [
        Check("git", "ok", git) if git else Check("git", "fault", "it is not on the PATH", "install git"),
        *_daemon(client, repo),
        *(_hooks(root, client.home) if root and git and (root / ".git").exists() else ()),
        _service(client.home),
        *_agents(root, client.home),
    ]
    return [Check(c.name, c.state, as_unicode(c.detail), as_unicode(c.remedy)) for c in found]


def _daemon(client: Client, repo: str | None) -> Iterator[Check]:
    """It is started if need be, since one that cannot start is the commonest fault."""
    home, before = client.home, client.daemon_status()
    if before.state == "not responding" and is_listening(home):
        yield Check("daemon", "fault", f"pid {before.pid} is not responding", "run `libucks daemon stop`")
        return
    mode = home.folder.stat().st_mode & 0o777 if home.folder.is_dir() else 0o700
    try:
        status = client.start()
        yield Check("daemon", "ok", f"pid {status.pid}, {status.memory_mb} MB, {len(status.repos)} repos loaded")
        if status.version == __version__:
            yield Check("versions", "ok", f"libucks {__version__} on Python {sys.version.split()[0]}")
        else:
            detail = f"the daemon is {status.version} and this command is {__version__}"
            yield Check("versions", "fault", detail, "keep one installation, then run `libucks daemon stop`")
        if mode & 0o077 and before.pid:
            yield Check("socket", "fault", f"others may open {home.folder}", f"run `chmod 700 {home.folder}`")
        else:
            yield Check("socket", "ok", str(home.socket))
        yield from client.examine(repo)
    except LibucksError as error:
        yield Check("daemon", "fault", str(error), "`libucks logs` has its last words")


def _hooks(root: Path, home: Home) -> Iterator[Check]:
    try:
        states = Hooks(root, home).states()
    except LibucksError as error:
        yield git_fault("hooks", error)
        return
    if outdated := [name for name, state in states.items() if state == "outdated"]:
        cause = "set for another installation, or in the way of git-lfs"
        yield Check("hooks", "fault", f"{', '.join(outdated)}: {cause}", "run `libucks install-hooks`")
    elif installed := [name for name, state in states.items() if state == "installed"]:
        yield Check("hooks", "ok", ", ".join(installed))
    else:
        yield Check("hooks", "off", "optional: `libucks install-hooks` starts indexing early")


def _service(home: Home) -> Check:
    native = service.native(home)
    if not service.is_installed(native):
        return Check("service", "off", "optional: the daemon starts on demand")
    if (state := service.state(native)) != service.ACTIVE:
        return Check("service", "fault", state, "run `libucks service install`, or `libucks service uninstall`")
    return Check("service", "ok", state)


def _agents(root: Path | None, home: Home) -> Iterator[Check]:
    wired = False
    for agent in agents.agents().values():
        for scope in dict.fromkeys((None, root)):
            again = f"`libucks setup --agent {agent.name}{f' --repo {scope}' if scope else ''}`"
            try:
                edit = agent.edit(home, scope)
                entry = edit.present()
            except LibucksError as error:
                yield Check(
                    agent.name,
                    "fault",
                    str(error).rpartition(", so it")[0] or str(error),
                    f"repair it, then run {again}",
                )
                continue
            if entry is not None:
                wired, command = True, entry.get("command") if isinstance(entry, dict) else None
                if isinstance(command, str) and shutil.which(command):
                    yield Check(agent.name, "ok", str(edit.path))
                else:
                    yield Check(
                        agent.name, "fault", f"{edit.path} names {command}, which cannot be run", f"run {again}"
                    )
    if not wired:
        yield Check("agents", "off", "none has libucks yet: run `libucks setup`")
