"""Tells which files have changed: from the kernel's events where they can be trusted, or else by looking at all."""

import os
import posixpath
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from loguru import logger

from libucks_client.errors import LibucksError
from libucksd.base.priority import give_up_turn
from libucksd.config import Indexing
from libucksd.repo.new_files import those_that_count
from libucksd.source.files.events import Events, Touched, UnwatchableError
from libucksd.source.files.scan import MAX_FILES, NO_FILE, Scan, Selection, look_at
from libucksd.source.files.survey import Survey
from libucksd.source.pool import ParserPool

# So few are looked at in a millisecond. That also sees a write through a hard link that was just made elsewhere.
FEW_FILES = 400
_SWEEP_SECONDS = 300  # In a larger repo, such a write is seen within this time.
_RETRY_SECONDS = 300
_RULES = (".gitignore", ".git")


class Sweeper:
    def __init__(self, root: Path, pool: ParserPool) -> None:
        self.stamps: dict[str, int] = {}  # Of every file that counts.
        self._root, self._pool = root, pool
        self._scan: Scan | None = None  # What `stamps` came from, until one of them changes.
        self._basis: tuple[Selection, int] | None = None
        self._events: Events | None = None
        self._survey: Survey | None = None  # While there is one, every change has an event.
        self._linked: Collection[str] = ()
        self._folders: set[str] = set()
        self._sweep_at = self._watch_at = 0.0

    def changes(self, config: Indexing) -> Collection[str]:
        """Brings `stamps` up to date, and returns the paths at which they differ."""
        selection = self._pool.selection(self._root, config)
        basis = (selection, self._pool.generation)
        survey, self._survey = self._survey, None  # After a failure, the events that were read are lost.
        touched = self._touched(survey) if survey and basis == self._basis else None
        found = None if touched is None else self._look_at(touched, selection)
        if touched is None or _has_rules(touched.paths) or _has_rules(found or ()):
            survey = self._watch(selection) if self._basis else None  # The first answer does not wait for watches.
        elif found is not None:
            self._survey = survey
            return self._take(found)
        changed = self._sweep(config)
        self._basis, self._sweep_at = basis, time.monotonic() + _SWEEP_SECONDS
        self._survey = survey if survey and self._folders <= survey.folders else None
        return changed

    def close(self) -> None:
        if self._events:
            self._events.close()
        self._events = self._survey = None

    def _touched(self, survey: Survey) -> Touched | None:
        """None if the rules or the folders may be others now."""
        touched = self._events.touched() if self._events else None
        return touched if survey.holds() and time.monotonic() < self._sweep_at else None

    def _look_at(self, touched: Touched, selection: Selection) -> Mapping[str, int | None] | None:
        """The new stamps, or None if it takes a sweep. A file that was there at the last one has had its verdict."""
        unknown = [path for path in touched.appeared if path not in self.stamps and os.path.lexists(self._root / path)]
        if unknown:
            give_up_turn()
        new = those_that_count(selection, unknown) if unknown else ()
        if new is None or len(self.stamps) + len(new) > MAX_FILES:
            return None
        unwatched = self.stamps if len(self.stamps) <= FEW_FILES else self._linked
        paths = [*new, *(path for path in {*touched.paths, *unwatched} if path in self.stamps)]
        stamps, linked = look_at(selection, paths)
        if any(path not in self._linked for path in linked):
            return None
        return {path: stamps.get(path) for path in paths if stamps.get(path) != self.stamps.get(path)}

    def _take(self, found: Mapping[str, int | None]) -> Collection[str]:
        for path, stamp in found.items():
            self._scan = None
            if stamp is None:
                del self.stamps[path]
            else:
                self.stamps[path] = stamp
        return found.keys()

    def _sweep(self, config: Indexing) -> Collection[str]:
        scan = self._pool.scan(self._root, config)
        if scan == self._scan:
            return ()
        before, self.stamps, self._scan = self.stamps, scan.unpack(), scan
        self._linked = set(map(os.fsdecode, scan.linked))
        self._folders = _folders_of(self.stamps)
        return [
            *(path for path, stamp in self.stamps.items() if before.get(path) != stamp),
            *before.keys() - self.stamps,
        ]

    def _watch(self, selection: Selection) -> Survey | None:
        if time.monotonic() < self._watch_at:
            return None
        give_up_turn()
        try:
            self._events = self._events or Events(self._root)
            former = self._events.begin()
            separate = {path for path, stamp in self.stamps.items() if stamp == NO_FILE}
            survey = Survey(selection, self._folders, separate, self._events.watch)
            self._events.drop(former)
        except (FileNotFoundError, NotADirectoryError):  # A folder went away meanwhile.
            self.close()
            return None
        except (UnwatchableError, OSError, LibucksError) as error:
            logger.info("every query of {} will look at all of its files: {}", self._root, error)
            self.close()
            self._watch_at = time.monotonic() + _RETRY_SECONDS
            return None
        return survey


def _has_rules(paths: Collection[str]) -> bool:
    return any(posixpath.basename(path) in _RULES for path in paths)


def _folders_of(paths: Collection[str]) -> set[str]:
    """With those around them, each with a slash at its end."""
    folders = {""}
    for folder in {path[: path.rfind("/") + 1] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folders
