"""The files that an overview is of: one repo, or a part of it."""

import posixpath
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from libucksd.base.patterns import lazy_regex
from libucksd.buckets.neighbourhoods import common_folder
from libucksd.graph.modules.layout import folders_above
from libucksd.index.index import File, Index, lines_of
from libucksd.index.postings import Floats, Ints
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role

P = ParamSpec("P")
T = TypeVar("T")

CODE_ROLES = (Role.SOURCE, Role.EXAMPLE, Role.TEST)
_LITTLE = 0.15
_ASIDE = lazy_regex(r"(?:scripts?|tools?|hack|ci|dev|fuzz|bench\w*|release|www|website|site|support)/")
_BUILD_MACHINERY = lazy_regex(r"(?:^|/)(?:\.[\w-]+/|(?:mvnw|gradlew)(?:\.\w+)?$|cypress/)")


@lru_cache(maxsize=4)
def _kept_for(_paths: tuple[str, ...], _traits: bytes) -> dict[object, Any]:
    return {}


def by_paths(compute: Callable[Concatenate["Area", P], T]) -> Callable[Concatenate["Area", P], T]:
    """For what follows from the files' paths and roles, and from which are empty. It outlasts most edits."""

    @wraps(compute)
    def kept(area: "Area", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (compute, *args, *kwargs.items())
        if key not in area.kept:
            area.kept[key] = compute(area, *args, **kwargs)
        result: T = area.kept[key]
        return result

    return kept


def folder_around(paths: Collection[str]) -> str:
    """The deepest that holds them all."""
    return common_folder([min(paths), max(paths)]) if paths else ""


def _starting_with(in_order: Sequence[str], folder: str) -> Sequence[str]:
    # A zero is what follows a slash.
    return in_order[bisect_left(in_order, f"{folder}/") : bisect_left(in_order, f"{folder}0")] if folder else in_order


@dataclass(frozen=True, eq=False)
class Area:
    index: Index  # Of one repo.
    within: NDArray[np.bool]  # For each of its files.
    unread: frozenset[str] = frozenset()  # Lock files that were skipped, and still say which tool is used.

    @cached_property
    def is_whole(self) -> bool:
        return bool(np.array_equal(self.within, self.index.live_files))

    @cached_property
    def kept(self) -> dict[object, Any]:
        """What `by_paths` keeps. Areas that differ only in what their files say share it."""
        index = self.index
        traits = np.c_[index.roles, self.within, index.file_sizes > 0].astype(np.uint8)
        return _kept_for(tuple(self._in_order), traits[self.numbers(self._in_order)].tobytes())

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.index.live)

    def numbers(self, paths: Collection[str]) -> Ints:
        return np.fromiter(map(self.index.live.__getitem__, paths), int, len(paths))

    @cached_property
    @by_paths
    def paths(self) -> Mapping[str, Role]:
        """The nearest to the top first."""
        numbers = self.numbers(self._in_order)
        traits = zip(self._in_order, self.index.roles[numbers].tolist(), self.within[numbers].tolist(), strict=True)
        own = [(path, role) for path, role, is_within in traits if is_within]
        return dict(sorted(own, key=lambda pair: pair[0].count("/")))

    def all_in(self, folder: str) -> Sequence[str]:
        """At any depth, in the whole repo."""
        return _starting_with(self._in_order, folder)

    @cached_property
    def folder(self) -> str:
        return "" if self.is_whole else folder_around(self.paths)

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
    @by_paths
    def code(self) -> Sequence[str]:
        paths = self.with_role(self.code_role)
        return [path for path in paths if not _BUILD_MACHINERY.search(path, len(self.folder))] or paths

    def code_in(self, folder: str) -> Sequence[str]:
        return _starting_with(self._code_in_order, folder)

    @cached_property
    @by_paths
    def _code_in_order(self) -> Sequence[str]:
        return sorted(self.code)

    def is_code(self, path: str) -> bool:
        return path in self.code_folders.get(path.rpartition("/")[0], ())

    @cached_property
    @by_paths
    def code_folders(self) -> Mapping[str, Sequence[str]]:
        """The code directly in each. There are far fewer folders than files to go through."""
        folders = defaultdict[str, list[str]](list)
        for path in self.code:
            folders[path.rpartition("/")[0]].append(path)
        return dict(folders)

    def with_role(self, *roles: Role) -> list[str]:
        return [path for path, role in self.paths.items() if role in roles]

    def share(self, paths: Sequence[str]) -> float:
        """Of the code, by size."""
        return float(self._shares[self.numbers(paths)].sum())

    @cached_property
    def _shares(self) -> Floats:
        """What is outside every definition is mostly data, and counts for as little as what only serves the project."""
        index, counts = self.index, np.zeros(len(self.within))
        counts[self.numbers(self.code)] = 1
        counts[self.numbers(self._code_aside())] = _LITTLE
        is_a_component = np.zeros(len(self.within), bool)
        is_a_component[self.numbers(self.components)] = True
        is_logic = (index.kinds >= Kind.TYPE) | is_a_component[index.file_of]
        tokens = index.tokens * np.where(is_logic & (index.role_of == self.code_role), 1, _LITTLE)
        weights = counts * np.bincount(index.file_of, tokens, len(index.files))
        return np.asarray(weights / (weights.sum() or 1), np.float32)

    @by_paths
    def _code_aside(self) -> Sequence[str]:
        return list(filter(self.is_aside, self.code))

    @cached_property
    @by_paths
    def components(self) -> frozenset[str]:
        return frozenset(path for path in self.code if self.file(path).language == "component")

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
