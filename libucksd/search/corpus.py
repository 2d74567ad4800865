"""What a question is asked of: one repo, or several as one."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import anyio
import numpy as np
from numpy.typing import NDArray

from libucks_client.errors import LibucksError, as_unicode
from libucksd.buckets.registry import Registry
from libucksd.embeddings.vectors import Similarities
from libucksd.index.index import Index
from libucksd.notes.finder import NoteFinder
from libucksd.repo.repo import Repo
from libucksd.search.central_agent import CentralAgent
from libucksd.source.files.exclusion import MISSING, why_left_out
from libucksd.source.files.roots import Caller, branch_of, relative_path
from libucksd.source.pool import ParserPool


class Scope:
    def __init__(self, parts: Sequence[tuple[Repo, Registry]], caller: Caller) -> None:
        self._parts, self._caller = parts, caller
        self.remarks: list[str] = []
        self.registry = parts[0][1]
        self._prefixes = [""]
        if len(parts) > 1:
            self._prefixes = [f"[{name}] " for name in _names([repo.root for repo, _ in parts])]
            named = list(zip(parts, self._prefixes, strict=True))
            self.registry = Registry(
                Index.union([(own.index, as_unicode(repo.root), prefix) for (repo, own), prefix in named]),
                {prefix + path: buckets for (_, own), prefix in named for path, buckets in own.assignments.items()},
                pending=sum(own.pending for _, own in parts),
            )
        if self.registry.pending:
            self.remarks.append(f"{self.registry.pending:,} files pending: not yet read, so not searched")
        if unread := [path for _, own in parts for path in own.unread]:
            self.remarks.append(f"{len(unread):,} files could not be read just now, so were not searched: {unread[0]}")
        if parts[0][0].settings.untrusted_table:
            self.remarks.append("the repo's [model] config is ignored: not trusted")

    @classmethod
    async def current(cls, repos: Sequence[Repo], caller: Caller, patience_s: float | None) -> "Scope":
        for repo in repos[1:]:
            repo.writer.hint()
        end = None if patience_s is None else anyio.current_time() + patience_s
        return cls([(repo, await repo.writer.current(end and end - anyio.current_time())) for repo in repos], caller)

    def title(self) -> str:
        return "; ".join(
            f"{prefix}{as_unicode(repo.root)}" + (f" ({branch})" if (branch := branch_of(repo.root)) else "")
            for (repo, _), prefix in zip(self._parts, self._prefixes, strict=True)
        )

    async def similarities(self, question: str) -> Similarities | None:
        """Only if every repo has them from one model, or one repo would gain on the others."""
        found = []
        for repo, own in self._parts:
            if not repo.embeddings or repo.embeddings.embedder is not getattr(
                self._parts[0][0].embeddings, "embedder", None
            ):
                return None
            if (similarities := await repo.embeddings.similarities(own.index, question)) is None:
                return None
            found.append(similarities)
        return Similarities(*map(np.concatenate, zip(*found, strict=True)))

    def agent(self, pool: ParserPool) -> CentralAgent:
        return CentralAgent(self.registry, pool.references, self.why_absent, self.own_path, self._notes())

    def within(self, written: str | None) -> NDArray[np.bool]:
        """The files under a path, or those that match a pattern."""
        index = self.registry.index
        if not written:
            return index.live_files
        chosen, shown = np.zeros(len(index.files), bool), written
        for (repo, own), prefix in zip(self._parts, self._prefixes, strict=True):
            path = relative_path(repo.root, written, self._caller)
            paths = [p for p in own.index.live if path in (p, ".") or p.startswith(f"{path}/")]
            if paths and len(self._parts) == 1:
                shown = path
            for pattern in (relative_path(repo.root, f"./{written}", self._caller), path):
                paths = paths or [p for p in own.index.live if _fits(p, pattern)]
            chosen[[index.live[prefix + p] for p in paths]] = True
        reason = "" if chosen.any() else self.why_absent(written) or "no file has this path"
        self.remarks.append(f"Not indexed: {written}: {reason}" if reason else f"only in {shown}")
        return chosen

    def own_path(self, written: str) -> str | None:
        """The indexed file that a path names exactly."""
        if written.startswith("./") and written[2:] in self.registry.index.live:
            return written[2:]
        for (repo, own), prefix in zip(self._parts, self._prefixes, strict=True):
            if written.startswith("/") and (path := relative_path(repo.root, written, self._caller)) in own.index.live:
                return prefix + path
        return None

    def why_absent(self, written: str) -> str | None:
        """Why something that exists is not in the index."""
        for repo, own in self._parts:
            path = relative_path(repo.root, written, self._caller)
            if path not in own.index.live and not any(p.startswith(f"{path}/") for p in own.index.live):
                reason = own.skipped.get(path) or why_left_out(repo.root, path, repo.settings.config.index)
                if reason != MISSING and not path.startswith("../"):
                    return reason
        return None

    def _notes(self) -> NoteFinder:
        placed = []
        for (repo, own), prefix in zip(self._parts, self._prefixes, strict=True):
            try:
                if not own.pending:  # A note's code would seem to be gone.
                    placed.append((prefix, repo.notes.placed(own.index)))
            except LibucksError as error:
                self.remarks.append(f"notes are left out: {error}")
        return NoteFinder(self.registry.index, placed)


def _fits(path: str, pattern: str) -> bool:
    return any(fnmatchcase(path, form) for form in (pattern, pattern.replace("**/", ""), f"{pattern}/*"))


def _names(roots: list[Path]) -> list[str]:
    """The shortest endings that tell the repos apart."""
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return [as_unicode(os.path.join(*root.parts[-depth:])) for root in roots]
