"""The files that an overview is of: one repo, or a part of it."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from libucksd.buckets.neighbourhoods import common_folder
from libucksd.graph.modules.layout import folders_above
from libucksd.index.index import File, Index, lines_of
from libucksd.index.postings import Floats, Ints
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

CODE_ROLES = (Role.SOURCE, Role.EXAMPLE, Role.TEST)
_LITTLE = 0.15
_ASIDE = re.compile(r"(?:scripts?|tools?|hack|ci|dev|fuzz|bench\w*|release|www|website|site|support)/")
_BUILD_MACHINERY = re.compile(r"(?:^|/)(?:\.[\w-]+/|(?:mvnw|gradlew)(?:\.\w+)?$|cypress/)")


@dataclass(frozen=True, eq=False)
class Area:
    index: Index  # Of one repo.
    within: NDArray[np.bool]  # For each of its files.
    unread: frozenset[str] = frozenset()  # Lock files that were skipped, and still say which tool is used.

    @cached_property
    def is_whole(self) -> bool:
        return bool(np.array_equal(self.within, self.index.live_files))

    @cached_property
    def paths(self) -> dict[str, int]:
        """Each with its file's number, the nearest to the top first."""
        own = [(path, number) for path, number in self.index.live.items() if self.within[number]]
        return dict(sorted(own, key=lambda pair: (pair[0].count("/"), pair[0])))

    @cached_property
    def folder(self) -> str:
        return "" if self.is_whole else common_folder(self.paths)

    @cached_property
    def file_tokens(self) -> Ints:
        index = self.index
        return np.bincount(index.file_of, index.tokens, len(index.files)).astype(int)

    @cached_property
    def code_role(self) -> Role:
        """What its code is. A folder of tests or examples is described by those, and one of docs by its docs."""
        roles = Counter(self.index.roles[self.within].tolist())
        return next((role for role in CODE_ROLES if role in roles), Role(roles.most_common(1)[0][0]))

    @cached_property
    def code(self) -> Sequence[str]:
        paths = self.with_role(self.code_role)
        return [path for path in paths if not _BUILD_MACHINERY.search(path, len(self.folder))] or paths

    def code_in(self, folder: str) -> list[str]:
        start = posixpath.join(folder, "")
        return [path for own, paths in self.code_folders.items() if f"{own}/".startswith(start) for path in paths]

    @cached_property
    def code_folders(self) -> Mapping[str, Sequence[str]]:
        """The code directly in each. There are far fewer folders than files to go through."""
        folders = defaultdict[str, list[str]](list)
        for path in self.code:
            folders[path.rpartition("/")[0]].append(path)
        return dict(folders)

    def with_role(self, *roles: Role) -> list[str]:
        has_one = np.isin(self.index.roles, roles).tolist()
        return [path for path, number in self.paths.items() if has_one[number]]

    def share(self, paths: Sequence[str]) -> float:
        """Of the code, by size."""
        return float(self._shares[[self.index.live[path] for path in paths]].sum())

    @cached_property
    def _shares(self) -> Floats:
        """What is outside every definition is mostly data, and counts for as little as what only serves the project."""
        index, counts = self.index, np.zeros(len(self.within))
        counts[[self.paths[path] for path in self.code]] = [_LITTLE if self.is_aside(path) else 1 for path in self.code]
        is_a_component = np.array([file.language == "component" for file in index.files], bool)
        is_logic = (index.kinds >= Kind.TYPE) | is_a_component[index.file_of]
        tokens = index.tokens * np.where(is_logic & (index.role_of == self.code_role), 1, _LITTLE)
        weights = counts * np.bincount(index.file_of, tokens, len(index.files))
        return np.asarray(weights / (weights.sum() or 1), np.float32)

    def is_aside(self, path: str) -> bool:
        """Whether it is one of the project's own tools, or its website."""
        return _ASIDE.match(path.removeprefix(f"{self.folder}/")) is not None

    def file(self, path: str) -> File:
        return self.index.files[self.index.live[path]]

    def lines(self, path: str) -> Sequence[str]:
        return lines_of(self.file(path).parsed.text)

    def named(self, name: str) -> list[str]:
        """In the whole repo."""
        return sorted(self.index.files[number].path for number in self.index.by_file_name.get(name, ()))

    def short_path(self, path: str) -> str:
        """Its shortest ending that no other file has."""
        parts, others = path.split("/"), [f"/{own}" for own in self.named(posixpath.basename(path)) if own != path]
        endings = ("/".join(parts[-count:]) for count in range(1, len(parts)))
        return next((ending for ending in endings if not any(own.endswith(f"/{ending}") for own in others)), path)

    def has(self, folder: str, name: str) -> bool:
        return posixpath.join(folder, name) in self.index.live

    def exists(self, folder: str, name: str) -> bool:
        return self.has(folder, name) or posixpath.join(folder, name) in self.unread

    def at_or_above(self, folder: str) -> Iterator[str]:
        yield folder
        yield from folders_above(folder)
