"""The loaded repos: which one a call means, and loading and unloading them."""

import os
from pathlib import Path

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucks_client.paths import worktree_around
from libucks_client.protocol import Target
from libucksd.repo import Repo
from libucksd.shared import Shared
from libucksd.source.roots import root_of


class Repos:
    def __init__(self, shared: Shared) -> None:
        self.loaded: dict[Path, Repo] = {}
        self.unloads = 0
        self._shared = shared
        self._closing: dict[Path, Repo] = {}

    async def locate(self, target: Target) -> Path:
        known = self._shared.known
        if target.path:
            path: Path | None = Path(os.fsdecode(target.path))
        else:
            cwd = Path(os.fsdecode(target.cwd))
            path = worktree_around(cwd) or (cwd if cwd in known else known.active)
        if path is None:
            remedy = "pass `repo`" if target.by_agent else "pass --repo PATH, or set one with `libucks use PATH`"
            raise LibucksError(f"no repo: {os.fsdecode(target.cwd)} is not in a git project; {remedy}")
        root = await anyio.to_thread.run_sync(root_of, path)
        if Path(os.path.realpath(self._shared.home.folder)) == root:
            raise LibucksError(f"refusing to index {root}, which is libucks's own folder; name a project's folder")
        if root not in known and not os.path.exists(root / ".git"):
            if target.by_agent:
                raise LibucksError(f"{root} is not a git repo; the user can allow it with `libucks init --local PATH`")
            known.put(root, known.get(root))
        return root

    async def locate_if_any(self, target: Target) -> Path | None:
        try:
            return await self.locate(target)
        except LibucksError:
            if target.path:
                raise
            return None

    async def open(self, target: Target) -> Repo:
        root = await self.locate(target)
        while closing := self._closing.get(root):  # A repo never has two writers.
            await closing.close()
            await anyio.sleep(0)
        if root not in self.loaded:
            self.loaded[root] = repo = Repo(root, self._shared)
            self._shared.tasks.start_soon(repo.run)
            logger.info("loaded {}", root)
        return self.loaded[root]

    async def unload(self, root: Path) -> None:
        if repo := self.loaded.pop(root, None):
            self._closing[root] = repo
            with anyio.CancelScope(shield=True):
                await repo.close()
            del self._closing[root]
            self.unloads += 1
            logger.info("unloaded {}", root)
