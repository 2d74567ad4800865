"""The loaded repos: which one a call means, and loading and unloading them."""

import contextlib
import os
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

import anyio
from loguru import logger

from libucks_client.errors import LibucksError
from libucks_client.paths import worktree_around
from libucks_client.protocol import MAX_REPOS, Target
from libucksd.base.job import Job
from libucksd.repo.repo import Repo
from libucksd.repo.shared import Shared
from libucksd.source.files.roots import root_of


class Repos:
    def __init__(self, shared: Shared) -> None:
        self.loaded: dict[Path, Repo] = {}
        self.unloads = 0
        self._shared = shared
        self._closing: dict[Path, Repo] = {}

    async def locate(self, target: Target) -> Path:
        first, *others = await self.locate_all(target)
        if others:
            raise LibucksError(f"several repos are open; pass one as `repo`: {', '.join(map(str, (first, *others)))}")
        return first

    async def locate_all(self, target: Target) -> list[Path]:
        """One, unless an agent's host has several open."""
        self._shared.adopt_environment(target.environment)
        known, cwd = self._shared.known, Path(os.fsdecode(target.cwd))
        path = Path(os.fsdecode(target.path)) if target.path else worktree_around(cwd)
        if path is None and cwd in known:
            path = cwd
        if path is None and target.host_roots:
            return await self._locate_open_folders(target)
        if path := path or known.active:
            return [await self._root_of(path, target)]
        remedy = "pass `repo`" if target.by_agent else "pass --repo PATH, or set one with `libucks use PATH`"
        raise LibucksError(f"no repo: {cwd} is not in a git project; {remedy}")

    async def _locate_open_folders(self, target: Target) -> list[Path]:
        """If none can be used, that is an error: the repo set by `use` is not what the agent is working on."""
        roots, refusals = [], []
        for folder in target.host_roots[:MAX_REPOS]:
            try:
                roots.append(await self._root_of(Path(os.fsdecode(folder)), target))
            except LibucksError as error:
                refusals.append(error)
        if not roots:
            raise refusals[0]
        return list(dict.fromkeys(roots))

    async def _root_of(self, path: Path, target: Target) -> Path:
        if path in self.loaded and os.path.exists(f"{path}/.git") and os.path.realpath(path) == str(path):
            return path
        known = self._shared.known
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

    @contextlib.asynccontextmanager
    async def using(self, target: Target, job: Job) -> AsyncIterator[Repo]:
        """The repo that a call means, kept loaded while the call runs."""
        async with self.using_all([await self.locate(target)], job) as (repo,):
            yield repo

    @contextlib.asynccontextmanager
    async def using_all(self, roots: Iterable[Path], job: Job) -> AsyncIterator[list[Repo]]:
        with contextlib.ExitStack() as stack:
            repos = []
            for root in dict.fromkeys(roots):
                repos.append(await self._open(root))
                stack.enter_context(repos[-1].in_use(job))
            yield repos

    async def _open(self, root: Path) -> Repo:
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
