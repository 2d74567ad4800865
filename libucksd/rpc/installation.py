"""Tells whether the daemon's code has been reinstalled or pulled, even at the same version.

New workers would run the new code, so the daemon must then be replaced.
"""

import os
from collections.abc import Sequence
from pathlib import Path

_MOST_PEERS = 1000


class Installation:
    def __init__(self, package: Path = Path(__file__).parents[1]) -> None:
        self._files = [str(file) for file in package.rglob("*.py")]
        self._folders = sorted(set(map(os.path.dirname, self._files)))
        self._folder_stamps, self._file_stamps = _stamps(self._folders), _stamps(self._files)
        self._peers: set[bytes] = set()

    def is_replaced(self, peer: bytes) -> bool:
        """Installers and git make new files, which shows in the folders. A new client has every file checked."""
        folder_stamps = _stamps(self._folders)
        if folder_stamps != self._folder_stamps or len(self._peers) >= _MOST_PEERS:
            self._folder_stamps, self._peers = folder_stamps, set()
        if peer not in self._peers:
            if _stamps(self._files) != self._file_stamps:
                self._peers.clear()
                return True
            self._peers.add(peer)
        return False


def _stamps(paths: Sequence[str]) -> list[tuple[int, int]] | None:
    try:
        return [(status.st_ino, status.st_mtime_ns) for status in map(os.stat, paths)]
    except OSError:
        return None
