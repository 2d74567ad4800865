"""A SQLite file whose failures never reach a query."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from loguru import logger

from libucksd.base.priority import give_up_turn

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_TABLES = "SELECT name, sql FROM sqlite_master ORDER BY name"


class Database:
    """A read that fails finds nothing, and a write that fails is lost. `title` names the file in warnings."""

    def __init__(self, path: Path, title: str, tables: str, version: int) -> None:
        self.damaged = path.with_suffix(".damaged")
        self.generation = 0  # Rises when something written may have been lost.
        self.unsaved = ""
        self._path, self._title, self._version = path, title, version
        self._schema = f"""
            PRAGMA auto_vacuum = INCREMENTAL;
            PRAGMA journal_mode = WAL;
            BEGIN; {tables} PRAGMA user_version = {version}; COMMIT;
        """
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._damage = ""

    @property
    def problem(self) -> str:
        return self.unsaved or self._damage

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    def read(self, query: str, *args: object) -> list[Any]:
        with self._locked():
            try:
                return self._connection().execute(query, args).fetchall()
            except (sqlite3.Error, OSError) as error:
                self._recover(error)
                return []

    @contextlib.contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with self._locked():
            try:
                db = self._connection()
            except (sqlite3.Error, OSError) as error:
                self._recover(error)
                db = self._blank()  # The write must go somewhere.
            try:
                with db:
                    yield db
            except sqlite3.Error as error:
                self._recover(error)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        if not self._lock.acquire(blocking=False):
            give_up_turn()
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def _blank(self) -> sqlite3.Connection:
        db = sqlite3.connect(":memory:")
        db.executescript(self._schema)
        return db

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(self._path, check_same_thread=False)
            self._db.text_factory = lambda text: text.decode(errors="replace")
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version == 0:
                self._db.executescript(self._schema)
            elif version != self._version:
                raise OSError(f"it has format {version}, not {self._version}")
            # Deleted text is overwritten, since it may be text that the user has asked to have removed.
            self._db.executescript(
                "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 1000000; PRAGMA secure_delete = ON;"
            )
        return self._db

    def _recover(self, error: Exception) -> None:
        """Only a file that is shown to be damaged is given up."""
        self.generation += 1
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        is_damaged = code in _DAMAGED or (code == sqlite3.SQLITE_ERROR and self._has_other_tables())
        self.close()
        if is_damaged:
            with contextlib.suppress(OSError):
                self._path.replace(self.damaged)
            delete_database(self._path)
            self._damage = f"{self._title} was damaged ({error}) and has been rebuilt; the old one is {self.damaged}"
        else:
            self.unsaved = f"{self._title} could not be saved to {self._path} ({error}); answers come from memory"
        logger.warning("{}", self.problem)

    def _has_other_tables(self) -> bool:
        with contextlib.suppress(sqlite3.Error), contextlib.closing(self._blank()) as blank:
            tables = self._db.execute(_TABLES).fetchall() if self._db else []
            return bool(tables) and tables != blank.execute(_TABLES).fetchall()
        return False


def delete_database(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        with contextlib.suppress(OSError):
            os.unlink(f"{path}{suffix}")
