"""The SQLite cache behind every repo. Losing it costs only time, so its failures never reach a query."""

import contextlib
import json
import os
import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from loguru import logger

from libucksd.source.chunk import Parsed
from libucksd.source.condenser import heading_key

# Raise this whenever the schema or what the parser stores changes: an index of another version is rebuilt.
VERSION = 4
_MAX_WRITTEN = 50_000
_SPARE_SECONDS = 14 * 24 * 3600
_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE parsed (key TEXT PRIMARY KEY, used REAL, checksum INTEGER, chunk_keys BLOB, record BLOB);
CREATE TABLE repos (id INTEGER PRIMARY KEY, root BLOB UNIQUE, updated REAL);
CREATE TABLE files (
    repo INTEGER, path BLOB, stamp INTEGER, key TEXT, buckets BLOB, PRIMARY KEY (repo, path)
) WITHOUT ROWID;
CREATE TABLE vectors (model TEXT, key INTEGER, vector BLOB, UNIQUE (model, key));
CREATE TABLE written (key BLOB PRIMARY KEY, text TEXT);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_IN = "IN (SELECT value FROM json_each(?))"
_decode = msgspec.msgpack.Decoder(Parsed).decode
# After these the file is sound, and the disk is what needs attention.
_ENVIRONMENT_ERRORS = {
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_NOMEM,
}


class Row(NamedTuple):
    stamp: int
    key: str
    buckets: bytes


class StoredRepo(NamedTuple):
    root: Path
    updated: float
    files: int
    bytes: int
    own_bytes: int


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._in_memory: weakref.WeakValueDictionary[str, Parsed] = weakref.WeakValueDictionary()
        self.generation = 0  # Rises when something written may have been lost.
        self._damage = self.unsaved = ""
        self.added_bytes = 0  # Since the last collection.

    @property
    def problem(self) -> str:
        return self.unsaved or self._damage

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    def records(self, keys: Collection[str]) -> dict[str, Parsed]:
        """Those that are stored. Repos that are loaded together share one copy."""
        found = {}
        for key, checksum, record in self._read(
            f"SELECT key, checksum, record FROM parsed WHERE key {_IN}", json.dumps(list(keys))
        ):
            if isinstance(record, bytes) and zlib.crc32(record) == checksum:
                found[key] = self._in_memory.get(key) or self._in_memory.setdefault(key, _decode(record))
        return found

    def add_records(self, records: Mapping[str, bytes]) -> dict[str, Parsed]:
        decoded = {key: _decode(record) for key, record in records.items()}
        self._in_memory.update(decoded)
        self.added_bytes += sum(map(len, records.values()))
        rows = [(key, time.time(), zlib.crc32(record), decoded[key].keys, record) for key, record in records.items()]
        with self._write() as db:
            db.executemany("INSERT OR REPLACE INTO parsed VALUES (?, ?, ?, ?, ?)", rows)
        return decoded

    def repo(self, root: Path) -> tuple[dict[str, Row], float | None]:
        """A repo's files, and when they last changed."""
        for number, updated in self._read("SELECT id, updated FROM repos WHERE root = ?", os.fsencode(root)):
            return self._files(number), updated
        return {}, None

    def relative(self, keys: Collection[str]) -> dict[str, Row]:
        """The files of the repo that has most of this content, such as another worktree, if any has half."""
        query = f"SELECT repo, count(*) AS n FROM files WHERE key {_IN} GROUP BY repo ORDER BY n DESC LIMIT 1"
        for number, shared in self._read(query, json.dumps(list(keys))):
            if 2 * shared >= len(keys):
                return self._files(number)
        return {}

    def _files(self, repo: int) -> dict[str, Row]:
        rows = self._read("SELECT path, stamp, key, buckets FROM files WHERE repo = ?", repo)
        return {os.fsdecode(path): Row(*row) for path, *row in rows}

    def save(self, root: Path, rows: Mapping[str, Row], removed: Iterable[str], updated: float | None) -> None:
        """One change to a repo, in one transaction."""
        generation = self.generation
        with self._write() as db:
            (repo,) = db.execute(
                "INSERT INTO repos (root, updated) VALUES (?1, ?2) ON CONFLICT (root) DO UPDATE SET updated = ?2 "
                "RETURNING id",
                (os.fsencode(root), updated),
            ).fetchone()
            db.executemany("DELETE FROM files WHERE repo = ? AND path = ?", [(repo, os.fsencode(p)) for p in removed])
            db.executemany(
                "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
                sorted((repo, os.fsencode(path), *row) for path, row in rows.items()),
            )
        if self.generation == generation:
            self.unsaved = ""

    def vectors(self, model: str, keys: list[int]) -> dict[int, bytes]:
        return dict(
            self._read(f"SELECT key, vector FROM vectors WHERE model = ? AND key {_IN}", model, json.dumps(keys))
        )

    def add_vectors(self, model: str, vectors: Mapping[int, bytes]) -> None:
        with self._write() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", [(model, *v) for v in vectors.items()])

    def written(self, key: bytes) -> str | None:
        """What a model wrote for the prompt with this hash."""
        return next((text for (text,) in self._read("SELECT text FROM written WHERE key = ?", key)), None)

    def add_written(self, key: bytes, text: str) -> None:
        with self._write() as db:
            db.execute("INSERT OR REPLACE INTO written VALUES (?, ?)", (key, text))
            db.execute("DELETE FROM written WHERE rowid <= last_insert_rowid() - ?", (_MAX_WRITTEN,))

    def probe(self) -> int:
        """Read the tables' ends, which sets a damaged index aside. Returns its size."""
        for table in ("parsed", "vectors", "repos"):
            self._read(f"SELECT * FROM {table} ORDER BY rowid DESC LIMIT 1")
        return sum(pages * size for pages, size in self._read("SELECT * FROM pragma_page_count, pragma_page_size"))

    def roots(self) -> list[Path]:
        return [Path(os.fsdecode(root)) for (root,) in self._read("SELECT root FROM repos")]

    def repos(self) -> list[StoredRepo]:
        rows = self._read("""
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
        """Remove a repo, and the content that only it has."""
        mine = "(SELECT id FROM repos WHERE root = ?1)"
        with self._write() as db:
            for statement in (
                f"DELETE FROM parsed WHERE key IN (SELECT key FROM files WHERE repo = {mine} "
                f"EXCEPT SELECT key FROM files WHERE repo != {mine})",
                f"DELETE FROM files WHERE repo = {mine}",
                "DELETE FROM repos WHERE root = ?1",
            ):
                db.execute(statement, (os.fsencode(root),))

    def collect(self, spare_bytes: int) -> None:
        """Delete unused content, but keep the newest `spare_bytes` of it for a switch back to another branch."""
        now, self.added_bytes = time.time(), 0
        with self._write() as db:
            in_use = "key IN (SELECT key FROM files)"
            db.execute(f"UPDATE parsed SET used = ?1 WHERE {in_use} AND used < ?1 - 86400", (now,))  # To the day.
            spare = db.execute(
                f"SELECT key, used, sum(length(record)) OVER (ORDER BY used DESC, key) FROM parsed WHERE NOT {in_use}"
            ).fetchall()
            old = [key for key, used, total in spare if total > spare_bytes or used < now - _SPARE_SECONDS]
            db.executemany("DELETE FROM parsed WHERE key = ?", [(key,) for key in old if key not in self._in_memory])
            wanted = np.frombuffer(b"".join(keys for (keys,) in db.execute("SELECT chunk_keys FROM parsed")), np.int64)
            headings = [heading_key(os.fsdecode(path), key) for path, key in db.execute("SELECT path, key FROM files")]
            wanted = np.r_[wanted, np.array(headings, np.int64)]
            held = np.array(db.execute("SELECT rowid, key FROM vectors").fetchall(), np.int64).reshape(-1, 2)
            unwanted = held[~np.isin(held[:, 1], wanted), 0]
            db.execute(f"DELETE FROM vectors WHERE rowid {_IN}", (json.dumps(unwanted.tolist()),))
        with self._write() as db:
            db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def _read(self, query: str, *args: object) -> list[Any]:
        with self._lock:
            try:
                return self._connection().execute(query, args).fetchall()
            except (sqlite3.Error, OSError) as error:
                self._recover(error)
                return []

    @contextlib.contextmanager
    def _write(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                db = self._connection()
            except (sqlite3.Error, OSError) as error:
                self._recover(error)
                db = sqlite3.connect(":memory:")  # The write must go somewhere, and is lost.
                db.executescript(_SCHEMA)
            try:
                with db:
                    yield db
            except sqlite3.Error as error:
                self._recover(error)

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(self._path, check_same_thread=False)
            if self._db.execute("PRAGMA user_version").fetchone() != (VERSION,):
                self._discard(None)
                self._db = sqlite3.connect(self._path, check_same_thread=False)
                self._db.executescript(_SCHEMA)
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 1000000;")
        return self._db

    def _recover(self, error: Exception) -> None:
        self.generation += 1
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if isinstance(error, OSError) or code in _ENVIRONMENT_ERRORS:
            self.close()
            self.unsaved = f"the index could not be saved to {self._path} ({error}); answers come from memory"
        else:
            damaged = self._path.with_suffix(".damaged")
            self._discard(damaged)
            self._damage = f"the index was damaged ({error}) and has been rebuilt; the old one is {damaged}"
        logger.warning("{}", self.problem)

    def _discard(self, keep_as: Path | None) -> None:
        self.close()
        with contextlib.suppress(OSError):
            if keep_as:
                self._path.replace(keep_as)
        for suffix in ("-wal", "-shm", ""):
            with contextlib.suppress(OSError):
                os.unlink(f"{self._path}{suffix}")
