"""The Central Agent's writing half: it gives every new chunk a bucket."""

import posixpath
from collections.abc import Mapping, Sequence

import numpy as np

from libucksd.buckets.aspect_mapper import AspectMapper
from libucksd.buckets.layout import Layout
from libucksd.buckets.mitosis import merge_small, split_large
from libucksd.buckets.registry import NO_BUCKET, Registry
from libucksd.config import Routing
from libucksd.index.index import File
from libucksd.index.postings import Ints
from libucksd.index.store import StoredFile

# So many new files bring topics of their own, and are grouped as a new repo's are.
_BULK_FILES = 24
_TOO_SHORT_FOR_A_TOPIC = 25


def assign_buckets(
    layout: Layout,
    before: Registry,
    added: Sequence[File],
    removed: Sequence[str],
    relative: Mapping[str, StoredFile],
    routing: Routing,
) -> None:
    """Assign the chunks of `added`, then mend the buckets that changed. `relative` is a similar repo's layout."""
    index = layout.index
    left = {path: before.index.files[before.index.live[path]] for path in removed if path in before.index.live}
    renamed = {file.key: path for path, file in left.items()}
    shrunk = {bucket for path in left for bucket in np.frombuffer(before.assignments[path], np.uint32).tolist()}
    strangers, moved = [], []
    for file in added:
        rows = index.rows_of(file.path)
        former = file.path if file.path in left else renamed.get(file.key)
        if not len(rows):
            continue
        if former and before.assignments[former]:
            layout.assign(rows, _beside_neighbours(file, left[former], before.assignments[former]))
            if posixpath.dirname(former) != posixpath.dirname(file.path):
                moved.append(file.path)
        elif (row := relative.get(file.path)) and row.key == file.key and len(row.buckets) == 4 * len(rows):
            layout.assign(rows, np.frombuffer(row.buckets, np.uint32))
        else:
            strangers.append(file.path)
    strangers += _leave_unlike_buckets(layout, moved)

    mapper = AspectMapper(index, min(routing.init_bucket_size, routing.mitosis_threshold * 4 // 5))
    if len(strangers) > _BULK_FILES or not layout.bucket_of.any():
        for rows in mapper.cluster(strangers):
            layout.create(rows)
    else:
        for path in sorted(strangers):
            rows = index.rows_of(path)
            bucket, novelty = layout.nearest(rows)
            is_familiar = novelty <= routing.novelty_threshold or layout.tokens(rows) < _TOO_SHORT_FOR_A_TOPIC
            if bucket != NO_BUCKET and is_familiar:
                layout.assign(rows, bucket)
            else:
                shrunk.add(layout.create(rows))
    layout.touched |= shrunk
    split_large(layout, routing)
    merge_small(layout, shrunk, routing)


def _leave_unlike_buckets(layout: Layout, moved: Sequence[str]) -> list[str]:
    """The files that were moved away from the rest of a bucket. Buckets that moved as a whole stay as they are."""
    rows = {path: layout.index.rows_of(path) for path in moved}
    buckets = {path: set(layout.bucket_of[own].tolist()) for path, own in rows.items()}
    mixed = {bucket for bucket in set[int]().union(*buckets.values()) if not layout.is_uniform(layout.rows(bucket))}
    leaving = [path for path in moved if buckets[path] & mixed]
    for path in leaving:
        layout.assign(rows[path], NO_BUCKET)
    return leaving


def _beside_neighbours(file: File, former: File, former_buckets: bytes) -> Ints:
    """A chunk that the file had stays where it was, even if edited. A new one joins the chunk above it."""
    buckets = np.frombuffer(former_buckets, np.uint32).tolist()
    by_content = dict(zip(memoryview(former.parsed.keys).cast("q"), buckets, strict=True))
    by_name = {(c.scope, c.name): bucket for c, bucket in zip(former.parsed.chunks, buckets, strict=True) if c.name}
    assigned, previous = [], buckets[0]
    for chunk, key in zip(file.parsed.chunks, memoryview(file.parsed.keys).cast("q"), strict=True):
        previous = by_content.get(key) or by_name.get((chunk.scope, chunk.name)) or previous
        assigned.append(previous)
    return np.array(assigned, np.uint32)
