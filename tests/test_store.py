"""Disk growth and damage."""

import os
import resource
import shutil
import signal
import sqlite3

import psutil
import pytest

from libucks_client.errors import LibucksError
from libucksd.index import store as store_module
from libucksd.index.store import Store, StoredFile
from libucksd.source.tasks import parse_batch
from tests.support import NO_EMBEDDINGS, SAMPLE, function, paths, topic


def records(libucks):
    """Parsing a file again would replace its row, and so give it another rowid."""
    with sqlite3.connect(libucks.home.store) as db:
        return set(db.execute("SELECT rowid, key FROM parsed"))


def modules(count, word="ledger"):
    return {f"m{n}.py": topic(f"module{n} {word} account", 200) for n in range(count)}


def test_worktrees_and_renames_parse_and_store_nothing_again(own, make_repo, tmp_path):
    repo = make_repo(modules(5))
    own.ask("ledger", repo)
    before = records(own)
    for number in range(20):
        repo.git("worktree", "add", tmp_path / f"tree{number}")
        assert own.ask("ledger", tmp_path / f"tree{number}").passages
    repo.git("mv", "m0.py", "renamed.py")
    own.ask("ledger", repo)
    assert records(own) == before
    assert [summary.own_bytes for summary in own.repos()] == [0] * 21


def test_branch_switches_store_nothing_again(own, repo):
    own.ask("invoice", repo)
    repo.git("switch", "-c", "other")
    repo.write({"src/billing.py": function("send_invoice")})
    repo.commit()
    own.ask("invoice", repo)
    own.repos()
    before, size = records(own), own.stored_bytes()
    for number in range(100):
        repo.git("switch", "-")
        assert ("send_invoice" in own.query("invoice", repo).text) == bool(number % 2)
    own.repos()
    assert (records(own), own.stored_bytes()) == (before, size)


def test_unused_content_and_deleted_repos_are_collected(own, repo, make_repo):
    own.configure(NO_EMBEDDINGS + "[daemon]\nspare_mb = 0\n")
    own.ask("invoice", repo)
    own.repos()
    before, size = records(own), own.stored_bytes()
    doomed = make_repo(modules(30), "doomed")
    own.ask("ledger", doomed)
    doomed.write(modules(30, "journal"))
    own.ask("journal", doomed)
    assert len(own.json("repos")) == 2
    shutil.rmtree(doomed)
    assert [summary["path"] for summary in own.json("repos")] == [str(repo.path)]
    own.stop()
    own.repos()
    assert records(own) == before
    assert own.stored_bytes() <= size + 8192


def test_forget_removes_the_index_and_the_view_but_not_the_config(own, repo):
    repo.write({".libucks/config.toml": "[routing]\ntop_k = 2\n"})
    own.init(repo)
    assert str(repo.path) in own.cli("repos").stdout
    own.cli("forget", repo)
    assert (own.repos(), records(own)) == ([], set())
    assert sorted(os.listdir(repo / ".libucks")) == [".gitignore", "config.toml"]
    assert "not indexed" in own.error("forget", repo)
    assert own.ask("invoice", repo).passages


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"not a database" * 1000,
        lambda data: b"",
        lambda data: data[:8192] + bytes(byte ^ 0x55 for byte in data[8192:]),
        lambda data: data.replace(b"module3_ledger", b"module3_lodger"),
    ],
)
def test_a_damaged_store_is_rebuilt_and_the_users_choices_survive(own, make_repo, damage):
    repo = make_repo(modules(10))
    own.use(repo)
    before = own.ask("module3 ledger", repo).text
    own.stop()
    own.home.store.write_bytes(damage(own.home.store.read_bytes()))
    assert own.cli("query", "module3 ledger").stdout.partition("Leads:")[0] == before.partition("Leads:")[0]
    own.stop()
    assert sqlite3.connect(own.home.store).execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert len(records(own)) == 10


def test_a_full_disk_still_gives_current_answers(own, repo):
    own.ask("invoice", repo)
    daemon = psutil.Process(own.start().pid)
    daemon.rlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
    repo.write({"new.py": function("polish_lantern")})
    assert paths(own.ask("lantern", repo)) == ["new.py"]
    assert "could not be saved" in own.status(repo).warnings[0]
    os.kill(daemon.pid, signal.SIGKILL)
    assert paths(own.ask("lantern", repo)) == ["new.py"]


def test_a_repo_that_cannot_be_written_is_still_answered(libucks, repo):
    repo.write({".libucks": "a file in the way"})  # Permissions would not stop root.
    assert "cannot be written" in libucks.cli("init", "--local", repo).stderr
    assert libucks.ask("invoice", repo).passages


def test_a_repo_deleted_in_mid_index_troubles_no_other(own, repo, make_repo):
    doomed = make_repo(modules(300), "doomed")
    own.query("ledger", doomed, patience_s=0)
    shutil.rmtree(doomed)
    with pytest.raises(LibucksError, match="does not exist"):
        own.query("ledger", doomed)
    assert own.ask("invoice", repo).passages


def test_a_grammar_that_crashes_costs_only_its_own_structure(own, make_repo, tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/tree_sitter_lua.py").write_text("import os\nos.abort()\n")
    own.cli("daemon", "start", env={"PYTHONPATH": str(tmp_path / "broken")})
    repo = make_repo(SAMPLE | {"lamp.lua": "function polish_lantern()\nend\n"})
    assert paths(own.ask("polish lantern", repo)) == ["lamp.lua"]
    assert [(note.path, note.reason) for note in own.status(repo).fallbacks] == [("lamp.lua", "the lua parser crashed")]


def stored_texts(tmp_path, count):
    store = Store(tmp_path / "index.sqlite")
    texts = [(function(f"step_{number}").encode(), "python") for number in range(count)]
    parsed = store.add_records({f"{number}:python": record for number, record in enumerate(parse_batch(texts))})
    store.add_vectors("model", {memoryview(own.keys).cast("q")[0]: b"vector" for own in parsed.values()})
    return store


def counts(store):
    return [store.read(f"SELECT count(*) FROM {table}")[0][0] for table in ("parsed", "vectors")]


def test_content_that_comes_into_use_during_a_collection_stays(tmp_path, monkeypatch):
    store, steps = stored_texts(tmp_path, 130), []

    def between_transactions():
        steps.append(1)
        if len(steps) == 3:
            store.save(tmp_path, {"a.py": StoredFile(1, "0:python", b"")}, (), 0)

    monkeypatch.setattr(store_module, "give_way", between_transactions)
    store.collect(0)
    assert list(store.records([f"{number}:python" for number in range(130)])) == ["0:python"]
    assert counts(store) == [1, 1]
    assert store.read("PRAGMA freelist_count") == [(0,)]


def test_a_read_that_fails_during_a_collection_costs_no_vector(tmp_path, monkeypatch):
    store = stored_texts(tmp_path, 3)
    read = store.read
    monkeypatch.setattr(store, "read", lambda query, *args: read(query.replace("chunk_keys", "no_column"), *args))
    store.collect(1 << 30)
    assert counts(store) == [3, 3]
