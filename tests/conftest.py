import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.stand_in import StandIn
from tests.support import NO_EMBEDDINGS, SAMPLE, Libucks, Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ.pop("LIBUCKS_REPO_PATH", None)
os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side, and threads that wait for a busy core spin.


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    with Libucks(tmp_path_factory.mktemp("home")) as libucks:
        yield libucks


@pytest.fixture
def libucks(running):
    """A daemon that many tests share, as many repos do."""
    yield running
    running.configure(NO_EMBEDDINGS)


@pytest.fixture
def own(tmp_path):
    """A daemon that nothing else uses, not yet started."""
    with Libucks(tmp_path / "home") as libucks:
        yield libucks


@pytest.fixture
def make_repo(tmp_path):
    return lambda files, name="repo": Repo.create(tmp_path / name, files)


@pytest.fixture
def repo(make_repo):
    return make_repo(SAMPLE)


@pytest.fixture
def without_lfs(tmp_path):
    """An environment whose PATH has git and no git-lfs."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    return {"PATH": str(tmp_path / "bin")}


@pytest.fixture
def with_lfs(monkeypatch):
    path = f"{os.environ['PATH']}:{sys.prefix}/git-lfs/usr/bin"
    if not shutil.which("git-lfs", path=path):
        pytest.skip("git-lfs is not installed")
    monkeypatch.setenv("PATH", path)
    return {"PATH": path}


@pytest.fixture
def stand_in():
    with StandIn() as server:
        yield server
        server.shutdown()
