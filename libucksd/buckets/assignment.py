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
    strangers = []
    for file in added:
        rows = index.rows_of(file.path)
        former = file.path if file.path in left else renamed.get(file.key)
        if not len(rows):
            continue
        if former and before.assignments[former]:
            layout.assign(rows, _beside_neighbours(file, left[former], before.assignments[former]))
        elif (row := relative.get(file.path)) and row.key == file.key and len(row.buckets) == 4 * len(rows):
            layout.assign(rows, np.frombuffer(row.buckets, np.uint32))
        else:
            strangers.append(file.path)

    mapper = AspectMapper(index, min(routing.init_bucket_size, routing.mitosis_threshold * 4 // 5))
    if len(strangers) > _BULK_FILES or not layout.bucket_of.any():
        for rows in mapper.cluster(strangers):
            layout.create(rows)
    else:
        for path in sorted(strangers):
            rows = index.rows_of(path)
            bucket, novelty = layout.nearest(rows)
            if layout.tokens(rows) < _TOO_SHORT_FOR_A_TOPIC:
                layout.assign(rows, bucket or _bucket_of_closest_file(layout, path))
            elif bucket != NO_BUCKET and novelty <= routing.novelty_threshold:
                layout.assign(rows, bucket)
            else:
                shrunk.add(layout.create(rows))
    layout.touched |= shrunk
    split_large(layout, routing)
    merge_small(layout, shrunk, routing)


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


def _bucket_of_closest_file(layout: Layout, path: str) -> int:
    rows = np.flatnonzero(layout.bucket_of)
    numbers, firsts = np.unique(layout.index.file_of[rows], return_index=True)
    shared = [len(posixpath.commonprefix([path, layout.index.files[number].path])) for number in numbers]
    return int(layout.bucket_of[rows[firsts[np.argmax(shared)]]])
