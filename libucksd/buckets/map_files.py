"""Every file as the map's page shows it: what it says of itself, what it defines, and what it refers to."""

from collections.abc import Iterator, Mapping

from libucks_client.errors import as_unicode
from libucks_client.protocol import Definition, MappedFile, Reference
from libucksd.buckets.map_links import Uses, has_references
from libucksd.buckets.map_summaries import definition_summary, file_summary
from libucksd.buckets.registry import NO_BUCKET, Registry
from libucksd.index.index import Index
from libucksd.index.symbols import symbols_at
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

MOST_DEFINITIONS = 100_000
_SIGNATURE_CHARS = 140


def mapped_files(registry: Registry, uses: Mapping[str, Uses], most_definitions: int) -> list[MappedFile]:
    """In order of path."""
    index = registry.index
    paths = sorted(index.live)
    definitions = _listed(index, paths, most_definitions)
    numbers = {path: number for number, path in enumerate(paths)}
    places = {
        (path, own.line, own.name): place for path, listed in definitions.items() for place, own in enumerate(listed)
    }

    def references(path: str) -> Iterator[Reference]:
        for referred, lines in uses.get(path, {}).items():
            by_bucket: dict[int, list[int]] = {}
            for line in sorted(lines):
                by_bucket.setdefault(bucket_at(registry, path, line), []).append(line)
            place = places.get((referred.file.path, referred.line, referred.name), -1)
            for own in by_bucket.values():
                yield Reference(own[0], len(own), numbers[referred.file.path], referred.line, place)

    return [
        MappedFile(
            path=as_unicode(path),
            role=Role(index.roles[index.live[path]]).name.lower(),
            summary=file_summary(index, path),
            definitions=definitions.get(path),
            references=sorted(references(path)) if path in uses else None,
            is_parsed=has_references(index.files[index.live[path]]),
        )
        for path in paths
    ]


def bucket_at(registry: Registry, path: str, line: int) -> int:
    """An empty module can be imported, and is in no bucket."""
    index = registry.index
    is_empty = not index.files[index.live[path]].parsed.chunks
    return NO_BUCKET if is_empty else int(registry.bucket_of[index.row_at(path, line)])


def _listed(index: Index, paths: list[str], most: int) -> dict[str, list[Definition]]:
    """By path, the implementation first, for as many files as fit."""
    found = {}
    for path in sorted(paths, key=lambda path: index.roles[index.live[path]]):
        own = [definition for row in index.rows_of(path).tolist() for definition in _definitions(index, row)]
        most -= len(own)
        if most < 0:
            break
        found[path] = own
    return found


def _definitions(index: Index, row: int) -> Iterator[Definition]:
    excerpt = index.excerpt(row)
    chunk = excerpt.chunk
    if chunk.kind is Kind.SECTION and chunk.name and excerpt.declares:
        yield Definition(chunk.name, "", chunk.line, "section")
    for symbol in symbols_at(index, row):
        signature = excerpt.lines[symbol.line - 1].strip()
        if len(signature) > _SIGNATURE_CHARS:
            signature = signature[:_SIGNATURE_CHARS] + "…"
        summary = "" if symbol.end else definition_summary(excerpt)
        yield Definition(symbol.name, symbol.scope, symbol.line, symbol.kind.name.lower(), signature, summary)
