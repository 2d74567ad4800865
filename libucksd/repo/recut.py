"""Moves what users keep from the chunks of an older index to those that today's parser cuts from the same text.

Summaries and cartridges are found by their bucket's chunks, and notes know their code by its lines.
"""

from collections.abc import Mapping
from typing import NamedTuple

import msgspec
import numpy as np

from libucks_client.paths import Home
from libucksd.buckets.registry import Registry
from libucksd.config import Config
from libucksd.index.index import File, Index
from libucksd.index.store import StoredFile
from libucksd.source.chunk import Kind, Parsed
from libucksd.source.pool import ParserPool
from libucksd.source.syntax.languages import language_of
from libucksd.thinking import prompts
from libucksd.thinking.context import cartridge_file
from libucksd.thinking.providers.completions import Completions, completion_key

_CHUNKS, _MEMBERS = 4, 7  # Their places in a record and in a chunk.
_BATCH_FILES = 50


class Recut(NamedTuple):
    before: Registry
    after: Registry

    @property
    def rows(self) -> dict[str, StoredFile]:
        files = self.after.index.files
        return {file.path: StoredFile(0, file.key, self.after.assignments[file.path]) for file in files}


def old_record(record: bytes) -> Parsed:
    """The first release gave a small definition only its name and line."""
    fields = msgspec.msgpack.decode(record)
    for chunk in fields[_CHUNKS] if len(fields) > _CHUNKS else ():
        scope = chunk[4] if chunk[2] == Kind.FUNCTION else None
        for member in chunk[_MEMBERS] if len(chunk) > _MEMBERS else ():
            member += [member[1], Kind.VARIABLE, scope][len(member) - 2 :]
    return msgspec.convert(fields, Parsed)


def recut(rows: Mapping[str, StoredFile], records: Mapping[str, Parsed], pool: ParserPool) -> Recut:
    old = [File(path, row.key, records[row.key]) for path, row in rows.items() if row.key in records]
    old = [file for file in old if len(rows[file.path].buckets) == 4 * len(file.parsed.chunks) > 0]
    before = Registry(Index(old), {file.path: rows[file.path].buckets for file in old})
    texts = [file.parsed.whole_source() + b"\n" for file in old]
    inputs = [(text, language_of(file.path, text).name) for file, text in zip(old, texts, strict=True)]
    batches = [pool.submit(inputs[at : at + _BATCH_FILES], alone=False) for at in range(0, len(inputs), _BATCH_FILES)]
    parsed = [msgspec.msgpack.decode(record, type=Parsed) for batch in batches for record in batch.result()]
    new, assignments = [], {}
    for file, (_, language), own in zip(old, inputs, parsed, strict=True):
        if own.chunks:
            new.append(File(file.path, f"{file.blob_id}:{language}", own))
            formers = [before.index.row_at(file.path, chunk.start) for chunk in own.chunks]
            assignments[file.path] = before.bucket_of[formers].astype(np.uint32).tobytes()
    return Recut(before, Registry(Index(new), assignments))


def move_summaries(cut: Recut, config: Config, completions: Completions) -> None:
    models = {config.model.local_model, config.model.anthropic_model, config.ollama.model, config.openai.model}
    moved = {}
    for bucket in cut.after.members:
        old, new = (prompts.summary(registry.bucket(bucket).prose) for registry in cut)
        for model in models if old != new else ():
            if text := completions.get(completion_key(model, old)):
                moved[completion_key(model, new)] = text
    completions.add(moved)


def move_cartridges(cut: Recut, config: Config, home: Home) -> None:
    """Not one that was made from text which is now redacted."""
    index, before = cut.after.index, cut.before.index
    for bucket, rows in cut.after.members.items():
        old, new = (cartridge_file(home, config, registry.fingerprint(bucket)) for registry in cut)
        files = {index.file(row) for row in rows.tolist()} if old != new and old.exists() else set()
        if files and all(own.parsed.source() == before.files[before.live[own.path]].parsed.source() for own in files):
            old.replace(new)
