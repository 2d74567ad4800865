"""What the routes of one family of languages were worked out from, and whether an edit can have changed them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from libucksd.graph.source import Sources
from libucksd.graph.spelling import spells
from libucksd.index.index import File, Index
from libucksd.index.postings import Ints
from libucksd.routes.candidates import Candidates, files_with
from libucksd.routes.frameworks import Setting
from libucksd.routes.route import Route
from libucksd.routes.scanning import scan
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part
from libucksd.source.syntax.languages import BY_NAME

_MOST_CHANGES = 50  # Of files, and of the names in one. With more, starting afresh is as quick.


@dataclass(frozen=True, eq=False)
class Basis:
    """It holds no reference to its index, which would keep that alive."""

    kin: str
    read: Collection[str]  # The paths of the files that were parsed, or that hold a handler.
    searched: Collection[str]  # The names that other files were searched for.
    settings: Collection[Setting]
    last_file: File
    live_files: NDArray[np.bool]
    roles: Ints

    @classmethod
    def of(cls, candidates: Candidates, sources: Sources, routes: Sequence[Route]) -> "Basis":
        index = candidates.index
        read = {*candidates.trees.paths, *(own.handler.file.path for own in routes if own.handler)}
        if read:
            read.update(file.path for file in index.files if sources.has(file))
        looked_at = (read, candidates.searched, list(candidates.settings))
        return cls(candidates.kin, *looked_at, index.files[-1], index.live_files, index.roles)

    def moved_to(self, index: Index) -> "Basis | None":
        """The same for a later index, if its rows have kept their numbers and no change bears on the routes."""
        count = len(self.live_files)
        if index.files[count - 1 : count] != [self.last_file] or not np.array_equal(index.roles[:count], self.roles):
            return None
        was_live = np.r_[self.live_files, np.zeros(len(index.files) - count, bool)]
        changed = np.flatnonzero(was_live != index.live_files).tolist()
        versions: dict[str, list[int]] = {}
        for number in changed:
            versions.setdefault(index.files[number].path, []).append(number)
        if len(versions) > _MOST_CHANGES or any(self._matters(index, own) for own in versions.values()):
            return None
        return replace(self, last_file=index.files[-1], live_files=index.live_files, roles=index.roles)

    def _matters(self, index: Index, numbers: Sequence[int]) -> bool:
        """Given a file as it was and as it is, or only one of those if it was added or removed."""
        files, roles = [index.files[own] for own in numbers], {index.roles.item(own) for own in numbers}
        is_kin = any(BY_NAME[own.language].kin == self.kin for own in files)
        if is_kin and any(scan(own).frameworks or scan(own).has_a_loose_call for own in files):
            return True
        if not self.read:
            return False
        # Manifests and the like say where imports lead.
        if files[0].path in self.read or roles & {Role.MANIFEST, Role.CONFIG} or files[0].path.endswith(".json"):
            return True
        if any(re.search(own.pattern, file.parsed.source().decode()) for own in self.settings for file in files):
            return True
        if len(files) == 1 or len(roles) > 1:
            return is_kin or self._may_use(index, {own for file in files for own in _definitions(file)})
        before, after = files
        if is_kin and any(spells(before, name) != spells(after, name) for name in self.searched):
            return True
        return self._may_use(index, _definitions(before) ^ _definitions(after))

    def _may_use(self, index: Index, definitions: Collection[tuple[str, str, int]]) -> bool:
        """A framework may call a member that no file names, so the name of its class counts too."""
        names = {own for scope, name, _ in definitions for own in (last_part(scope), name) if own}
        users = (file for name in names for file in files_with(index, name))
        return len(names) > _MOST_CHANGES or any(file.path in self.read for file in users)


def _definitions(file: File) -> set[tuple[str, str, int]]:
    """Each one's scope, name and kind."""
    chunks = [own for own in file.parsed.chunks if own.kind >= Kind.VARIABLE or own.members]
    members = {(own.qualified_name, member.name, int(member.kind)) for own in chunks for member in own.members}
    return members | {(own.scope, own.name, int(own.kind)) for own in chunks if own.kind >= Kind.VARIABLE}
