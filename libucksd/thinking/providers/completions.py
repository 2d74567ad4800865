"""What models wrote in the background, by a hash of the prompt. It may have been paid for, so it outlasts the index."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from libucksd.index.database import Database

_MAX_COMPLETIONS = 50_000


def completion_key(model: str, prompt: str) -> bytes:
    return hashlib.sha256(f"{model}\0{prompt}".encode()).digest()


class Completions(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, "the file of summaries", "CREATE TABLE written (key BLOB PRIMARY KEY, text TEXT);", 1)

    def get(self, key: bytes) -> str | None:
        return next((text for (text,) in self.read("SELECT text FROM written WHERE key = ?", key)), None)

    def add(self, texts: Mapping[bytes, str]) -> None:
        generation = self.generation
        with self.write() as db:
            db.executemany("INSERT OR REPLACE INTO written VALUES (?, ?)", texts.items())
            db.execute("DELETE FROM written WHERE rowid <= last_insert_rowid() - ?", (_MAX_COMPLETIONS,))
        if self.generation == generation:
            self.unsaved = ""
