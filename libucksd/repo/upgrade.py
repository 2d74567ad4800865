"""Replaces an index of another version. The user's summaries and buckets are carried over, and none of its text is.

That text was redacted by other rules, so it may hold secrets, and so may what was made from it.
"""

import contextlib
import os
import sqlite3
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
from loguru import logger

from libucks_client.errors import LibucksError
from libucksd.buckets.view import View
from libucksd.index.database import delete_database
from libucksd.index.store import VERSION, Store, StoredFile
from libucksd.notes.new_rules import follow_new_rules
from libucksd.repo.recut import move_cartridges, move_summaries, old_record, recut
from libucksd.repo.repo import settings_of
from libucksd.repo.shared import Shared
from libucksd.source.chunk import Parsed
from libucksd.source.secrets import REDACTED, redact
from libucksd.source.syntax.languages import BY_NAME, TEXT
from libucksd.source.terms import IDENTIFIER

_SHORTEST_SECRET_WORD = 4


def upgrade(shared: Shared) -> None:
    """The old index goes last, so an upgrade that is interrupted is done again."""
    path = shared.home.store
    if path.exists():
        with contextlib.closing(sqlite3.connect(path)) as old:
            is_other = any(version not in (0, VERSION) for (version,) in _rows(old, "PRAGMA user_version"))
            replacement = _carry_over(old, shared) if is_other else None
        if replacement:
            shared.store.delete_copies()
            delete_database(path)
            os.replace(replacement, path)
            logger.info("the index was of another version, and will be built again")
    shared.notebooks.give_ids()


def _carry_over(old: sqlite3.Connection, shared: Shared) -> Path | None:
    """A new index with the same buckets, so that their summaries still fit. None if that cannot be written."""
    repos: dict[Path, dict[str, StoredFile]] = defaultdict(dict)
    for root, path, *row in _rows(old, "SELECT root, path, stamp, key, buckets FROM files JOIN repos ON repo = id"):
        repos[Path(os.fsdecode(root))][os.fsdecode(path)] = StoredFile(*row)
    summaries = dict(_rows(old, "SELECT key, text FROM written"))
    if (
        summaries
        or shared.notebooks.books()
        or shared.home.summaries.exists()
        or (shared.home.folder / "cartridges").exists()
    ):
        texts = _Texts(old)
        shared.completions.add({key: texts.without_secrets(text) for key, text in summaries.items()})
        for root, rows in repos.items():
            with contextlib.suppress(LibucksError):
                repos[root] = _follow_new_chunks(shared, root, rows, texts)
    for root in filter(lambda root: shared.known.get(root).view, repos):
        with contextlib.suppress(LibucksError):
            View(root, settings_of(root, shared).config.paths).remove()

    replacement = shared.home.store.with_suffix(".new")
    delete_database(replacement)
    with contextlib.closing(Store(replacement)) as store:
        store.probe()
        for root, rows in repos.items():
            store.save(root, rows, (), None)
    return None if store.generation or shared.completions.generation else replacement


def _rows(db: sqlite3.Connection, query: str) -> list[Any]:
    """As many as a damaged file gives. Trouble that may pass is raised, so that nothing is given up for it."""
    rows = []
    try:
        for row in db.execute(query):
            rows.append(row)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise
    return rows


class _Texts:
    """The old records, and the words in them that today's rules hide."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.records: dict[str, Parsed] = {}
        hidden, shown = set[str](), set[str]()
        for key, record in _rows(db, "SELECT key, record FROM parsed"):
            with contextlib.suppress(msgspec.DecodeError, zlib.error, TypeError, IndexError):
                parsed = old_record(record)
                text = parsed.source().decode()
                redacted = redact(text, BY_NAME.get(key.partition(":")[2], TEXT))
                self.records[key] = parsed
                shown.update(IDENTIFIER.findall(redacted))
                if redacted != text:
                    hidden.update(IDENTIFIER.findall(text))
        self.secret_words = {word for word in hidden - shown if len(word) >= _SHORTEST_SECRET_WORD}

    def without_secrets(self, text: str) -> str:
        return IDENTIFIER.sub(lambda word: REDACTED if word[0] in self.secret_words else word[0], text)


def _follow_new_chunks(shared: Shared, root: Path, rows: dict[str, StoredFile], texts: _Texts) -> dict[str, StoredFile]:
    if not os.path.isdir(root):
        return rows
    cut, config = recut(rows, texts.records, shared.pool), settings_of(root, shared).config
    move_summaries(cut, config, shared.completions)
    move_cartridges(cut, config, shared.home)
    if book := shared.notebooks.book_of(root):
        follow_new_rules(book, cut.before.index, cut.after.index, texts.secret_words)
    return rows | cut.rows
