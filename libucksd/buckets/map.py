"""A repo's buckets as people browse them."""

import posixpath
from itertools import groupby
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import BucketFile, Map, MappedBucket
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import MainFile, Registry
from libucksd.graph.graph import Graph
from libucksd.graph.tables import Tables
from libucksd.index.postings import Ints
from libucksd.notes.finder import NoteFinder
from libucksd.notes.tracker import Placements
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import branch_of

_LINKS = 6
_SAMPLE_TOKENS = 1500


def map_of(root: Path, registry: Registry, notes: Placements | None, tables: Tables) -> Map:
    """Given the notes, it has every bucket's details."""
    details = _Details(registry, notes, tables) if notes else None
    buckets = [details.of(main) if details else _outline(registry, main) for main in registry.main_files]
    buckets.sort(key=lambda bucket: (bucket.folder.split("/"), -bucket.tokens))
    orphans = [note.status() for note in notes.by_id.values() if not note.subject] if notes else []
    return Map(as_unicode(root), as_unicode(branch_of(root)), buckets, orphans)


def bucket_of(registry: Registry, notes: Placements, tables: Tables, name: str) -> MappedBucket:
    every, wanted = registry.main_files, name.strip().lower()
    found = [main for main in every if bucket_name(main.bucket).startswith(wanted)]
    found = found or [main for main in every if wanted == registry.bucket(main.bucket).label.lower()]
    found = found or [main for main in every if wanted in registry.bucket(main.bucket).label.lower()]
    if len(found) != 1:
        some = ", ".join(f"{bucket_name(main.bucket)} ({registry.bucket(main.bucket).label})" for main in found[:3])
        problem = f"{len(found)} buckets fit {name!r}, such as {some}" if found else f"no bucket fits {name[:80]!r}"
        raise LibucksError(f"{problem}; give an id from `libucks map`")
    return _Details(registry, notes, tables).of(found[0])


def _outline(registry: Registry, main: MainFile) -> MappedBucket:
    folder, role = posixpath.dirname(registry.index.files[main.file].path), Role(registry.index.roles[main.file])
    label = registry.bucket(main.bucket).label
    return MappedBucket(bucket_name(main.bucket), label, as_unicode(folder), role.name.lower(), main.tokens)


class _Details:
    def __init__(self, registry: Registry, notes: Placements, tables: Tables) -> None:
        self._registry = registry
        self._notes = NoteFinder(registry.index, [("", notes)])
        self._tables = tables

    def of(self, main: MainFile) -> MappedBucket:
        registry = self._registry
        rows = registry.members[main.bucket]
        notes = {placed.note.id: placed for placed, _ in self._notes.beside(rows.tolist())}
        return replace(
            _outline(registry, main),
            prose=registry.bucket(main.bucket).prose,
            files=self._files(rows),
            links=self._links(main.bucket, rows),
            notes=[placed.status() for placed in notes.values()],
        )

    def _files(self, rows: Ints) -> list[BucketFile]:
        index, files = self._registry.index, []
        for file, own in groupby(rows.tolist(), index.file):
            chunks = {row: index.chunk(row) for row in own}
            spans = [(chunk.start, chunk.end, chunk.qualified_name) for chunk in chunks.values()]
            files.append(BucketFile(as_unicode(file.path), int(index.tokens[list(chunks)].sum()), spans))
        return files

    def _links(self, bucket: int, rows: Ints) -> list[str]:
        """The buckets that a sample of its functions call most."""
        index, graph = self._registry.index, Graph(self._registry.index, self._tables)
        code = rows[index.kinds[rows] == Kind.FUNCTION]
        used: list[int] = []
        for row in code[:: int(index.tokens[code].sum()) // _SAMPLE_TOKENS + 1].tolist():
            chunk = index.chunk(row)
            called = graph.callees(index.file(row), range(chunk.start, chunk.end + 1)).symbols
            used += self._registry.bucket_of[[symbol.row for symbol in called]].tolist()
        others, counts = np.unique([other for other in used if other != bucket], return_counts=True)
        return [bucket_name(other) for other in others[np.argsort(-counts, kind="stable")[:_LINKS]].tolist()]
