"""Which files may share a bucket: those of one kind, in one folder or in small folders just below it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from libucksd.index.index import Index
from libucksd.source.files.roles import Role
from libucksd.source.syntax.languages import BY_NAME, DOCS, DOTENV, OTHER_CODE, SETTINGS

_MOST_LEVELS = 2  # That a small folder may lie below the one whose buckets it joins.
# A project has few of these, and they belong together whatever their formats.
_ANY_FORMAT = (Role.MANIFEST, Role.CONFIG, Role.TEMPLATE, Role.STYLE, Role.HISTORY)
_PACKAGE_MANIFESTS = "package.json pyproject.toml Cargo.toml go.mod pom.xml build.gradle build.gradle.kts".split()


class FileKind(NamedTuple):
    role: int
    format: str


def kind_of(index: Index, number: int) -> FileKind:
    file, role = index.files[number], int(index.roles[number])
    language = BY_NAME[file.language]
    if role in _ANY_FORMAT:
        return FileKind(role, "")
    if language in DOCS:
        return FileKind(role, "prose")
    if language.is_code and language is not OTHER_CODE:
        return FileKind(role, language.kin)
    stem, suffix = posixpath.splitext(posixpath.basename(file.path).lower())
    if language in (SETTINGS, DOTENV) or (stem.startswith(".") and not suffix):
        return FileKind(role, "settings")
    return FileKind(role, suffix or stem.partition("-")[0])


def common_folder(paths: Iterable[str]) -> str:
    """The deepest that holds them all."""
    return "/".join(posixpath.commonprefix([path.split("/")[:-1] for path in paths]))


class Neighbourhoods:
    def __init__(self, index: Index) -> None:
        self._index = index

    def of(self, paths: Iterable[str], least_tokens: int) -> list[list[str]]:
        """The files by kind and folder. Those that are too few for a bucket go with the folder above."""
        index = self._index
        groups: dict[tuple[str, FileKind], list[str]] = defaultdict(list)
        for path in sorted(paths):
            groups[posixpath.dirname(path), kind_of(index, index.live[path])].append(path)
        sizes = np.bincount(index.file_of, index.tokens, len(index.files)).tolist()
        for depth in range(max((folder.count("/") for folder, _ in groups), default=0), 0, -1):
            for folder, kind in [key for key in groups if key[0].count("/") == depth]:
                own, above = groups[folder, kind], posixpath.dirname(folder)
                tokens = sum(sizes[index.live[path]] for path in own)
                if tokens < least_tokens and all(above in self._homes(path) for path in own):
                    groups[above, kind] += groups.pop((folder, kind))
        return [sorted(groups[key]) for key in sorted(groups)]

    def are_alike(self, numbers: Iterable[int]) -> bool:
        """Whether these files may be one bucket."""
        index, files = self._index, list(numbers)
        paths = [index.files[number].path for number in files]
        folder = common_folder(paths)
        is_one_kind = len({kind_of(index, number) for number in files}) == 1
        return is_one_kind and all(folder in self._homes(path) for path in paths)

    def _homes(self, path: str) -> list[str]:
        """Its folder and those just above, but never the repo's root, nor beyond the package that it is in."""
        homes = [posixpath.dirname(path)]
        while len(homes) <= _MOST_LEVELS and "/" in homes[-1] and not self._is_a_package(homes[-1]):
            homes.append(posixpath.dirname(homes[-1]))
        return homes

    def _is_a_package(self, folder: str) -> bool:
        return any(f"{folder}/{name}" in self._index.live for name in _PACKAGE_MANIFESTS)
