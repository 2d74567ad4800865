"""Keeps a commit graph for each repo in libucks's own folder, so that git skips the commits that leave a path alone.

git reads one from its object folder, so it is given ours as that, and the repo's as an alternate. A graph holds only
facts about commit ids, and git reads the commits that it lacks as usual. An old one is therefore slower, never wrong.
"""

import contextlib
import hashlib
import os
import shutil
import subprocess
import threading
import time
from pathlib import Path

from libucks_client.errors import LibucksError
from libucks_client.git import git_output, start_git
from libucks_client.paths import Home

LEAST_COMMITS, _MOST_COMMITS = 300, 200_000  # Fewer are walked quickly, and more take too much memory to write.
_MOST_GRAPHS = 64
_RENEW_S, _WRITE_S = 600, 120
_NICENESS = 10

_tried: dict[Path, tuple[str, float]] = {}  # By folder: for which HEAD, and when.
_writing = threading.Lock()


class CommitGraph:
    def __init__(self, top: Path, objects: Path) -> None:
        self._top, self._objects = top, os.path.realpath(objects)
        self._folder = Home().folder / "commit-graphs" / hashlib.sha256(os.fsencode(self._objects)).hexdigest()[:16]
        self._file = self._folder / "info" / "commit-graph"

    def variables(self) -> dict[str, str]:
        """For git's environment. There are none until the graph is written."""
        return self._variables() if os.path.isfile(self._file) else {}

    def renew_later(self, head: str) -> None:
        """No question waits for it. While another repo's is being written, this is left to a later question."""
        last = _tried.get(self._folder)
        is_due = not last or (head != last[0] and time.monotonic() > last[1] + _RENEW_S)
        if is_due and _writing.acquire(blocking=False):
            _tried[self._folder] = head, time.monotonic()
            threading.Thread(target=self._renew, daemon=True).start()

    def _renew(self) -> None:
        try:
            with contextlib.suppress(OSError, LibucksError, subprocess.TimeoutExpired):
                count = int(git_output(self._top, "rev-list", "--all", "--count", f"--max-count={_MOST_COMMITS}"))
                if LEAST_COMMITS <= count < _MOST_COMMITS:
                    self._make_room()
                    self._write()
        finally:
            _writing.release()

    def _make_room(self) -> None:
        graphs = self._folder.parent
        graphs.mkdir(exist_ok=True)
        self._file.parent.mkdir(parents=True, exist_ok=True)
        lock = self._file.with_suffix(".lock")
        if lock.exists() and lock.stat().st_mtime < time.time() - _WRITE_S:  # A git that was killed left it.
            lock.unlink()
        self._folder.touch()
        for folder in sorted(graphs.iterdir(), key=os.path.getmtime)[:-_MOST_GRAPHS]:
            shutil.rmtree(folder, ignore_errors=True)

    def _write(self) -> None:
        command = ("commit-graph", "write", "--reachable", "--changed-paths", "--no-progress")
        with start_git(self._top, *command, variables=self._variables()) as git:
            try:
                with contextlib.suppress(OSError):
                    os.setpriority(os.PRIO_PROCESS, git.pid, _NICENESS)
                git.communicate(timeout=_WRITE_S)
            finally:
                git.kill()

    def _variables(self) -> dict[str, str]:
        escaped = self._objects.replace("\\", "\\\\").replace('"', '\\"')  # Unquoted, a colon would end the path.
        return {"GIT_OBJECT_DIRECTORY": str(self._folder), "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{escaped}"'}
