"""Each content's table, made when it is first needed, stored, and kept in memory while it is in use."""

import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec
import numpy as np

from libucksd.base.cache import SizedCache
from libucksd.graph.kept import forget_earlier_indexes
from libucksd.graph.texts import forget_texts
from libucksd.index.index import File
from libucksd.index.store import Store
from libucksd.source.pool import PARSERS, ParserPool
from libucksd.source.references.table import Binding, Expression, Scope, Table

_MEMORY_BYTES = 48_000_000
_BATCH_BYTES = 100_000  # Compressed.
_MANY = 100
_BYTES_A_NAME = 130  # In a list and a dict.
_decode = msgspec.msgpack.Decoder(Table).decode


class LoadedTable:
    def __init__(self, table: Table, *, is_read: bool = True) -> None:
        self.names = table.names.split("\n")
        self.numbers = dict(zip(self.names, range(len(self.names)), strict=True))
        self.expressions = np.frombuffer(table.expressions, np.int32).reshape(-1, len(Expression._fields))
        self.bindings = np.frombuffer(table.bindings, np.int32).reshape(-1, len(Binding._fields))
        self.scopes = np.frombuffer(table.scopes, np.int32).reshape(-1, len(Scope._fields))
        self.unread, self.is_read = table.unread, is_read
        self.size = len(table.expressions) + len(table.bindings) + len(table.scopes) + _BYTES_A_NAME * len(self.names)


_UNREAD = LoadedTable(Table(), is_read=False)


class Tables:
    def __init__(self, store: Store, parsers: ParserPool) -> None:
        self._store, self.parsers = store, parsers
        self._loaded = SizedCache[str, LoadedTable](_MEMORY_BYTES)
        self._unsaved: dict[str, bytes] = {}
        self._lock = threading.Lock()

    def of(self, files: Collection[File]) -> dict[str, LoadedTable]:
        """By the files' keys. A file that defeats its grammar has an empty one, which is not kept."""
        found = {file.key: table for file in files if (table := self._loaded.get(file.key))}
        missing = {file.key: file for file in files if file.key not in found and not file.parsed.fallback}
        if missing:
            records = {key: record for key in missing if (record := self._unsaved.get(key))}
            records |= self._store.tables(missing.keys() - records.keys())
            records |= self._make([file for key, file in missing.items() if key not in records])
            for key, record in records.items():
                found[key] = table = LoadedTable(_decode(zlib.decompress(record)))
                self._loaded.put(key, table, table.size)
        return {file.key: found.get(file.key, _UNREAD) for file in files}

    def has_name(self, file: File, name: str) -> bool | None:
        """Whether its table has the name. None if that is not in memory."""
        table = self._loaded.get(file.key)
        return None if table is None else name in table.numbers

    def has_any(self, files: Collection[File]) -> bool:
        keys = {file.key for file in files}
        return any(key in self._loaded for key in keys) or bool(self._store.tabulated(keys))

    @property
    def has_many_unsaved(self) -> bool:
        return len(self._unsaved) > _MANY

    def save(self) -> None:
        """A question writes no file, so what it made is stored afterwards."""
        with self._lock:
            made, self._unsaved = self._unsaved, {}
        if made:
            self._store.add_tables(made)

    def clear(self) -> None:
        """Lets go of all that the graph keeps in memory."""
        self._loaded.clear()
        forget_texts()
        forget_earlier_indexes()

    def _make(self, files: Sequence[File]) -> dict[str, bytes]:
        # Enough of them to keep every worker busy.
        batches = list(batches_of(files, min(sum(len(file.parsed.text) for file in files) / PARSERS, _BATCH_BYTES)))
        made: dict[str, bytes] = {}
        for batch, records in zip(batches, self.parsers.tabulate(list(map(texts_of, batches))), strict=True):
            made |= {file.key: record for file, record in zip(batch, records, strict=True) if record}
        with self._lock:
            self._unsaved |= made
        return made


def texts_of(files: Sequence[File]) -> list[tuple[bytes, str]]:
    return [(file.parsed.uncut or file.parsed.text, file.language) for file in files]


def batches_of(files: Iterable[File], limit: float) -> Iterator[list[File]]:
    batch, size = list[File](), 0
    for file in files:
        batch.append(file)
        size += len(file.parsed.text)
        if size >= limit:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
