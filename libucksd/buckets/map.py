"""A repo's buckets as people browse them."""

from collections import Counter
from collections.abc import Callable, Mapping
from itertools import groupby
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import BucketFile, Map, MapDetails, MappedBucket, MappedNote, Progress
from libucksd.buckets import map_files, map_links
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.neighbourhoods import common_folder
from libucksd.buckets.registry import NO_BUCKET, MainFile, Registry
from libucksd.graph.tables import Tables
from libucksd.index.index import File, Index, lines_of
from libucksd.index.postings import Ints
from libucksd.index.symbols import definition_range, symbols_at
from libucksd.notes.finder import NoteFinder
from libucksd.notes.tracker import Placed, Placements
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import branch_of

_NOTED_LINES = 20


def map_of(root: Path, registry: Registry) -> Map:
    return _map(root, [_outline(registry, main) for main in registry.main_files])


def detailed_map_of(
    root: Path, registry: Registry, notes: Placements, tables: Tables, report: Callable[[Progress], None]
) -> Map:
    """All that the page shows."""
    index = registry.index
    uses = map_links.uses_of(index, tables, map_links.files_within(index, map_links.MOST_TOKENS), report)
    described, buckets = _Details(registry, notes, uses), list[MappedBucket]()
    for main in registry.main_files:
        report(Progress("Describing buckets", len(buckets), len(registry.main_files)))
        buckets.append(described.of(main))
    details = MapDetails(
        map_files.mapped_files(registry, uses, map_files.MOST_DEFINITIONS),
        [_with_its_code(index, placed) for placed in notes.by_id.values()],
        map_links.MOST_TOKENS,
        map_files.MOST_DEFINITIONS,
    )
    orphans = [mapped.note for mapped in details.notes if mapped.note.state == "orphaned"]
    return replace(_map(root, buckets), orphans=orphans, details=details)


def bucket_of(
    registry: Registry, notes: Placements, tables: Tables, name: str, report: Callable[[Progress], None]
) -> MappedBucket:
    every, wanted = registry.main_files, name.strip().lower()
    found = [main for main in every if bucket_name(main.bucket).startswith(wanted)]
    found = found or [main for main in every if wanted == registry.bucket(main.bucket).label.lower()]
    found = found or [main for main in every if wanted in registry.bucket(main.bucket).label.lower()]
    if len(found) != 1:
        some = ", ".join(f"{bucket_name(main.bucket)} ({registry.bucket(main.bucket).label})" for main in found[:3])
        problem = f"{len(found)} buckets fit {name!r}, such as {some}" if found else f"no bucket fits {name[:80]!r}"
        raise LibucksError(f"{problem}; give an id from `libucks map`")
    files = list(filter(map_links.has_references, _files_of(registry, found[0])))
    return _Details(registry, notes, map_links.uses_of(registry.index, tables, files, report)).of(found[0])


def _map(root: Path, buckets: list[MappedBucket]) -> Map:
    in_order = sorted(buckets, key=lambda bucket: (bucket.folder.split("/"), -bucket.tokens))
    return Map(as_unicode(root), as_unicode(branch_of(root)), in_order, [])


def _files_of(registry: Registry, main: MainFile) -> list[File]:
    index = registry.index
    return [index.files[number] for number in np.unique(index.file_of[registry.members[main.bucket]]).tolist()]


def _outline(registry: Registry, main: MainFile) -> MappedBucket:
    folder = common_folder(file.path for file in _files_of(registry, main))
    label, role = registry.bucket(main.bucket).label, Role(registry.index.roles[main.file])
    return MappedBucket(bucket_name(main.bucket), label, as_unicode(folder), role.name.lower(), main.tokens)


def _with_its_code(index: Index, placed: Placed) -> MappedNote:
    note, subject = placed.status(), placed.subject
    if not subject or not note.symbol:
        return MappedNote(note, [], 0)
    symbols = symbols_at(index, index.row_at(subject.path, note.line))
    last = max((definition_range(index, own)[-1] for own in symbols if own.line == note.line), default=note.line)
    lines = lines_of(index.files[index.live[subject.path]].parsed.text)
    return MappedNote(note, lines[note.line - 1 : last][:_NOTED_LINES], last)


class _Details:
    def __init__(self, registry: Registry, notes: Placements, uses: Mapping[str, map_links.Uses]) -> None:
        self._registry = registry
        self._notes = NoteFinder(registry.index, [("", notes)])
        self._links = _links_between_buckets(registry, uses)

    def of(self, main: MainFile) -> MappedBucket:
        registry = self._registry
        rows = registry.members[main.bucket]
        notes = {placed.note.id: placed for placed, _ in self._notes.beside(rows.tolist())}
        links = self._links.get(main.bucket, Counter()).most_common()
        return replace(
            _outline(registry, main),
            prose=registry.bucket(main.bucket).prose,
            files=self._files(rows),
            links=[bucket_name(other) for other, _ in links],
            link_weights=[weight for _, weight in links],
            notes=[placed.status() for placed in notes.values()],
        )

    def _files(self, rows: Ints) -> list[BucketFile]:
        index, files = self._registry.index, []
        for file, own in groupby(rows.tolist(), index.file):
            chunks = {row: index.chunk(row) for row in own}
            spans = [(chunk.start, chunk.end, chunk.qualified_name) for chunk in chunks.values()]
            files.append(BucketFile(as_unicode(file.path), int(index.tokens[list(chunks)].sum()), spans))
        return files


def _links_between_buckets(registry: Registry, uses: Mapping[str, map_links.Uses]) -> dict[int, Counter[int]]:
    links: dict[int, Counter[int]] = {}
    for path, own in uses.items():
        for referred, lines in own.items():
            used = map_files.bucket_at(registry, referred.file.path, referred.line)
            for user in (map_files.bucket_at(registry, path, line) for line in lines):
                if used not in (user, NO_BUCKET):
                    links.setdefault(user, Counter())[used] += 1
    return links
