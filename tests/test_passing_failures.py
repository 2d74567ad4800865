"""A failure is tried again once its cause may have passed, and costs nothing meanwhile."""

import errno
import json
import os
import resource
import signal
import sqlite3

import psutil
import pytest

from libucksd.config import Config
from libucksd.index.store import Store
from libucksd.repo import reconcile
from libucksd.source.files import reading
from libucksd.source.pool import ParserPool
from tests.support import NO_EMBEDDINGS, SAMPLE, eventually, paths


@pytest.mark.parametrize("restart", [False, True])
def test_a_parser_that_failed_is_tried_again(own, make_repo, tmp_path, restart):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/tree_sitter_lua.py").write_text("import os\nos.abort()\n")
    own.cli("daemon", "start", env={"PYTHONPATH": str(tmp_path / "broken"), "PYTHONDONTWRITEBYTECODE": "1"})
    repo = make_repo(SAMPLE | {"lamp.lua": "function polish_lantern()\nend\n"})
    assert "lamp.lua: the parser failed" in own.ask("polish_lantern", repo).text
    (tmp_path / "broken/tree_sitter_lua.py").unlink()
    if restart:
        own.stop()
    eventually(lambda: "|" not in own.ask("polish_lantern", repo).text)
    assert own.status(repo).fallbacks == []


def test_a_file_that_could_not_be_opened_is_read_next_time(repo, tmp_path, monkeypatch):
    def no_descriptors(*_):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))

    reconciler = reconcile.Reconciler(repo.path, Store(tmp_path / "index.sqlite"), ParserPool(tmp_path / "empty.git"))
    with monkeypatch.context() as patched:
        patched.setattr(reading, "read_inside", no_descriptors)
        assert set(reconciler.step(Config(), lambda: False).unread) == SAMPLE.keys()
    registry = reconciler.step(Config(), lambda: False)
    assert (registry.index.live.keys(), registry.unread, registry.skipped) == (SAMPLE.keys(), (), {})


def test_failed_summaries_cost_no_tokens(own, repo, stand_in):
    own.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    stand_in.usual["status"] = 500
    assert "paused" in own.init(repo, wait=True, summary_tokens=5000).warnings[0]
    assert json.loads(own.home.known_repos.read_text())["repos"][str(repo.path)]["summary_tokens"] == 5000
    stand_in.usual["status"] = 200
    assert own.init(repo, wait=True).warnings == []


def test_a_model_worker_that_cannot_start_leaves_the_daemon_running(own, repo):
    own.ask("invoice", repo)
    daemon = psutil.Process(own.start().pid)
    eventually(lambda: own.ask("invoice", repo) and daemon.children())
    used, limits = {int(name) for name in os.listdir(f"/proc/{daemon.pid}/fd")}, daemon.rlimit(resource.RLIMIT_NOFILE)
    # Enough to read files, and too few for a worker's sockets and pipes.
    daemon.rlimit(resource.RLIMIT_NOFILE, (sorted(set(range(200)) - used)[3], limits[1]))
    answer = own.ask("invoice", repo, strategy="text")
    assert "could not start" in answer.text
    assert answer.passages
    assert own.start().pid == daemon.pid


def test_a_stopped_worker_is_replaced(own, repo):
    own.ask("invoice", repo)
    workers = psutil.Process(own.start().pid).children()
    for worker in workers:
        worker.send_signal(signal.SIGSTOP)
    own._deadline_s = 50
    assert paths(own.ask("invoice", repo)) == ["src/billing.py"]
    assert not any(worker.is_running() for worker in workers)


def test_only_damage_discards_the_store(tmp_path):
    store = Store(tmp_path / "index.sqlite")
    store.save(tmp_path, {}, (), 1.0)
    assert store.read("SELECT a syntax that this SQLite lacks") == []
    assert (store.roots(), store.damaged.exists()) == ([tmp_path], False)
    with sqlite3.connect(tmp_path / "index.sqlite") as db:
        db.execute("DROP TABLE repos")
    assert (store.roots(), store.damaged.exists()) == ([], True)
