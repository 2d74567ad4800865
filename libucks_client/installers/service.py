"""Has systemd or launchd start the daemon."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from xml.sax.saxutils import escape

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.installers.templates import template
from libucks_client.lifecycle import stop_daemon
from libucks_client.paths import Home

ACTIVE = "installed and active"
_LABEL = "dev.libucks.daemon"


class Service(NamedTuple):
    manager: str
    files: dict[Path, str]
    start: list[list[str]]
    stop: list[list[str]]
    probe: list[str]


def systemd(home: Home) -> Service:
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd/user"
    values = {
        "SOCKET": str(home.socket).replace("%", "%%"),
        "PYTHON": _unit_word(sys.executable),
        "ENVIRONMENT": f"{_unit_word(f'LIBUCKS_HOME={home.folder}')} {_unit_word(f'PATH={_search_path()}')}",
    }
    units = ("libucks.socket", "libucks.service")
    control = ["systemctl", "--user"]
    return Service(
        "systemd",
        {folder / name: template(f"systemd/{name}", **values) for name in units},
        [[*control, "daemon-reload"], [*control, "enable", units[0]], [*control, "restart", units[0]]],
        [[*control, "disable", "--now", units[0]], [*control, "stop", units[1]]],
        [*control, "is-active", units[0]],
    )


def launchd(home: Home) -> Service:
    path, domain = Path.home() / f"Library/LaunchAgents/{_LABEL}.plist", f"gui/{os.getuid()}"
    values = {"PYTHON": escape(sys.executable), "HOME": escape(str(home.folder)), "PATH": escape(_search_path())}
    return Service(
        "launchd",
        {path: template(f"launchd/{path.name}", **values)},
        [["launchctl", "bootstrap", domain, str(path)]],
        [["launchctl", "bootout", f"{domain}/{_LABEL}"]],
        ["launchctl", "print", f"{domain}/{_LABEL}"],
    )


def native(home: Home) -> Service:
    return launchd(home) if sys.platform == "darwin" else systemd(home)


def install(service: Service, home: Home) -> None:
    home.create()
    for path, text in service.files.items():
        replace_content(path, os.fsencode(text))
    for command in service.stop:
        _run(command)
    stop_daemon(home)
    for command in service.start:
        if failure := _run(command):
            raise LibucksError(
                f"wrote {', '.join(map(str, service.files))}, but `{' '.join(command)}` failed ({failure}); "
                "libucks still starts on demand, and `libucks service uninstall` removes the files"
            )


def uninstall(service: Service) -> None:
    for command in service.stop:
        _run(command)
    for path in service.files:
        path.unlink(missing_ok=True)


def is_installed(service: Service) -> bool:
    return all(path.exists() for path in service.files)


def state(service: Service) -> str:
    if not is_installed(service):
        return "not installed"
    failure = _run(service.probe)
    return f"installed, but not active ({failure})" if failure else ACTIVE


def _run(command: list[str]) -> str:
    """Why it failed, or ""."""
    try:
        result = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (result.stderr or result.stdout or "no reason given").strip().split("\n")[0] if result.returncode else ""


def _search_path() -> str:
    """A service lacks the shell's PATH, and must find the same git."""
    return os.environ.get("PATH", os.defpath)


def _unit_word(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'
