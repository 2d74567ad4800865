"""The versions that a file has had under one name. All questions about its lines share them."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from libucks_client.git import git_version
from libucksd.base.cache import SizedCache
from libucksd.history.checkout import ENTRY_BYTES, LOG, Checkout, GitStoppedError

_RAW = ("--raw", "--no-abbrev", "-z")
_VERSION_BYTES = 560


class Parent(NamedTuple):
    commit: str
    blob: str  # Empty if it has no file at that path.


class Version(NamedTuple):
    commit: str
    blob: str  # Empty for a merge that took the file whole from a branch which added it.
    parents: list[Parent]


class Source(NamedTuple):
    """A file in a commit."""

    commit: str
    path: str
    blob: str
    became: str = ""  # The blob that a later commit made of it.


_VERSIONS = SizedCache[Hashable, list[Version]](20 << 20, ENTRY_BYTES)


def versions_of(checkout: Checkout, starts: Sequence[str], path: str) -> list[Version]:
    """Each comes before those that it was made from. Most merges take one parent's file whole, and are left out."""
    key = (checkout.identity, *starts, path)
    if (versions := _VERSIONS.get(key)) is not None:
        return versions
    options = ("--format=%x00%x00 %H %P", "--topo-order", "-c", "--no-renames", *_RAW)
    pulls = ["--show-pulls"] if git_version() >= (2, 27) else []
    output = checkout.run(*LOG, *options, *pulls, *starts, "--", path, is_streamed=False)
    if output.problem:
        raise GitStoppedError(output.problem)
    versions = _parsed(output.text, path)
    return _VERSIONS.put(key, versions, _VERSION_BYTES * len(versions))


def source_in(checkout: Checkout, parent: str, commit: str, path: str) -> Source | None:
    """The parent's file that the commit changed or renamed into the one at this path."""
    output = checkout.cached("diff-tree", "-r", "-M", "--diff-filter=MR", *_RAW, parent, commit, "--")
    if output.problem:
        raise GitStoppedError(output.problem)
    fields = iter(output.text.split("\0")[:-1])
    for facts in fields:
        old_path = next(fields)
        if (old_path if facts.endswith("M") else next(fields)) == path:
            old, new = _blobs(facts)
            return Source(parent, old_path, old, new) if old and new else None
    return None


def _parsed(listing: str, path: str) -> list[Version]:
    """The path may once have been a folder."""
    versions, merges = list[Version](), list[tuple[int, str]]()
    for record in listing.split("\0\0 ")[1:]:
        heading, *fields = filter(None, record.split("\0"))
        commit, *parents = heading.split()
        if not fields:
            merges = [(len(versions), commit)]
        elif path in fields[1::2]:
            *old, new = _blobs(fields[2 * fields[1::2].index(path)])
            if new and not any(old) and merges:
                at, merge = merges.pop()
                versions.insert(at, Version(merge, "", []))
            if new:
                versions.append(Version(commit, new, list(map(Parent, parents, old))))
    return versions


def _blobs(facts: str) -> list[str]:
    """That of each parent, and then the new one. A link or a submodule has no lines, so it counts as no file."""
    fields = facts.lstrip("\n:").split()
    modes, ids = fields[: len(fields) // 2], fields[len(fields) // 2 : -1]
    return [blob if mode.startswith("100") else "" for mode, blob in zip(modes, ids, strict=True)]
