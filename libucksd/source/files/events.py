"""The kernel's events for some folders. It queues one before the write returns, so a read has every finished edit."""

import contextlib
import os
import select
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple
from weakref import WeakSet

# Those on which every change goes through this kernel. A network's, or a virtual machine's share, has other writers.
_LOCAL = frozenset("ext2 ext3 ext4 xfs btrfs zfs f2fs bcachefs tmpfs overlay".split())
_OUR_SHARE = 4  # One in so many of the user's watches and queues. Editors and build tools need theirs.
_OWN_FOLDER = ".libucks"
_all: WeakSet["Events"] = WeakSet()


class UnwatchableError(Exception):
    pass


class Touched(NamedTuple):
    paths: set[str]
    appeared: set[str]  # Those of them that were made or moved there.


class Events:
    def __init__(self, root: Path) -> None:
        if sys.platform != "linux":
            raise UnwatchableError("only Linux gives events at once")
        if len(_all) >= _limit("max_user_instances"):
            raise UnwatchableError("too many repos are watched")
        from inotify_simple import INotify, flags

        self._root, self._queue = root, INotify()
        self._folders: dict[int, str] = {}
        self._appears = flags.CREATE | flags.MOVED_TO
        self._of_a_file = (
            self._appears | flags.DELETE | flags.MOVED_FROM | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
        )
        self._mask = self._of_a_file | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR | flags.DONT_FOLLOW
        self._overflow = flags.Q_OVERFLOW
        self._mounts = open("/proc/self/mounts", "rb")  # noqa: SIM115
        self._mount_changes = select.poll()
        self._mount_changes.register(self._mounts, select.POLLPRI)
        self._room = 0
        _all.add(self)

    def begin(self) -> Collection[int]:
        """Forget what has happened and what is watched. Returns the watches, for `drop`."""
        self.touched()
        _check_file_systems(self._root)
        former, self._folders = self._folders, {}
        self._room = _limit("max_user_watches") - sum(len(other._folders) for other in list(_all))
        return former.keys()

    def watch(self, folder: str) -> None:
        if len(self._folders) >= self._room:
            raise UnwatchableError("it has more folders than libucks's share of the watches")
        self._folders[self._queue.add_watch(os.path.join(self._root, folder), self._mask)] = folder

    def drop(self, watches: Collection[int]) -> None:
        """Those of them that have not been asked for again."""
        for watch in set(watches) - self._folders.keys():
            with contextlib.suppress(OSError):  # Its folder is gone.
                self._queue.rm_watch(watch)

    def touched(self) -> Touched | None:
        """The files since the last call, or None if anything else may have changed."""
        touched, is_known = Touched(set(), set()), not self._mount_changes.poll(0)
        for watch, mask, _, name in self._queue.read(timeout=0):
            if mask & self._overflow:
                is_known = False
            elif watch in self._folders and name != _OWN_FOLDER:
                is_known = is_known and bool(name) and not mask & ~self._of_a_file
                touched.paths.add(self._folders[watch] + name)
                if mask & self._appears:
                    touched.appeared.add(self._folders[watch] + name)
        return touched if is_known else None

    def close(self) -> None:
        _all.discard(self)
        self._queue.close()
        self._mounts.close()


def _limit(name: str) -> int:
    return int(Path("/proc/sys/fs/inotify", name).read_text()) // _OUR_SHARE


def _check_file_systems(root: Path) -> None:
    import psutil

    types = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    around = next((folder for folder in (root, *root.parents) if folder in types), root)
    for mount in (around, *(own for own in types if own.is_relative_to(root))):
        # A file that is mounted alone is written through a folder elsewhere.
        if types.get(mount) not in _LOCAL or not mount.is_dir():
            raise UnwatchableError(f"{mount} may change without an event")
