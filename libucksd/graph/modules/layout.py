"""Finds files by their paths. A question may be put to several repos, and an import never leaves its own."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import TypeVar, cast

from libucksd.graph.kept import kept_for
from libucksd.index.index import File, Index

T = TypeVar("T")


def for_each_repo(compute: Callable[[Index, str], T]) -> Callable[[Index, str], T]:
    """Keeps a result until a file comes or goes, or a manifest changes. It must hold no other file."""

    @wraps(compute)
    def kept(index: Index, repo: str) -> T:
        known = kept_for(index).layout
        if (compute, repo) not in known:
            known[compute, repo] = compute(index, repo)
        return cast("T", known[compute, repo])

    return kept


def file_beside(index: Index, near: File, path: str) -> File | None:
    """`path` is from the root of the repo that `near` is in."""
    number = index.live.get(near.path.removesuffix(near.relative) + posixpath.normpath(path))
    return None if number is None else index.files[number]


def files_named(index: Index, repo: str, name: str) -> list[File]:
    files = [index.files[number] for number in index.by_file_name.get(name, ())]
    return sorted((file for file in files if file.repo == repo), key=lambda file: file.path)


def files_ending(index: Index, near: File, ending: str) -> list[File]:
    """Those whose paths end so, the nearest first."""
    named = (index.files[number] for number in index.by_file_name.get(ending.rpartition("/")[2], ()))
    named = (file for file in named if file.relative.endswith(ending))
    files = [file for file in named if file.repo == near.repo and f"/{file.relative}".endswith(f"/{ending}")]
    return nearest_first(sorted(files, key=lambda file: file.path), near)


def nearest_first(files: Sequence[File], near: File) -> list[File]:
    if len(files) < 2:
        return list(files)
    parts = near.relative.split("/")

    def distance(file: File) -> tuple[int, int]:
        own = file.relative.split("/")
        return -len(posixpath.commonprefix([own, parts])), len(own)

    return sorted(files, key=distance)


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and last the root, which is empty."""
    while path:
        path = path.rpartition("/")[0]
        yield path


@for_each_repo
def folders_of(index: Index, repo: str) -> frozenset[str]:
    files = (index.files[number] for number in index.live.values())
    inner = {posixpath.dirname(file.relative) for file in files if file.repo == repo}
    return frozenset(folder for own in inner for folder in (own, *folders_above(own)))


def text_of(file: File) -> str:
    return file.parsed.source().decode()
