"""What all repos in the daemon share."""

import os
from collections.abc import Mapping, Sequence

import anyio
from anyio.abc import TaskGroup

from libucks_client.environment import with_remembered
from libucks_client.paths import Home
from libucksd.base.turns import Turns
from libucksd.base.worker import Worker
from libucksd.config import Model
from libucksd.embeddings.embedder import Embedder
from libucksd.graph.tables import Tables
from libucksd.index.store import Store
from libucksd.notes.notebooks import Notebooks
from libucksd.repo.known_repos import KnownRepos
from libucksd.source.pool import ParserPool
from libucksd.thinking.model_manager import ModelManager
from libucksd.thinking.providers.completions import Completions


class Shared:
    def __init__(self, home: Home, tasks: TaskGroup, workers: Sequence[Worker] = ()) -> None:
        self.home = home
        self.tasks = tasks
        self.known = KnownRepos(home.known_repos)
        self.store = Store(home.store, [home.caches])
        self.completions = Completions(home.summaries)
        self.notebooks = Notebooks(home.notes)
        self.pool = ParserPool(home.folder / "empty.git", workers)
        self.tables = Tables(self.store, self.pool)
        self.tabulating = anyio.Lock()
        self.embedders: dict[tuple[str, str], Embedder] = {}
        self.models = ModelManager(tasks)
        self.remote_calls = anyio.CapacityLimiter(1)
        self.turns = Turns()
        self.adopt_environment(os.environb)

    def adopt_environment(self, told: Mapping[bytes, bytes]) -> None:
        """A variable that is told empty is unset."""
        for name, value in with_remembered(self.home, told).items():
            if value != os.environ.get(name, "") and "\0" not in name + value and "=" not in name:
                if value:
                    os.environ[name] = value
                else:
                    del os.environ[name]
                self.pool.retire_workers()

    def embedder(self, model: Model) -> Embedder | None:
        if model.embedding_model in ("", "none"):
            return None
        key = (model.embedding_model, model.device)
        if key not in self.embedders:
            self.embedders[key] = Embedder(*key, self.home.folder / "embedders", self.tasks)
        return self.embedders[key]
