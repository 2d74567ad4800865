"""The SQLite cache behind every repo. Losing it costs only time, so its failures never reach a query."""

import json
import os
import shutil
import time
import weakref
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from libucksd.index.database import Database
from libucksd.source.chunk import Parsed
from libucksd.source.describing import description_key

# Raise this whenever the tables or what the parser stores change: `upgrade` replaces an index of another version.
VERSION = 9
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
            keys = json.dumps(list({row.key for row in rows.values()}))
            missing = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT key FROM parsed)"
            for (key,) in db.execute(missing, (keys,)).fetchall():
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
        """Delete unused content, but keep the newest `spare_bytes` of it for a switch back to another branch."""
        now, self.added_bytes = time.time(), 0
        with self.write() as db:
            in_use = "key IN (SELECT key FROM files)"
            db.execute(f"UPDATE parsed SET used = ?1 WHERE {in_use} AND used < ?1 - 86400", (now,))  # To the day.
            spare = db.execute(
                f"SELECT key, used, sum(length(record)) OVER (ORDER BY used DESC, key) FROM parsed WHERE NOT {in_use}"
            ).fetchall()
            old = [key for key, used, total in spare if total > spare_bytes or used < now - _SPARE_SECONDS]
            db.executemany("DELETE FROM parsed WHERE key = ?", [(key,) for key in old])
            db.execute("DELETE FROM tables WHERE key NOT IN (SELECT key FROM parsed)")
            wanted = np.frombuffer(b"".join(keys for (keys,) in db.execute("SELECT chunk_keys FROM parsed")), np.int64)
            descriptions = [
                description_key(os.fsdecode(path), key) for path, key in db.execute("SELECT path, key FROM files")
            ]
            wanted = np.r_[wanted, np.array(descriptions, np.int64)]
            held = np.array(db.execute("SELECT rowid, key FROM vectors").fetchall(), np.int64).reshape(-1, 2)
            unwanted = held[~np.isin(held[:, 1], wanted), 0]
            db.execute(f"DELETE FROM vectors WHERE rowid {_IN}", (json.dumps(unwanted.tolist()),))
        with self.write() as db:
            db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")


def _is_sound(record: object, checksum: int) -> bool:
    return isinstance(record, bytes) and zlib.crc32(record) == checksum


def _record_row(key: str, parsed: Parsed, record: bytes) -> tuple[object, ...]:
    return key, time.time(), zlib.crc32(record), parsed.keys, record
