"""The readable copy of a repo's buckets in `.libucks/`. It is written and never read back."""

import base64
import contextlib
import json
import os
import posixpath
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from libucks_client.errors import as_unicode, printable
from libucksd.base.patterns import lazy_regex
from libucksd.buckets.bucket import Bucket, bucket_name
from libucksd.buckets.registry import Registry
from libucksd.config import Paths
from libucksd.index.postings import Floats
from libucksd.source.files.reading import open_folder, open_own_folder, write_inside

_BUCKET_FILE = lazy_regex(r"[0-9a-f]{8}\.md")


class Centroid(NamedTuple):
    vector: Floats
    model: str


class View:
    def __init__(self, root: Path, paths: Paths) -> None:
        self.paths = paths
        self._root = root
        self._bucket_dir = posixpath.normpath(paths.bucket_dir)
        self._registry_file = posixpath.normpath(paths.registry_file)
        self._written: dict[int, tuple[Bucket, str, dict[str, object]]] = {}

    def outdated(self, registry: Registry, model: str) -> list[int]:
        """The buckets whose files are missing or no longer true. A changed bucket is a new object."""
        with open_own_folder(self._root), open_folder(self._root, self._bucket_dir, create=True) as folder:
            present = set(os.listdir(folder))
        return [
            number
            for number in registry.members
            if not (written := self._written.get(number))
            or written[0] is not registry.described.get(number)
            or written[1] != model
            or f"{bucket_name(number)}.md" not in present
        ]

    def write_bucket(self, registry: Registry, number: int, centroid: Centroid) -> None:
        bucket = registry.bucket(number)
        encoded = base64.b64encode(np.asarray(centroid.vector, "<f4").tobytes()).decode()
        with open_folder(self._root, self._bucket_dir, create=True) as folder:
            write_inside(
                folder, f"{bucket.bucket_id}.md", "".join(_markdown(registry, number, encoded, centroid.model))
            )
        entry = {
            "domain_label": bucket.label,
            "token_count": bucket.tokens,
            "chunk_count": len(registry.members[number]),
            "centroid_model": centroid.model,
            "centroid_embedding": encoded,
        }
        self._written[number] = (bucket, centroid.model, entry)

    def finish(self, registry: Registry) -> None:
        """Remove the files of buckets that are gone, and list the rest."""
        self._written = {number: self._written[number] for number in registry.members}
        self._remove_buckets(keep={f"{bucket_name(number)}.md" for number in registry.members})
        buckets = {bucket.bucket_id: entry for bucket, _, entry in self._written.values()}
        folder_name, name = posixpath.split(self._registry_file)
        with open_folder(self._root, folder_name, create=True) as folder:
            write_inside(folder, name, json.dumps({"version": 1, "buckets": buckets}, indent=1) + "\n")

    def remove(self) -> None:
        """Delete what a view writes, and nothing else."""
        with contextlib.suppress(OSError):
            self._remove_buckets(keep=set())
        for remove, path in ((os.unlink, self._registry_file), (os.rmdir, self._bucket_dir)):
            with contextlib.suppress(OSError), open_folder(self._root, posixpath.dirname(path)) as folder:
                remove(posixpath.basename(path), dir_fd=folder)
        with contextlib.suppress(OSError), open_folder(self._root, ".libucks") as folder:
            if os.listdir(folder) == [".gitignore"]:
                os.unlink(".gitignore", dir_fd=folder)
                os.rmdir(self._root / ".libucks")

    def _remove_buckets(self, keep: set[str]) -> None:
        with open_folder(self._root, self._bucket_dir) as folder:
            for name in os.listdir(folder):
                if _BUCKET_FILE.fullmatch(name) and name not in keep:
                    os.unlink(name, dir_fd=folder)


@lru_cache(maxsize=256)
def _quoted(text: str) -> str:
    import yaml  # Only a repo with a view needs it.

    return yaml.safe_dump(as_unicode(text), default_style='"', allow_unicode=True, width=1 << 30).strip()


def _markdown(registry: Registry, number: int, centroid: str, model: str) -> Iterator[str]:
    bucket, index = registry.bucket(number), registry.index
    yield (
        f'---\nbucket_id: "{bucket.bucket_id}"\ndomain_label: {_quoted(bucket.label)}\n'
        f'centroid_embedding: "{centroid}"\ncentroid_model: {_quoted(model)}\ntoken_count: {bucket.tokens}\nchunks:\n'
    )
    for row in registry.members[number].tolist():
        file, chunk = index.file(row), index.chunk(row)
        chunk_id = zlib.crc32(os.fsencode(f"{file.path}:{chunk.start}"))
        yield (
            f'  - chunk_id: "{int(index.keys[row]) & 0xFFFFFFFF:08x}{chunk_id:08x}"\n'
            f"    source_file: {_quoted(file.path)}\n    start_line: {chunk.start}\n    end_line: {chunk.end}\n"
            f'    git_sha: "{file.blob_id}"\n    token_count: {index.tokens[row]}\n'
        )
    prose = "\n".join(map(printable, bucket.prose.split("\n")))
    yield f"---\n\n## {printable(bucket.label)}\n\n{prose}\n"
