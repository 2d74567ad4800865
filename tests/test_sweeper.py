"""What the kernel's events say of a tree is what a sweep of it says."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from libucksd.config import Indexing
from libucksd.repo import sweeper
from libucksd.source.files import events
from libucksd.source.files.scan import scan
from libucksd.source.pool import ParserPool
from tests.support import Repo

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always sweep")
FOLDERS = st.sampled_from(["", "src/", "src/deep/er/", "build/", "build/kept/", "empty/"])
PATHS = st.builds(str.__add__, FOLDERS, st.sampled_from(["a.py", "b.log"]))
RULES = st.sampled_from(["", "build/", "*.log", "build/*\n!build/kept", "src/*\n!src/deep", "*\n!*/\n!*.py"])


class Pool(ParserPool):
    """Counts the sweeps, and makes them in this process."""

    sweeps = 0

    def scan(self, root, config):
        self.sweeps += 1
        return scan(self.selection(root, config))


class Watched:
    def __init__(self, root, config=None):
        self.root, self.config = Path(root), config or Indexing()
        self.pool = Pool(self.root.parent / "empty.git")
        self.sweeper, self.stamps = sweeper.Sweeper(self.root, self.pool), {}

    def check(self):
        """Returns whether it took a sweep."""
        sweeps = self.pool.sweeps
        for path in self.sweeper.changes(self.config):
            self.stamps[path] = self.sweeper.stamps.get(path)
        expected = scan(self.pool.selection(self.root, self.config)).unpack()
        assert {path: stamp for path, stamp in self.stamps.items() if stamp is not None} == expected
        return self.pool.sweeps > sweeps

    def settle(self):
        assert not all(self.check() for _ in range(4)), "it never stopped sweeping"


@pytest.fixture(autouse=True)
def by_events_alone(monkeypatch):
    monkeypatch.setattr(sweeper, "FEW_FILES", 0)
    monkeypatch.setattr("libucksd.source.files.survey.is_too_recent", lambda *_: False)  # Or each step would sleep.


def test_any_history_of_changes(tmp_path_factory):
    class Tree(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.repo = Repo.create(tmp_path_factory.mktemp("tree") / "repo", {"a.py": "", "src/a.py": ""})
            self.watched, self.commits = Watched(self.repo), ["main"]

        def teardown(self):
            self.watched.sweeper.close()

        @rule(path=PATHS, size=st.integers(0, 9))
        def write(self, path, size):
            self.repo.write({path: "x" * size})

        @rule(path=PATHS)
        def save_as_an_editor_does(self, path):
            self.repo.write({f"{path}~": "saved"})
            (self.repo / f"{path}~").rename(self.repo / path)

        @rule(path=PATHS)
        def delete(self, path):
            (self.repo / path).unlink(missing_ok=True)

        @rule(folder=FOLDERS)
        def make_a_folder(self, folder):
            (self.repo / folder).mkdir(parents=True, exist_ok=True)

        @rule(old=st.sampled_from(["src", "build"]), new=st.sampled_from(["empty", "build", "src"]))
        def move_a_folder(self, old, new):
            if old != new and (self.repo / old).exists():
                shutil.rmtree(self.repo / new, ignore_errors=True)
                (self.repo / old).rename(self.repo / new)

        @rule(file=st.sampled_from([".gitignore", "src/.gitignore", ".git/info/exclude"]), rules=RULES)
        def ignore(self, file, rules):
            self.repo.write({file: rules})

        @rule(path=PATHS)
        def track_by_force(self, path):
            self.repo.git("add", "--force", path, check=False)

        @rule(choice=st.integers(0, 9))
        def commit_and_check_out(self, choice):
            self.repo.commit()
            self.commits.append(self.repo.git("rev-parse", "HEAD").strip())
            self.repo.git("checkout", "--force", self.commits[choice % len(self.commits)])

        @invariant()
        def equals_a_sweep(self):
            self.watched.settle()

    run_state_machine_as_test(Tree, settings=settings(max_examples=12, stateful_step_count=25))


@pytest.fixture
def watched(repo):
    watched = Watched(repo)
    watched.settle()
    yield watched
    watched.sweeper.close()


def test_edits_take_no_sweep_and_ignored_folders_no_watch(repo, watched):
    repo.write({".gitignore": "node_modules\n*.log\n", "node_modules/a/b.js": "", "out.log": ""})
    watched.settle()
    repo.write({"src/auth.py": "edited", "node_modules/a/c.js": "", "out.log": "more"})
    (repo / "README.md").unlink()
    assert not watched.check()


def test_new_files_take_no_sweep_unless_the_config_has_rules_of_its_own(repo, watched):
    repo.write({".gitignore": "*.log\n"})
    watched.settle()
    repo.write({"src/new.py": "", "src/:(glob)*.py": "", "-x\n.py": "", "caf\udce9.py": "", "src/out.log": ""})
    (repo / "link").symlink_to("src")
    assert not watched.check()
    watched.config = Indexing(exclude=("*.txt",))
    watched.settle()
    repo.write({"src/left_out.txt": ""})
    assert watched.check()


def test_a_new_file_in_a_submodule_that_is_not_checked_out(repo, watched, make_repo):
    repo.git("submodule", "add", str(make_repo({"a.py": ""}, "inner").path), "part")
    repo.git("submodule", "deinit", "--force", "part")
    watched.settle()
    repo.write({"part/b.py": ""})
    watched.check()
    assert "part/b.py" not in watched.stamps


def test_a_write_through_a_hard_link(repo, tmp_path):
    os.link(repo / "src/auth.py", tmp_path / "other")
    watched = Watched(repo)
    watched.settle()
    (tmp_path / "other").write_text("edited")
    assert not watched.check()


def test_a_tracked_file_comes_back_to_an_ignored_folder(repo, watched):
    repo.write({"dist/deep/app.js": ""})
    repo.commit()
    repo.write({".gitignore": "dist"})
    (repo / "dist/deep/app.js").unlink()
    watched.settle()
    repo.write({"dist/deep/app.js": "built"})
    watched.check()


def test_the_users_own_ignore_file(repo, watched, tmp_path):
    repo.write({"new.txt": ""})
    repo.git("config", "include.path", str(tmp_path / "more"))
    watched.settle()
    (tmp_path / "more").write_text(f"[core]\nexcludesFile = {tmp_path / 'ignore'}\n")
    watched.settle()
    (tmp_path / "ignore").write_text("*.txt")
    watched.check()
    assert "new.txt" not in watched.sweeper.stamps


def test_a_submodule_a_separate_repo_and_a_plain_folder(repo, watched, make_repo):
    repo.git("submodule", "add", str(make_repo({"lib/a.py": ""}, "inner").path), "part")
    Repo.create(repo / "separate", {"b.py": ""})
    watched.settle()
    for change in (
        lambda: repo.write({"part/lib/a.py": "edited", "part/lib/b.py": ""}),
        lambda: repo.write({".git/modules/part/info/exclude": "b.py"}),
        lambda: shutil.rmtree(repo / "separate/.git"),
        lambda: (repo / "part/.git").unlink() or shutil.rmtree(repo / ".git"),
        lambda: repo.write({"node_modules/a.js": "", "src/new.py": ""}),
    ):
        change()
        watched.settle()


def test_what_the_config_includes_is_watched(repo):
    repo.write({".gitignore": "gen"})
    (repo / "gen/empty").mkdir(parents=True)
    watched = Watched(repo, Indexing(include=("gen",)))
    watched.settle()
    repo.write({"gen/empty/a.py": ""})
    watched.check()
    assert "gen/empty/a.py" in watched.sweeper.stamps


def test_another_tree_takes_the_roots_place(tmp_path):
    watched = Watched(Repo.create(tmp_path / "outer/repo", {"a.py": ""}))
    watched.settle()
    (tmp_path / "outer").rename(tmp_path / "former")
    Repo.create(tmp_path / "outer/repo", {"b.py": ""})
    watched.check()


def test_too_many_events(repo, watched):
    with open(repo / "README.md", "ab", 0) as one, open(repo / "src/auth.py", "ab", 0) as other:
        for _ in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1):
            one.write(b"x")
            other.write(b"x")
    repo.write({"src/billing.py": "lost"})
    assert watched.check()


@pytest.mark.parametrize(("name", "value"), [("_LOCAL", ()), ("_limit", lambda name: 1 if "watches" in name else 99)])
def test_an_untrusted_file_system_or_too_few_watches(repo, monkeypatch, name, value):
    monkeypatch.setattr(events, name, value)
    watched = Watched(repo)
    assert all(watched.check() for _ in range(4))
