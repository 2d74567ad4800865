"""What every handler works on. It knows nothing of sockets."""

import time

import anyio
from anyio.abc import TaskGroup
from loguru import logger

from libucks_client.paths import Home
from libucksd.base.worker import Worker
from libucksd.repo.housekeeping import Housekeeper
from libucksd.repo.repos import Repos
from libucksd.repo.shared import Shared
from libucksd.repo.upgrade import upgrade


class Daemon:
    def __init__(self, home: Home, tasks: TaskGroup, workers: list[Worker]) -> None:
        self.shared = Shared(home, tasks, workers)
        self.repos = Repos(self.shared)
        self.housekeeper = Housekeeper(self.repos, self.shared)
        self.started = time.monotonic()
        self.upgraded = anyio.Event()
        tasks.start_soon(self._run)

    async def _run(self) -> None:
        try:
            await anyio.to_thread.run_sync(upgrade, self.shared, abandon_on_cancel=True)
        except Exception:  # The old index stays, and answers come from memory until the next start.
            logger.exception("upgrading failed")
        self.upgraded.set()
        await self.housekeeper.run()

    def close(self) -> None:
        self.shared.store.close()
        self.shared.completions.close()
