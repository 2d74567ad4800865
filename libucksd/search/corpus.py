"""What a question is asked of: one repo or several as one, as they are at that moment, narrowed to a path."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from libucks_client.errors import as_unicode
from libucksd.buckets.registry import Registry
from libucksd.config import Settings
from libucksd.graph.tables import Tables
from libucksd.index.index import Index
from libucksd.notes.finder import NoteFinder
from libucksd.notes.tracker import NO_NOTES, Placements
from libucksd.search.globs import paths_matching
from libucksd.source.files.exclusion import MISSING, why_left_out
from libucksd.source.files.roots import Caller, branch_of, relative_path


class Snapshot(NamedTuple):
    """One repo after one step of its writer."""

    root: Path
    settings: Settings
    registry: Registry
    notes: Placements = NO_NOTES


@dataclass(frozen=True, eq=False)
class Corpus:
    repos: Sequence[tuple[str, Snapshot]]  # Each with the prefix of its paths, which is empty for a repo alone.
    caller: Caller
    tables: Tables
    registry: Registry
    within: NDArray[np.bool]  # For each file, whether it may be quoted.
    title: str
    narrowing: str = ""  # What came of the caller's `path`.
    narrowed_to: str = ""  # That path or pattern, if any indexed file has it.

    @classmethod
    def of(cls, snapshots: Sequence[Snapshot], caller: Caller, tables: Tables, path: str | None = None) -> "Corpus":
        repos = list(zip(_prefixes([snapshot.root for snapshot in snapshots]), snapshots, strict=True))
        registry = _union(repos) if len(repos) > 1 else snapshots[0].registry
        title = "; ".join(prefix + _title(snapshot.root) for prefix, snapshot in repos)
        corpus = cls(repos, caller, tables, registry, registry.index.live_files, title)
        return corpus._narrowed(path) if path else corpus

    @cached_property
    def index(self) -> Index:
        return self.registry.index

    @property
    def settings(self) -> Settings:
        """The first repo's hold for all."""
        return self.repos[0][1].settings

    @property
    def notes(self) -> NoteFinder:
        return NoteFinder(self.index, [(prefix, snapshot.notes) for prefix, snapshot in self.repos])

    def allows(self, row: int) -> bool:
        return bool(self.within[self.index.file_of[row]])

    def remarks(self) -> Iterator[str]:
        """What was not searched, and why."""
        if self.registry.pending:
            yield f"{self.registry.pending:,} files pending: not yet read, so not searched"
        if unread := [path for _, snapshot in self.repos for path in snapshot.registry.unread]:
            yield f"{len(unread):,} files could not be read just now, so were not searched: {unread[0]}"
        if self.settings.untrusted_table:
            yield "the repo's [model] config is ignored: not trusted"
        if self.narrowing:
            yield self.narrowing
        for _, snapshot in self.repos:
            if snapshot.notes.problem:
                yield f"notes are left out: {snapshot.notes.problem}"

    def exact_path(self, written: str) -> str | None:
        """The indexed file that a path names exactly."""
        if written.startswith("./") and written[2:] in self.index.live:
            return written[2:]
        for prefix, snapshot in self.repos if written.startswith("/") else ():
            path = relative_path(snapshot.root, written, self.caller)
            if path in snapshot.registry.index.live:
                return prefix + path
        return None

    def why_absent(self, written: str) -> str | None:
        """Why something that exists is not in the index."""
        for _, (root, settings, registry, _notes) in self.repos:
            path = relative_path(root, written, self.caller)
            if path not in registry.index.live and not any(p.startswith(f"{path}/") for p in registry.index.live):
                reason = registry.skipped.get(path) or why_left_out(root, path, settings.config.index)
                if reason != MISSING and not path.startswith("../"):
                    return reason
        return None

    def _narrowed(self, written: str) -> "Corpus":
        """To the files under a path, or those that match a pattern."""
        within, shown = np.zeros(len(self.index.files), bool), written
        for prefix, snapshot in self.repos:
            known = snapshot.registry.index.live
            path = relative_path(snapshot.root, written, self.caller)
            paths = [p for p in known if path in (p, ".") or p.startswith(f"{path}/")]
            if not paths:
                from_caller = relative_path(snapshot.root, f"./{written}", self.caller)
                paths = paths_matching(from_caller, known) or paths_matching(path, known)
            elif len(self.repos) == 1:
                shown = path
            within[[self.index.live[prefix + p] for p in paths]] = True
        if within.any():
            return replace(self, within=within, narrowing=f"only in {shown}", narrowed_to=shown)
        reason = self.why_absent(written) or "no file has this path"
        return replace(self, within=within, narrowing=f"Not indexed: {written}: {reason}")


def _union(repos: Sequence[tuple[str, Snapshot]]) -> Registry:
    index = Index.union([(own.registry.index, as_unicode(own.root), prefix) for prefix, own in repos])
    assignments = {
        prefix + path: buckets for prefix, own in repos for path, buckets in own.registry.assignments.items()
    }
    return Registry(index, assignments, pending=sum(own.registry.pending for _, own in repos))


def _title(root: Path) -> str:
    branch = branch_of(root)
    return f"{as_unicode(root)} ({branch})" if branch else as_unicode(root)


def _prefixes(roots: list[Path]) -> list[str]:
    """The shortest endings that tell the repos apart."""
    if len(roots) == 1:
        return [""]
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return [f"[{as_unicode(os.path.join(*root.parts[-depth:]))}] " for root in roots]
