"""Starts reconciling when a file is saved. Its events are only hints, so a missed one costs nothing but time."""

import contextlib
import os
import posixpath
import sys
from collections import deque
from pathlib import Path

import anyio
from loguru import logger

from libucksd.buckets.registry import Registry
from libucksd.repo.writer import Writer

_MAX_FRESH_FOLDERS = 100
_OWN_FOLDERS = frozenset({".git", ".libucks"})


async def watch(root: Path, writer: Writer) -> None:
    """Until cancelled."""
    fresh: deque[Path] = deque(maxlen=_MAX_FRESH_FOLDERS)  # New folders, which may have no files yet.
    while True:
        stop, folders = anyio.Event(), _folders(writer.registry)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_stop_when_folders_change, folders, writer, stop)
            try:
                fresh += await _listen(root, {*(root / folder for folder in folders), *fresh}, writer, stop)
            finally:
                stop.set()
            tasks.cancel_scope.cancel()


async def _stop_when_folders_change(folders: set[str], writer: Writer, stop: anyio.Event) -> None:
    await anyio.sleep(0.3)
    writer.hint()  # For whatever happened before this watch began.
    while _folders(writer.registry) == folders:
        await writer.published.next_event().wait()
    stop.set()


def _folders(registry: Registry) -> set[str]:
    """Only folders with files that count: a recursive watch would follow links and enter ignored trees."""
    folders = {""}
    for folder in set(map(posixpath.dirname, registry.assignments)):
        while folder not in folders:
            folders.add(folder)
            folder = posixpath.dirname(folder)
    return folders


async def _listen(root: Path, folders: set[Path], writer: Writer, stop: anyio.Event) -> list[Path]:
    """Until `stop`, or until there are new folders to watch, which it returns."""
    import watchfiles

    # Given a path for each of many folders, FSEvents closes descriptors that are not its own.
    whole = sys.platform == "darwin"
    try:
        changes = watchfiles.awatch(
            *([root] if whole else (f for f in folders if os.path.isdir(f) and str(f).isprintable())),
            recursive=whole,
            stop_event=stop,
            watch_filter=lambda _, path: _OWN_FOLDERS.isdisjoint(os.path.relpath(path, root).split("/")),
            debounce=400,
            step=150,
            ignore_permission_denied=True,
        )
        async with contextlib.aclosing(changes):
            async for batch in changes:
                writer.hint()
                added = [path for change, path in batch if change == watchfiles.Change.added]
                if new := [Path(path) for path in added if os.path.isdir(path) and not os.path.islink(path)]:
                    return new
    except Exception as error:  # Out of watches, or a name that is not UTF-8.
        logger.warning("the watcher stopped and will start again: {}", error)
        writer.hint()
        # A new name is worth another try at once. A lack of watches is not.
        await anyio.sleep(60 if isinstance(error, OSError) else 1)
    return []
