"""The one way that source gets in: compare the working tree with what is known, and read what differs."""

import os
import time
from collections import ChainMap, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

import msgspec

from libucks_client.protocol import Progress
from libucksd.base.priority import give_way
from libucksd.buckets.aspect_mapper import AspectMapper
from libucksd.buckets.assignment import assign_buckets
from libucksd.buckets.layout import Layout
from libucksd.buckets.registry import Assignments, Registry
from libucksd.config import Config
from libucksd.index.index import File, Index
from libucksd.index.store import Store, StoredFile
from libucksd.repo.sweeper import Sweeper
from libucksd.source.chunk import Parsed
from libucksd.source.files.reading import IN_DOUBT, SkippedError, UnreadError, blob_id, read_source
from libucksd.source.pool import PARSERS, ParserPool
from libucksd.source.retries import Retries
from libucksd.source.syntax.languages import language_of

_BATCH_BYTES = 300_000
_BATCH_FILES = 100
_BATCHES_AHEAD = 8  # For each parser. They last it through the imports that are done meanwhile.
_RETRY_SECONDS = 60


class _Entry(msgspec.Struct, frozen=True):
    """What was found at a path."""

    stamp: int
    key: str = ""
    parsed: Parsed = Parsed()


class Reconciler:
    """A repo's only writer. One thread at a time calls `step`. `meanwhile` is run while a first index is parsed."""

    def __init__(self, root: Path, store: Store, pool: ParserPool, meanwhile: Callable[[], None] | None = None) -> None:
        self.progress: Progress | None = None
        self._root = root
        self._store = store
        self._pool = pool
        self._meanwhile = meanwhile
        self._retries = Retries(pool)
        self._registry: Registry | None = None
        self._stored = Index()
        self._entries: dict[str, _Entry] = {}
        self._sweeper = Sweeper(root, pool)
        self._unsettled: dict[str, None] = {}  # Where an entry may differ from the disk, in the order found.
        self._config: Config | None = None
        self._generation = store.generation
        self._save_after = 0.0

    def step(self, config: Config, should_stop: Callable[[], bool]) -> Registry:
        """A registry with nothing outdated in it. Once `should_stop`, the files not yet read are left pending."""
        try:
            self._unsettled |= dict.fromkeys(self._sweeper.changes(config.index))
            if self._retries:
                self._take_retries()
            if self._registry is None or self._unsettled or config != self._config:
                self._registry = self._update(self._registry or self._load(), config, should_stop)
            if self._generation != self._store.generation:
                self._save_all(self._registry)
            return self._registry
        finally:
            self.progress = None

    def close(self) -> None:
        self._sweeper.close()
        self._registry, self._stored, self._entries = None, Index(), {}

    def take_stored(self) -> Index:
        """The index as the store had it, before the edits that were made while the repo was not loaded."""
        stored, self._stored = self._stored, Index()
        return stored

    def _load(self) -> Registry:
        self.progress = Progress("Loading the index")
        self._generation = self._store.generation
        rows, updated = self._store.repo(self._root)
        records = self._store.records({row.key for row in rows.values()})
        files, assignments, skipped = [], {}, {}
        self._entries = dict.fromkeys(rows, _Entry(IN_DOUBT))
        self._unsettled |= dict.fromkeys(rows)
        for path, row in rows.items():
            parsed = records.get(row.key)
            if parsed and len(row.buckets) == 4 * len(parsed.chunks):
                self._entries[path] = _Entry(row.stamp, row.key, parsed)
                if parsed.skipped:
                    skipped[path] = parsed.skipped
                else:
                    files.append(File(path, row.key, parsed))
                    assignments[path] = row.buckets
        self._stored = Index(files)
        return Registry(self._stored, assignments, skipped, 0, updated)

    def _take_retries(self) -> None:
        """Have the files read again whose content has now been parsed."""
        if records := self._retries.recovered({entry.key for entry in self._entries.values()}):
            self._store.add_records(records)
            for path, entry in self._entries.items():
                if entry.key in records:
                    self._entries[path] = _Entry(IN_DOUBT, entry.key, entry.parsed)
                    self._unsettled[path] = None

    def _update(self, before: Registry, config: Config, should_stop: Callable[[], bool]) -> Registry:
        stamps, known = self._sweeper.stamps, self._entries
        due = [path for path in self._unsettled if path in stamps and known.get(path, _GONE).stamp != stamps[path]]
        unlisted = [path for path in self._unsettled if path in known and path not in stamps]
        due.sort(key=lambda path: path not in known)  # Edits before new files, in case time runs out.
        read = dict(self._read(due, stamps, config.index.max_file_kb * 1024, should_stop))
        pending = len(due) - len(read)
        found = {path: entry for path, entry in read.items() if entry is not _GONE}
        gone = [*unlisted, *(path for path in due if path in known and path not in found)]
        changed = {path: entry for path, entry in found.items() if not _same(entry, known.get(path))}

        registry = before
        moved: dict[str, bytes] = {}
        if changed or gone or self._config is None or config.routing != self._config.routing:
            self.progress = Progress("Grouping into buckets")
            registry, moved = self._regroup(before, changed, gone, config)
        unread = tuple(path for path, entry in found.items() if entry.stamp == IN_DOUBT and not entry.key)
        if (registry.pending, registry.unread) != (pending, unread):
            registry = replace(registry, pending=pending, unread=unread)
        entries = ChainMap(found, known)
        rows = {path: self._row(entries[path], registry, path) for path in (*found, *moved) if entries[path].key}
        unstored = [path for path, entry in changed.items() if not entry.key]
        if rows or gone or unstored or before.updated is None:
            self._store.save(self._root, rows, [*gone, *unstored], registry.updated)
        if any(known[path].key and os.path.isfile(self._root / path) for path in unlisted):
            self._store.purge()  # The file is still there, so the user has had it left out.
        if self._config is None or config.index.exclude != self._config.index.exclude:
            self._store.exclude(self._root, config.index.exclude)
        known.update(found)  # Only now, so that a step which fails is taken again in full.
        for path in gone:
            del known[path]
        self._config = config
        self._unsettled = dict.fromkeys(path for path in due if read.get(path, _GONE).stamp != stamps[path])
        return registry

    def _regroup(
        self, before: Registry, changed: dict[str, _Entry], gone: list[str], config: Config
    ) -> tuple[Registry, dict[str, bytes]]:
        removed = [path for path in (*gone, *changed) if path in before.index.live]
        added = [File(path, entry.key, entry.parsed) for path, entry in changed.items() if not entry.parsed.skipped]
        index = before.index.changed(removed, added) if added or removed else before.index
        skipped = dict(before.skipped)
        for path in (*gone, *changed):
            skipped.pop(path, None)
        skipped |= {path: entry.parsed.skipped for path, entry in changed.items() if entry.parsed.skipped}
        layout = Layout(index, before.buckets_in(index, removed))
        if self._config is None or config.routing != self._config.routing:
            layout.touched.update(layout.larger_than(config.routing.mitosis_threshold))
        relative = self._store.relative({file.key for file in added}) if added and not before.assignments else {}
        assign_buckets(layout, before, added, removed, relative, config.routing)
        assignments, described = Assignments(index, layout.bucket_of), before.described.copy()
        for number in layout.touched:
            described.pop(number, None)
        updated = time.time() if added or removed or before.updated is None else before.updated
        return Registry(index, assignments, skipped, before.pending, updated, described), layout.moved()

    def _read(
        self, paths: list[str], stamps: dict[str, int], max_bytes: int, should_stop: Callable[[], bool]
    ) -> Iterator[tuple[str, _Entry]]:
        """Read in batches, and keep every parser busy with the content that was never seen before."""
        parsing: deque[tuple[dict[str, _Entry], dict[str, bytes], Future[list[bytes]]]] = deque()
        parsed: dict[str, Parsed] = {}
        queued: set[str] = set()
        remaining = deque(paths)
        while remaining or parsing:
            if remaining and len(parsing) <= _BATCHES_AHEAD * PARSERS:
                batch, contents = self._read_batch(remaining, stamps, max_bytes)
                parsed |= self._store.records(contents.keys() - queued) | self._retries.stand_ins(contents)
                new = {key: data for key, data in contents.items() if key not in parsed and key not in queued}
                queued.update(contents)
                files = [(data, key.partition(":")[2]) for key, data in new.items()]
                parsing.append((batch, new, self._pool.submit(files, alone=not remaining and not parsing)))
                self.progress = Progress("Indexing files", len(paths) - len(remaining), len(paths))
                if should_stop():
                    remaining.clear()
                continue
            batch, new, future = parsing.popleft()
            if new and parsing and not self._entries:
                self._prepare()
            if new:
                parsed |= self._store.add_records(dict(zip(new, future.result(), strict=True)))
            for key, data in new.items():
                if parsed[key].fallback:
                    self._retries.add(key, data, parsed[key])
            for path, entry in batch.items():
                yield path, _Entry(entry.stamp, entry.key, parsed[entry.key]) if entry.key else entry

    def _prepare(self) -> None:
        """In this thread, since imports in another would keep the GIL from it at each file that it reads."""
        AspectMapper.preload()
        meanwhile, self._meanwhile = self._meanwhile, None
        if meanwhile:
            meanwhile()

    def _read_batch(
        self, paths: deque[str], stamps: dict[str, int], max_bytes: int
    ) -> tuple[dict[str, _Entry], dict[str, bytes]]:
        batch: dict[str, _Entry] = {}
        contents: dict[str, bytes] = {}
        size = 0
        while paths and size < _BATCH_BYTES and len(batch) < _BATCH_FILES:
            give_way()
            path = paths.popleft()
            try:
                data, stamp = read_source(self._root, path, max_bytes)
            except FileNotFoundError:
                batch[path] = _GONE
            except SkippedError as reason:
                stamp = IN_DOUBT if isinstance(reason, UnreadError) else stamps[path]
                batch[path] = _Entry(stamp, parsed=Parsed(skipped=str(reason)))
            else:
                key = f"{blob_id(data)}:{language_of(path, data).name}"
                batch[path], contents[key] = _Entry(stamp, key), data
                size += len(data)
        return batch, contents

    def _save_all(self, registry: Registry) -> None:
        """The store lost something. Memory has all of it."""
        generation = self._store.generation
        entries = {path: entry for path, entry in self._entries.items() if entry.key}
        if time.monotonic() >= self._save_after:
            rows = {path: self._row(entry, registry, path) for path, entry in entries.items()}
            self._store.save(self._root, rows, (), registry.updated)
            self._store.exclude(self._root, self._config.index.exclude if self._config else ())
            self._generation = generation
            self._save_after = time.monotonic() + (_RETRY_SECONDS if self._store.generation != generation else 0)

    @staticmethod
    def _row(entry: _Entry, registry: Registry, path: str) -> StoredFile:
        return StoredFile(entry.stamp, entry.key, registry.assignments.get(path, b""))


_GONE = _Entry(IN_DOUBT)


def _same(entry: _Entry, other: _Entry | None) -> bool:
    if other is None or entry.key != other.key:
        return False
    return (entry.parsed.skipped, entry.parsed.fallback) == (other.parsed.skipped, other.parsed.fallback)
