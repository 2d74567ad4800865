"""The very next query, with no sleep, equals one on a fresh index."""

import os
import shutil

import pytest

from tests.support import AUTH, BILLING, SAMPLE, Libucks, function, paths

QUESTION = "invoice total tax lantern"


def edit(repo):
    repo.write({"src/billing.py": BILLING.replace("subtotal", "lantern")})


def edit_keeping_size_and_time(repo):
    before = (repo / "src/billing.py").stat()
    repo.write({"src/billing.py": BILLING.replace("subtotal", "lanterns")})
    os.utime(repo / "src/billing.py", ns=(before.st_atime_ns, before.st_mtime_ns))


STEPS = {
    "uncommitted edit": [edit],
    "untracked file": [lambda repo: repo.write({"src/deep/new.py": function("polish_lantern")})],
    "delete": [lambda repo: (repo / "src/billing.py").unlink()],
    "rename": [lambda repo: repo.git("mv", "src/billing.py", "src/money.py")],
    "rename to another language": [lambda repo: repo.git("mv", "src/billing.py", "src/billing.md")],
    "restore": [edit, lambda repo: repo.git("restore", ".")],
    "stash": [edit, lambda repo: repo.git("stash"), lambda repo: repo.git("stash", "pop")],
    "reset": [edit, lambda repo: repo.commit(), lambda repo: repo.git("reset", "--hard", "HEAD~")],
    "lines inserted above": [lambda repo: repo.write({"src/billing.py": "# note\n" * 40 + BILLING})],
    "same size and time": [edit_keeping_size_and_time],
    "emptied and refilled": [lambda repo: repo.write({"src/billing.py": ""}), edit],
    "made binary": [lambda repo: repo.write({"src/billing.py": b"\0"}), edit],
    "file becomes folder": [lambda repo: (repo / "README.md").unlink(), lambda r: r.write({"README.md/a": "lantern"})],
    "newly ignored": [lambda r: r.write({"x.py": "lantern"}), lambda r: r.write({".gitignore": "x.py"})],
}


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    with Libucks(tmp_path_factory.mktemp("fresh")) as libucks:

        def ask(repo):
            text = libucks.ask(QUESTION, repo).text
            libucks.forget(repo)
            return text

        yield ask


@pytest.fixture(scope="module")
def running_alone(tmp_path_factory):
    with Libucks(tmp_path_factory.mktemp("alone")) as libucks:
        yield libucks


@pytest.fixture
def alone(running_alone, repo):
    """It knows no other clone. A repo starts from a clone's buckets, and those can tip a close match."""
    yield running_alone
    running_alone.forget(repo)


@pytest.mark.parametrize("change", STEPS)
def test_each_change_is_seen_at_once(alone, repo, fresh, change):
    alone.ask(QUESTION, repo)
    for step in STEPS[change]:
        step(repo)
        assert alone.ask(QUESTION, repo).text == fresh(repo)


def test_rapid_edits_of_one_size(libucks, repo):
    for number in range(100, 160):
        repo.write({"src/counter.py": function("read_counter", f"return {number}")})
        assert f"return {number}" in libucks.query("read counter", repo).text


def test_a_branch_switch_while_the_daemon_is_stopped(own, repo, fresh):
    repo.git("switch", "-c", "other")
    edit(repo)
    repo.commit()
    assert "(other)" in own.ask(QUESTION, repo).text
    own.stop()
    repo.git("switch", "main")
    assert own.ask(QUESTION, repo).text == fresh(repo)


def test_each_worktree_answers_for_itself_even_when_nested(libucks, repo):
    nested = type(repo)(repo / "trees/feature")
    repo.git("worktree", "add", "-b", "feature", nested)
    edit(nested)
    outer, inner = libucks.ask(QUESTION, repo), libucks.ask(QUESTION, nested)
    assert ("lantern" in outer.text, "lantern" in inner.text) == (False, True)
    assert inner.text.startswith(f"{nested.path} (feature)")
    assert paths(outer) == ["src/billing.py"]


def test_submodules_are_indexed_once_initialised(libucks, repo, make_repo):
    repo.git("submodule", "add", make_repo({"lamp.py": function("polish_lantern")}, "inner").path, "lib/inner")
    repo.commit()
    assert paths(libucks.ask("lantern", repo)) == ["lib/inner/lamp.py"]
    repo.write({"lib/inner/lamp.py": function("trim_lantern")})
    assert "trim_lantern" in libucks.ask("lantern", repo).text
    repo.git("submodule", "deinit", "-f", "lib/inner")
    assert paths(libucks.ask("lantern", repo)) == []
    assert "submodule" in libucks.status(repo).skipped[0].reason


def test_a_repo_reached_through_a_link_is_the_same_repo(own, repo, tmp_path):
    (tmp_path / "link").symlink_to(repo.path)
    assert own.query(QUESTION, tmp_path / "link").text == own.query(QUESTION, repo).text
    assert len(own.repos()) == 1


def test_a_daemon_started_from_a_hook_ignores_that_repo(own, repo, make_repo):
    other = make_repo({"lamp.py": function("polish_lantern")}, "other")
    own.cli("daemon", "start", env={"GIT_DIR": str(repo / ".git"), "GIT_INDEX_FILE": str(repo / ".git/index")})
    assert paths(own.ask("lantern", other)) == ["lamp.py"]


def test_repos_that_libgit2_cannot_open(libucks, repo, tmp_path):
    folder = type(repo)(tmp_path / "sha256")
    folder.path.mkdir()
    folder.git("init", "-b", "trunk", "--object-format=sha256")
    folder.write(SAMPLE | {"other/auth.py": AUTH})
    folder.commit()
    folder.git("sparse-checkout", "set", "--sparse-index", "src")
    answer = libucks.ask("validate signature", folder)
    assert "(trunk)" in answer.text
    assert paths(answer) == ["src/auth.py"]


def test_a_plain_folder_follows_edits_and_its_gitignore(libucks, repo):
    shutil.rmtree(repo / ".git")
    repo.write({"node_modules/x/a.js": "lantern", ".gitignore": "*.log", "a.log": "lantern"})
    assert paths(libucks.ask("lantern", repo)) == []
    edit(repo)
    assert paths(libucks.ask("lantern", repo)) == ["src/billing.py"]
