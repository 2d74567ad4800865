"""Both sides of each changed file, parsed and redacted as the index does it. What the index leaves out is not read."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from libucks_client.errors import as_unicode
from libucksd.changes.repository import Delta, Repository
from libucksd.config import Indexing
from libucksd.index.index import File, Index
from libucksd.source.chunk import Parsed
from libucksd.source.files.reading import SkippedError, blob_id, read_source
from libucksd.source.files.roles import Role, role_of
from libucksd.source.pool import ParserPool
from libucksd.source.syntax.languages import language_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MOST_FILES = 150
_MOST_BYTES = 4_000_000  # Of content that has to be parsed.
EXCLUDED, OVER_THE_LIMIT = "left out of the index", "not read, being over the limit"
_decode = msgspec.msgpack.Decoder(Parsed).decode


class FileChange(NamedTuple):
    """Its paths are those of the index that is asked. A side that lacks the file has no path."""

    old_path: str
    new_path: str
    old: File | None = None
    new: File | None = None
    unread: str = ""  # Why it has neither side.
    mark: str = ""  # What sets it apart from the rest of the comparison.

    @property
    def path(self) -> str:
        return self.new_path or self.old_path

    @property
    def role(self) -> Role:
        file = self.new or self.old
        return role_of(
            file.relative if file else self.path, language_of(self.path), bool(file and file.parsed.generated)
        )


class Versions:
    """Of one repo's files. `index` is that repo's own, and `prefix` comes before its paths among several."""

    def __init__(self, root: Path, prefix: str, index: Index, config: Indexing, parsers: ParserPool) -> None:
        self.git, self.prefix = Repository(root), prefix
        self._index, self._config, self._parsers = index, config, parsers
        self._max_bytes, self._bytes_read = 1024 * config.max_file_kb, 0

    def changes(self, deltas: Sequence[Delta]) -> Iterator[FileChange]:
        """The implementation first, so that the limits fall on the rest."""
        count = 0
        for delta in sorted(self._with_moves(deltas), key=lambda own: role_of(own.path, language_of(own.path), False)):
            unread = FileChange(self._shown(delta.old_path), self._shown(delta.new_path))
            if self._is_excluded(delta.path):
                yield unread._replace(unread=EXCLUDED)
            elif count >= MOST_FILES or self._bytes_read > _MOST_BYTES:
                yield unread._replace(unread=OVER_THE_LIMIT)
            elif reason := delta.oddity or self.why_withheld(delta.path):
                yield unread._replace(unread=reason)
            else:
                count += 1
                try:
                    yield self._change(delta)
                except SkippedError as error:
                    yield unread._replace(unread=str(error))

    def current(self, path: str) -> File | None:
        number = self._index.live.get(path)
        return None if number is None else self._placed(self._index.files[number])

    def parsed(self, path: str, data: bytes) -> File:
        if len(data) > self._max_bytes:
            raise SkippedError(f"larger than {self._config.max_file_kb:,} KB")
        self._bytes_read += len(data)
        language = language_of(path, data).name
        parsed = _parsed(self._parsers, data, language)
        if parsed.skipped:
            raise SkippedError(parsed.skipped.partition(":")[0])
        return self._placed(File(path, f"{blob_id(data)}:{language}", parsed))

    def why_withheld(self, path: str) -> str:
        """Whether any content at this path may be shown. A file that is gone is judged as if it were there."""
        if path in self._index.live:
            return ""
        if self._is_excluded(path) or (self.git.exists and self.git.is_ignored(path)):
            return EXCLUDED
        try:
            read_source(self.git.root, path, self._max_bytes)
        except SkippedError as reason:
            return str(reason)
        except FileNotFoundError:
            return ""
        return "binary or not indexed"

    def _change(self, delta: Delta) -> FileChange:
        old_path = delta.old_path
        if old_path and old_path != delta.path and self.why_withheld(old_path):
            old_path = ""
        old = self._blob(old_path, delta.old_id) if old_path else None
        new = self._blob(delta.new_path, delta.new_id) if delta.new_id else self.current(delta.new_path)
        if delta.new_path and not new:
            raise SkippedError("not indexed")
        return FileChange(self._shown(old_path), self._shown(delta.new_path), old, new)

    def _blob(self, path: str, blob_id: str) -> File:
        if (current := self.current(path)) and current.blob_id == blob_id:
            return current
        data = self.git.blob(blob_id, self._max_bytes + 1)
        if data is None:
            raise SkippedError("its content is missing from this clone")
        return self.parsed(path, data)

    def _with_moves(self, deltas: Sequence[Delta]) -> list[Delta]:
        """To git, a file that was moved with `mv` is one that is deleted and another that is untracked."""
        deleted = {own.old_id: own for own in deltas if not own.new_path}
        found = {own.path: own for own in deltas}
        for delta in deltas:
            file = None if delta.old_path or delta.new_id else self.current(delta.new_path)
            if file and file.parsed.chunks and (old := deleted.pop(file.blob_id, None)):
                del found[old.path]
                found[delta.path] = old._replace(new_path=delta.new_path)
        return list(found.values())

    def _is_excluded(self, path: str) -> bool:
        return bool(self._config.exclude) and self._exclusions.match_file(path)

    @cached_property
    def _exclusions(self) -> "GitIgnoreSpec":
        from pathspec import GitIgnoreSpec  # Slow to import and seldom needed.

        return GitIgnoreSpec.from_lines(self._config.exclude)

    def _shown(self, path: str) -> str:
        return path and self.prefix + path

    def _placed(self, file: File) -> File:
        return file.of_repo(as_unicode(self.git.root), self.prefix) if self.prefix else file


@lru_cache(maxsize=64)
def _parsed(parsers: ParserPool, data: bytes, language: str) -> Parsed:
    """One question about a change is often followed by another."""
    return _decode(parsers.parse([(data, language)])[0])
