"""Tells when the `[latent]` extra is needed, and how to add it to this installation."""

import importlib.util
import json
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from libucks_client.errors import LibucksError


def require_extra(what: str, modules: Iterable[str]) -> None:
    if problem := extra_problem(what, modules):
        raise LibucksError(problem)


def extra_problem(what: str, modules: Iterable[str]) -> str:
    """Empty if the modules are there. It imports none of them."""
    if all(map(importlib.util.find_spec, modules)):
        return ""
    return f"{what} needs the [latent] extra; run `{shlex.join(_install_command())}`"


def _install_command() -> list[str]:
    from importlib.metadata import distribution  # Slow to import and seldom needed.

    installed, prefix = distribution("libucks"), Path(sys.prefix)
    # A tool's environment is made afresh, so its installer must be told again where libucks came from.
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    wanted = f"libucks[latent] @ {_url(origin)}" if origin else "libucks[latent]"
    if (prefix / "uv-receipt.toml").exists():
        return ["uv", "tool", "install", wanted]
    if (prefix / "pipx_metadata.json").exists():
        return ["pipx", "install", "--force", wanted]
    if (installed.read_text("INSTALLER") or "").strip() == "uv":
        return ["uv", "pip", "install", "--python", sys.executable, wanted]
    return [sys.executable, "-m", "pip", "install", "libucks[latent]"]


def _url(origin: dict[str, Any]) -> str:
    if git := origin.get("vcs_info"):
        revision = git.get("requested_revision")
        return f"git+{origin['url']}@{revision}" if revision else f"git+{origin['url']}"
    return str(origin["url"])
