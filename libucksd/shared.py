"""What all repos in the daemon share."""

import anyio
from anyio.abc import TaskGroup

from libucks_client.paths import Home
from libucksd.config import Model
from libucksd.known_repos import KnownRepos
from libucksd.memory.embedder import Embedder
from libucksd.memory.store import Store
from libucksd.source.pool import Pool
from libucksd.thinking.model_manager import ModelManager


class Shared:
    def __init__(self, home: Home, tasks: TaskGroup) -> None:
        self.home = home
        self.tasks = tasks
        self.known = KnownRepos(home.known_repos)
        self.store = Store(home.store)
        self.pool = Pool(home.folder / "empty.git")
        self.embedders: dict[tuple[str, str], Embedder] = {}
        self.models = ModelManager(tasks)
        self.remote_calls = anyio.CapacityLimiter(1)
        self.training = anyio.Lock()
        # Ranking holds the GIL, so more threads at once would only make each of them slower.
        self.ranking = anyio.CapacityLimiter(1)

    def embedder(self, model: Model) -> Embedder | None:
        if model.embedding_model in ("", "none"):
            return None
        key = (model.embedding_model, model.device)
        if key not in self.embedders:
            self.embedders[key] = Embedder(*key, self.home.folder / "embedders", self.tasks)
        return self.embedders[key]
