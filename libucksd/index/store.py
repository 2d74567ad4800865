"""The SQLite cache behind every repo. Losing it costs only time, so its failures never reach a query."""

import json
import os
import shutil
import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from libucksd.base.priority import give_way
from libucksd.index.database import Database
from libucksd.source.chunk import Parsed
from libucksd.source.describing import description_key

# Raise this whenever the tables or what the parser stores change: `upgrade` replaces an index of another version.
VERSION = 11
_SPARE_SECONDS = 14 * 24 * 3600
_TABLES = """
CREATE TABLE parsed (key TEXT PRIMARY KEY, used REAL, checksum INTEGER, chunk_keys BLOB, record BLOB);
CREATE TABLE tables (key TEXT PRIMARY KEY, checksum INTEGER, record BLOB);
CREATE TABLE repos (id INTEGER PRIMARY KEY, root BLOB UNIQUE, updated REAL, excluded TEXT);
CREATE TABLE files (
    repo INTEGER, path BLOB, stamp INTEGER, key TEXT, buckets BLOB, PRIMARY KEY (repo, path)
) WITHOUT ROWID;
CREATE TABLE vectors (model TEXT, key INTEGER, vector BLOB, UNIQUE (model, key));
"""
_IN = "IN (SELECT value FROM json_each(?))"
_IN_USE = "key IN (SELECT key FROM files)"
_FILES_AT_ONCE, _ROWS_AT_ONCE, _PAGES_AT_ONCE = 40, 1000, 250  # Each takes a few milliseconds.
_ADD_RECORD = "INSERT OR REPLACE INTO parsed VALUES (?, ?, ?, ?, ?)"
_decode = msgspec.msgpack.Decoder(Parsed).decode


class StoredFile(NamedTuple):
    stamp: int
    key: str
    buckets: bytes


class StoredRepo(NamedTuple):
    root: Path
    updated: float
    files: int
    bytes: int
    own_bytes: int


class Store(Database):
    """`derived` are folders of other data that is made from the text, and must go when it does."""

    def __init__(self, path: Path, derived: Sequence[Path] = ()) -> None:
        super().__init__(path, "the index", _TABLES, VERSION)
        self.added_bytes = 0  # Since the last collection.
        self._derived = derived
        self._collecting = threading.Lock()
        self._just_saved: set[str] = set()  # The content that files have come to use during a collection.
        self._in_memory: weakref.WeakValueDictionary[str, Parsed] = weakref.WeakValueDictionary()

    def records(self, keys: Collection[str]) -> dict[str, Parsed]:
        """Those that are stored. Repos that are loaded together share one copy."""
        found = {}
        for key, checksum, record in self.read(
            f"SELECT key, checksum, record FROM parsed WHERE key {_IN}", json.dumps(list(keys))
        ):
            if _is_sound(record, checksum):
                found[key] = self._in_memory.get(key) or self._in_memory.setdefault(key, _decode(record))
        return found

    def add_records(self, records: Mapping[str, bytes]) -> dict[str, Parsed]:
        """Decode them all, and store all but the stand-ins for a parse that failed."""
        decoded = {key: self._in_memory.get(key) or _decode(record) for key, record in records.items()}
        sound = {key: parsed for key, parsed in decoded.items() if not parsed.fallback}
        self._in_memory.update(sound)
        self.added_bytes += sum(map(len, records.values()))
        rows = [_record_row(key, parsed, records[key]) for key, parsed in sound.items()]
        with self.write() as db:
            db.executemany(_ADD_RECORD, rows)
        return decoded

    def tables(self, keys: Collection[str]) -> dict[str, bytes]:
        rows = self.read(f"SELECT key, checksum, record FROM tables WHERE key {_IN}", json.dumps(list(keys)))
        return {key: record for key, checksum, record in rows if _is_sound(record, checksum)}

    def tabulated(self, keys: Collection[str]) -> set[str]:
        return {key for (key,) in self.read(f"SELECT key FROM tables WHERE key {_IN}", json.dumps(list(keys)))}

    def add_tables(self, tables: Mapping[str, bytes]) -> None:
        """Only while their text is stored, so that none outlasts a purge."""
        self.added_bytes += sum(map(len, tables.values()))
        with self.write() as db:
            db.executemany(
                "INSERT OR REPLACE INTO tables SELECT key, ?, ? FROM parsed WHERE key = ?",
                [(zlib.crc32(record), record, key) for key, record in tables.items()],
            )

    def repo(self, root: Path) -> tuple[dict[str, StoredFile], float | None]:
        """A repo's files, and when they last changed."""
        for number, updated in self.read("SELECT id, updated FROM repos WHERE root = ?", os.fsencode(root)):
            return self._files(number), updated
        return {}, None

    def relative(self, keys: Collection[str]) -> dict[str, StoredFile]:
        """The files of the repo that has most of this content, such as another worktree, if any has half."""
        query = f"SELECT repo, count(*) AS n FROM files WHERE key {_IN} GROUP BY repo ORDER BY n DESC LIMIT 1"
        for number, shared in self.read(query, json.dumps(list(keys))):
            if 2 * shared >= len(keys):
                return self._files(number)
        return {}

    def _files(self, repo: int) -> dict[str, StoredFile]:
        rows = self.read("SELECT path, stamp, key, buckets FROM files WHERE repo = ?", repo)
        return {os.fsdecode(path): StoredFile(*row) for path, *row in rows}

    def save(self, root: Path, rows: Mapping[str, StoredFile], removed: Iterable[str], updated: float | None) -> None:
        """One change to a repo, in one transaction."""
        generation, name = self.generation, os.fsencode(root)
        with self.write() as db:
            db.execute("INSERT OR IGNORE INTO repos (root) VALUES (?)", (name,))
            db.execute("UPDATE repos SET updated = ? WHERE root = ?", (updated, name))
            (repo,) = db.execute("SELECT id FROM repos WHERE root = ?", (name,)).fetchone()
            # A record that no file used yet may have been collected meanwhile, or its write may have failed.
            keys = {row.key for row in rows.values()}
            if self._collecting.locked():
                self._just_saved |= keys
            missing = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM parsed)"
            for (key,) in db.execute(missing, (json.dumps(list(keys)),)).fetchall():
                if parsed := self._in_memory.get(key):
                    db.execute(_ADD_RECORD, _record_row(key, parsed, msgspec.msgpack.encode(parsed)))
            db.executemany("DELETE FROM files WHERE repo = ? AND path = ?", [(repo, os.fsencode(p)) for p in removed])
            db.executemany(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
                sorted((repo, os.fsencode(path), *row) for path, row in rows.items()),
            )
        if self.generation == generation:
            self.unsaved = ""

    def vectors(self, model: str, keys: list[int]) -> dict[int, bytes]:
        return dict(
            self.read(f"SELECT key, vector FROM vectors WHERE model = ? AND key {_IN}", model, json.dumps(keys))
        )

    def may_have_vectors(self, model: str, root: Path) -> bool:
        """Whether the repo is stored, and any vector of this model is."""
        query = "SELECT 1 FROM repos WHERE root = ? AND EXISTS (SELECT 1 FROM vectors WHERE model = ?)"
        return bool(self.read(query, os.fsencode(root), model))

    def add_vectors(self, model: str, vectors: Mapping[int, bytes]) -> None:
        with self.write() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", [(model, *v) for v in vectors.items()])

    def probe(self) -> int:
        """Read the tables' ends, which sets a damaged index aside. Returns its size."""
        for table in ("parsed", "vectors", "repos"):
            self.read(f"SELECT * FROM {table} ORDER BY rowid DESC LIMIT 1")
        return sum(pages * size for pages, size in self.read("SELECT * FROM pragma_page_count, pragma_page_size"))

    def roots(self) -> list[Path]:
        return [Path(os.fsdecode(root)) for (root,) in self.read("SELECT root FROM repos")]

    def repos(self) -> list[StoredRepo]:
        rows = self.read("""
            WITH uses AS (SELECT repo, key, count(*) AS files FROM files GROUP BY repo, key),
            sizes AS (
                SELECT key, count(*) AS users, (SELECT length(record) FROM parsed WHERE key = uses.key) AS size
                FROM uses GROUP BY key
            )
            SELECT root, updated, total(files), total(size), total(size * (users = 1))
            FROM repos LEFT JOIN uses ON repo = id LEFT JOIN sizes USING (key) GROUP BY id ORDER BY root
        """)
        return [StoredRepo(Path(os.fsdecode(root)), updated, *map(int, sizes)) for root, updated, *sizes in rows]

    def forget(self, root: Path) -> None:
        """Remove a repo. Its content stays until it is collected."""
        with self.write() as db:
            db.execute("DELETE FROM files WHERE repo = (SELECT id FROM repos WHERE root = ?)", (os.fsencode(root),))
            db.execute("DELETE FROM repos WHERE root = ?", (os.fsencode(root),))

    def exclude(self, root: Path, patterns: Sequence[str]) -> None:
        """Note what a repo leaves out. What a new pattern hides may be in the index as a file's earlier version."""
        name = os.fsencode(root)
        for (stored,) in self.read("SELECT excluded FROM repos WHERE root = ?", name):
            if stored != json.dumps(patterns):
                if stored is not None:
                    self.purge()
                with self.write() as db:
                    db.execute("UPDATE repos SET excluded = ? WHERE root = ?", (json.dumps(patterns), name))

    def purge(self) -> None:
        """Leave no trace of any text that no file has now. A file's earlier versions are not known by its name."""
        self.collect(0)
        self.delete_copies()

    def delete_copies(self) -> None:
        """What holds the text outside the database."""
        self.damaged.unlink(missing_ok=True)
        for folder in self._derived:
            shutil.rmtree(folder, ignore_errors=True)

    def collect(self, spare_bytes: int) -> None:
        """Delete unused content, but keep the newest `spare_bytes` of it for a switch back to another branch.

        It works in short transactions, since queries need the store meanwhile.
        """
        with self._collecting:
            now, self.added_bytes = time.time(), 0
            self._just_saved.clear()
            self._collect_text(now, spare_bytes)
            self._collect_vectors()
            for (free_pages,) in self.read("PRAGMA freelist_count"):
                for _ in range(0, free_pages, _PAGES_AT_ONCE):
                    with self._step() as db:
                        db.executescript(f"PRAGMA incremental_vacuum({_PAGES_AT_ONCE});")
            with self._step() as db:
                db.executescript("PRAGMA wal_checkpoint(TRUNCATE);")

    def _collect_text(self, now: float, spare_bytes: int) -> None:
        with self._step() as db:
            db.execute(f"UPDATE parsed SET used = ?1 WHERE {_IN_USE} AND used < ?1 - 86400", (now,))  # To the day.
        spare = self.read(
            f"SELECT key, used, sum(length(record)) OVER (ORDER BY used DESC, key) FROM parsed WHERE NOT {_IN_USE}"
        )
        old = [key for key, used, total in spare if total > spare_bytes or used < now - _SPARE_SECONDS]
        for start in range(0, len(old), _FILES_AT_ONCE):
            with self._step() as db:
                keys = json.dumps([key for key in old[start : start + _FILES_AT_ONCE] if key not in self._just_saved])
                db.execute(f"DELETE FROM parsed WHERE key {_IN}", (keys,))
                db.execute(f"DELETE FROM tables WHERE key {_IN}", (keys,))

    def _collect_vectors(self) -> None:
        """Those that are added meanwhile are not among `held`."""
        generation = self.generation
        held = np.array(list(self._scan("vectors", "key")), np.int64).reshape(-1, 2)
        wanted = np.frombuffer(b"".join(keys for _, keys in self._scan("parsed", "chunk_keys")), np.int64)
        files = (row for (repo,) in self.read("SELECT id FROM repos") for row in self._files(repo).items())
        descriptions = np.array([description_key(path, row.key) for path, row in files], np.int64)
        unwanted = held[~np.isin(held[:, 1], np.r_[wanted, descriptions]), 0].tolist()
        if self.generation != generation:  # A read has failed, so not all that is wanted is known.
            return
        for start in range(0, len(unwanted), _ROWS_AT_ONCE):
            rows = json.dumps(unwanted[start : start + _ROWS_AT_ONCE])
            with self._step() as db:
                db.execute(f"DELETE FROM vectors WHERE rowid {_IN}", (rows,))

    def _scan(self, table: str, column: str) -> Iterator[tuple[int, Any]]:
        """Each row's id and that column."""
        query, last = f"SELECT rowid, {column} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT {_ROWS_AT_ONCE}", 0
        while rows := self.read(query, last):
            yield from rows
            last = rows[-1][0]
            give_way()

    def _step(self) -> AbstractContextManager[sqlite3.Connection]:
        """One transaction of many."""
        give_way()
        time.sleep(0.0005)  # Or this thread would take the lock back before one that waits for it has woken.
        return self.write()


def _is_sound(record: object, checksum: int) -> bool:
    return isinstance(record, bytes) and zlib.crc32(record) == checksum


def _record_row(key: str, parsed: Parsed, record: bytes) -> tuple[object, ...]:
    return key, time.time(), zlib.crc32(record), parsed.keys, record
