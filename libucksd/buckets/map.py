"""A repo's buckets as people browse them."""

import posixpath
from collections import defaultdict
from itertools import groupby

import numpy as np

from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import BucketFile, Map, MappedBucket
from libucksd.buckets.bucket import bucket_name
from libucksd.buckets.registry import Registry
from libucksd.notes.finder import NoteFinder
from libucksd.repo.repo import Repo
from libucksd.search.intents.overview import Home, homes
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import branch_of
from libucksd.source.terms import name_term

_LINKS = 6


def map_of(repo: Repo, registry: Registry, *, detailed: bool) -> Map:
    details = _Details(repo, registry) if detailed else None
    buckets = [details.of(home) if details else _outline(registry, home) for home in homes(registry)]
    buckets.sort(key=lambda bucket: (bucket.folder.split("/"), -bucket.tokens))
    notes = repo.notes.placed(registry.index).by_id.values() if detailed else ()
    orphans = [note.status() for note in notes if not note.subject]
    return Map(as_unicode(repo.root), as_unicode(branch_of(repo.root)), buckets, orphans)


def bucket_of(repo: Repo, registry: Registry, name: str) -> MappedBucket:
    every, wanted = homes(registry), name.strip().lower()
    found = [home for home in every if bucket_name(home.bucket).startswith(wanted)]
    found = found or [home for home in every if wanted == registry.bucket(home.bucket).label.lower()]
    found = found or [home for home in every if wanted in registry.bucket(home.bucket).label.lower()]
    if len(found) != 1:
        some = ", ".join(f"{bucket_name(home.bucket)} ({registry.bucket(home.bucket).label})" for home in found[:3])
        problem = f"{len(found)} buckets fit {name!r}, such as {some}" if found else f"no bucket fits {name[:80]!r}"
        raise LibucksError(f"{problem}; give an id from `libucks map`")
    return _Details(repo, registry).of(found[0])


def _outline(registry: Registry, home: Home) -> MappedBucket:
    folder, role = posixpath.dirname(registry.index.files[home.file].path), Role(registry.index.roles[home.file])
    label = registry.bucket(home.bucket).label
    return MappedBucket(bucket_name(home.bucket), label, as_unicode(folder), role.name.lower(), home.tokens)


class _Details:
    def __init__(self, repo: Repo, registry: Registry) -> None:
        self._registry = registry
        index = registry.index
        self._notes = NoteFinder(index, [("", repo.notes.placed(index))])
        # A name of several words that is defined once can only mean that definition.
        rows = np.flatnonzero(index.alive & (index.kinds >= Kind.TYPE) & (index.name_sizes > 2))
        defined: dict[str, set[int]] = defaultdict(set)
        for row in rows[index.role_of[rows] == Role.SOURCE].tolist():
            defined[index.chunk(row).name].add(int(registry.bucket_of[row]))
        self._defined = {name_term(name): min(buckets) for name, buckets in defined.items() if len(buckets) == 1}
        self._terms = np.array([term for term in self._defined if term], np.uint32)

    def of(self, home: Home) -> MappedBucket:
        registry, index = self._registry, self._registry.index
        bucket, rows = _outline(registry, home), registry.members[home.bucket]
        bucket.prose = registry.bucket(home.bucket).prose
        notes = {placed.note.id: placed for placed, _ in self._notes.beside(rows.tolist())}
        bucket.notes = [placed.status() for placed in notes.values()]
        for file, own in groupby(rows.tolist(), index.file):
            chunks = {row: index.chunk(row) for row in own}
            spans = [(chunk.start, chunk.end, chunk.qualified_name) for chunk in chunks.values()]
            bucket.files.append(BucketFile(as_unicode(file.path), int(index.tokens[list(chunks)].sum()), spans))
        terms = index.terms_of(rows)[1]
        used = [self._defined[term] for term in terms[np.isin(terms, self._terms)].tolist()]
        others, counts = np.unique([other for other in used if other != home.bucket], return_counts=True)
        bucket.links = [bucket_name(other) for other in others[np.argsort(-counts, kind="stable")[:_LINKS]].tolist()]
        return bucket
