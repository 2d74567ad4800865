"""What a question is asked of: one repo, or several as one."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import anyio
import numpy as np
from numpy.typing import NDArray

from libucks_client.errors import LibucksError, as_unicode
from libucksd.agents.central_agent import CentralAgent
from libucksd.memory.anchors import Placed
from libucksd.memory.index import Index
from libucksd.memory.registry import Registry
from libucksd.memory.vectors import Similarities
from libucksd.repo import Repo
from libucksd.source.exclusion import MISSING, why_left_out
from libucksd.source.git import branch_of
from libucksd.source.pool import Pool
from libucksd.source.roots import relative_path


class Scope:
    def __init__(self, parts: Sequence[tuple[Repo, Registry]], cwd: Path) -> None:
        self._parts, self._cwd = parts, cwd
        self.remarks: list[str] = []
        self.registry = parts[0][1]
        self._prefixes = [""]
        if len(parts) > 1:
            self._prefixes = [f"[{name}] " for name in _names([repo.root for repo, _ in parts])]
            named = list(zip(parts, self._prefixes, strict=True))
            self.registry = Registry(
                Index.union([(own.index, as_unicode(repo.root), prefix) for (repo, own), prefix in named]),
                {prefix + path: buckets for (_, own), prefix in named for path, buckets in own.placement.items()},
                pending=sum(own.pending for _, own in parts),
            )
        if self.registry.pending:
            self.remarks.append(f"{self.registry.pending:,} files pending: not yet read, so not searched")
        if parts[0][0].settings.untrusted_table:
            self.remarks.append("the repo's [model] config is ignored: not trusted")

    @classmethod
    async def current(cls, repos: Sequence[Repo], cwd: Path, patience_s: float | None) -> "Scope":
        for repo in repos[1:]:
            repo.writer.hint()
        end = None if patience_s is None else anyio.current_time() + patience_s
        return cls([(repo, await repo.writer.current(end and end - anyio.current_time())) for repo in repos], cwd)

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

    def agent(self, pool: Pool) -> CentralAgent:
        return CentralAgent(self.registry, pool.references, self.why_absent, self._notes())

    def within(self, written: str | None) -> NDArray[np.bool]:
        """The files under a path, or those that match a pattern."""
        index = self.registry.index
        if not written:
            return index.live_files
        chosen = np.zeros(len(index.files), bool)
        for (repo, own), prefix in zip(self._parts, self._prefixes, strict=True):
            path = relative_path(repo.root, written, self._cwd)
            paths = [p for p in own.index.live if path in (p, ".") or p.startswith(f"{path}/")]
            paths = paths or [p for p in own.index.live if _fits(p, path)]
            chosen[[index.live[prefix + p] for p in paths]] = True
        reason = "" if chosen.any() else self.why_absent(written) or "no file has this path"
        self.remarks.append(f"Not indexed: {written}: {reason}" if reason else f"only in {written}")
        return chosen

    def why_absent(self, written: str) -> str | None:
        """Why something that exists is not in the index."""
        for repo, own in self._parts:
            path = relative_path(repo.root, written, self._cwd)
            if path not in own.index.live and not any(p.startswith(f"{path}/") for p in own.index.live):
                reason = own.skipped.get(path) or why_left_out(repo.root, path, repo.settings.config.index)
                if reason != MISSING and not path.startswith("../"):
                    return reason
        return None

    def _notes(self) -> list[Placed]:
        notes, first = [], 0
        for repo, own in self._parts:
            try:
                # While files are pending, a note's code would seem to be gone.
                placed = [] if own.pending else repo.notes.placed(own.index)
                notes += [note._replace(rows=[first + row for row in note.rows]) if first else note for note in placed]
            except LibucksError as error:
                self.remarks.append(f"notes are left out: {error}")
            first += len(own.index.alive)
        return notes


def _fits(path: str, pattern: str) -> bool:
    return any(fnmatchcase(path, form) for form in (pattern, pattern.replace("**/", ""), f"{pattern}/*"))


def _names(roots: list[Path]) -> list[str]:
    """The shortest endings that tell the repos apart."""
    depth = 1
    while len({root.parts[-depth:] for root in roots}) < len(roots):
        depth += 1
    return [as_unicode(os.path.join(*root.parts[-depth:])) for root in roots]
