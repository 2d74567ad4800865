"""Where the daemon keeps its things, and which worktree a folder is in."""

import os
import stat
import zlib
from pathlib import Path

from libucks_client.errors import LibucksError

_MAX_SOCKET_BYTES = 100


class Home:
    """`~/.libucks`, or `$LIBUCKS_HOME`."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self.folder = Path(folder or os.environ.get("LIBUCKS_HOME") or "~/.libucks").expanduser().absolute()
        self.lock = self.folder / "daemon.lock"
        self.start_lock = self.folder / "start.lock"
        self.config = self.folder / "config.toml"
        self.known_repos = self.folder / "repos.json"
        self.store = self.folder / "index.sqlite"
        self.summaries = self.folder / "summaries.sqlite"
        self.caches = self.folder / "caches"
        self.environment = self.folder / "environment.json"
        self.notes = self.folder / "notes"
        self.logs = self.folder / "logs"
        self.receipts = self.folder / "setup.json"
        self.current_log = self.logs / "current"  # A link to wherever the config puts the log.
        self.startup_log = self.logs / "startup.log"

    @property
    def socket(self) -> Path:
        path = Path(os.path.realpath(self.folder)) / "daemon.sock"
        if len(os.fsencode(path)) <= _MAX_SOCKET_BYTES:
            return path
        # Not $TMPDIR: an MCP host does not pass it on, and every client must arrive at the same name.
        shared = Path(f"/tmp/libucks-{os.getuid()}")
        shared.mkdir(mode=0o700, exist_ok=True)
        status = shared.lstat()
        if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise LibucksError(f"{shared} is not private to you; remove it, or set LIBUCKS_HOME to a shorter path")
        return shared / f"{zlib.crc32(os.fsencode(path)):08x}.sock"

    def create(self) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.folder.chmod(0o700)
            self.logs.mkdir(exist_ok=True)
        except OSError as error:
            raise LibucksError(
                f"the daemon cannot start: {self.folder} is not usable ({error.strerror}); "
                "set LIBUCKS_HOME to a folder that you can write"
            ) from None


def preset_repo() -> str:
    preset = os.environ.get("LIBUCKS_REPO_PATH", "")
    return "" if preset.startswith("${") else preset  # An editor with no folder open leaves its variable as it is.


def worktree_around(folder: Path) -> Path | None:
    """The nearest git worktree, unless that is one of dotfiles that spans the whole home folder."""
    root = next((parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git")), None)
    return None if root is None or is_too_wide(root) else root


def is_too_wide(folder: Path) -> bool:
    return Path(os.path.realpath(Path.home())).is_relative_to(folder)
