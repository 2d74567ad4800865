"""Where each coding agent keeps its MCP servers, and in what form."""

import os
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

from libucks_client.errors import LibucksError
from libucks_client.git import run_git
from libucks_client.installers.edits import Edit
from libucks_client.installers.formats import Format, Json, Markdown, Toml
from libucks_client.paths import Home

_ADVICE = """\
## Finding code

Ask the `libucks_query` tool before you grep or read whole files: in plain words, by symbol, "who calls X", or
with an error message. Keep what the code does not say with `libucks_remember`. Check a note marked `stale` before
you rely on it."""


class Agent(NamedTuple):
    name: str
    program: str
    user_file: Path
    project_file: str
    format: Format
    extra: dict[str, Any] = {}

    def is_installed(self, root: Path | None) -> bool:
        folder = self.user_file if self.user_file.parent == Path.home() else self.user_file.parent
        return bool(shutil.which(self.program) or folder.exists() or (root and (root / self.project_file).exists()))

    def edit(self, home: Home, root: Path | None) -> Edit:
        script = Path(sys.executable).with_name("libucks")
        command, *args = [str(script)] if script.exists() else [sys.executable, "-m", "libucks_client"]
        entry = {"command": command, "args": [*args, "serve"], **self.extra}
        if os.environ.get("LIBUCKS_HOME"):  # An agent does not pass its environment on.
            entry["env"] = entry.get("env", {}) | {"LIBUCKS_HOME": str(home.folder)}
        return Edit(home, _inside(root, self.project_file) if root else self.user_file, self.format, entry)


def agents() -> dict[str, Agent]:
    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default)

    config, usual, stdio = folder("XDG_CONFIG_HOME", ".config"), Json("mcpServers"), {"type": "stdio"}
    programs = Path.home() / "Library/Application Support" if sys.platform == "darwin" else config
    # Cursor starts its servers outside the project.
    told = stdio | {"env": {"LIBUCKS_REPO_PATH": "${workspaceFolder}"}}
    known = (
        Agent("claude", "claude", folder("CLAUDE_CONFIG_DIR", "") / ".claude.json", ".mcp.json", usual, stdio),
        Agent("cursor", "cursor", Path.home() / ".cursor/mcp.json", ".cursor/mcp.json", usual, told),
        Agent(
            "codex", "codex", folder("CODEX_HOME", ".codex") / "config.toml", ".codex/config.toml", Toml("mcp_servers")
        ),
        Agent("vscode", "code", programs / "Code/User/mcp.json", ".vscode/mcp.json", Json("servers"), stdio),
        Agent("gemini", "gemini", Path.home() / ".gemini/settings.json", ".gemini/settings.json", usual),
        Agent("zed", "zed", config / "zed/settings.json", ".zed/settings.json", Json("context_servers")),
    )
    return {agent.name: agent for agent in known}


def agent_named(name: str) -> Agent:
    key = "".join(filter(str.isalpha, name.lower()))
    key = {"claudecode": "claude", "code": "vscode", "geminicli": "gemini"}.get(key, key)
    if key not in (known := agents()):
        raise LibucksError(f"there is no agent {name!r}; choose from {', '.join(known)}")
    return known[key]


def advice(home: Home, root: Path) -> list[Edit]:
    """The marked block, for each instruction file that the project has, or else for a new AGENTS.md."""
    names = {os.path.realpath(root / name): name for name in ("CLAUDE.md", "AGENTS.md") if (root / name).exists()}
    return [Edit(home, _inside(root, name), Markdown(), _ADVICE) for name in names.values() or ["AGENTS.md"]]


def _inside(root: Path, name: str) -> Path:
    """A link that the user made is followed. One that came with the repo may not lead out of it."""
    if not Path(os.path.realpath(root / name)).is_relative_to(os.path.realpath(root)):
        entries = run_git(root, "ls-files", "--stage", name.split("/")[0]) or ""
        if any(entry.startswith("120000 ") for entry in entries.split("\n")):
            raise LibucksError(f"{root / name} was left alone: the repo ships it as a link that leads outside")
    return root / name
