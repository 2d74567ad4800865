"""The walk through a file's versions, beside what git itself says, and what speeds it up."""

import os
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from libucksd.history import commit_graph, worker
from libucksd.history.checkout import Checkout, NoHistoryError
from libucksd.history.line_walk import LineWalk
from libucksd.history.patches import Line
from tests.support import Repo


class Script:
    """Makes many commits with one run of git. Each has one file, and is known by its place among them."""

    def __init__(self, path):
        self.repo, self.commands = Repo(path), []
        path.mkdir()
        self.repo.git("init", "-b", "main")

    def commit(self, lines, *parents, path="a.txt"):
        mark, text = len(self.commands) + 1, "".join(f"{line}\n" for line in lines)
        command = f"commit refs/heads/main\nmark :{mark}\ncommitter Al <a@example.invalid> {mark} +0000\ndata 0\n"
        command += "".join(f"{word} :{parent}\n" for word, parent in zip(("from", "merge"), parents, strict=False))
        self.commands.append(f"{command}deleteall\nM 100644 inline {path}\ndata {len(text)}\n{text}\n")
        return mark

    def run(self):
        """The commits' ids, by their places."""
        marks = self.repo / ".git/marks"
        command = ["git", "fast-import", "--quiet", f"--export-marks={marks}"]
        subprocess.run(command, cwd=self.repo.path, input="".join(self.commands), text=True, check=True)
        return {int(mark[1:]): commit for mark, commit in map(str.split, marks.read_text().splitlines())}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBUCKS_HOME", str(tmp_path))


def walk_of(repo, path, lines, start, stop):
    checkout = Checkout.around(repo.path, "", 60)
    return LineWalk(checkout, checkout.head, path, [Line(at + 1, lines[at]) for at in range(start, stop)])


def edited(lines, chance):
    lines, at = list(lines), chance.randrange(len(lines))
    if chance.random() < 0.2:
        lines[at] = f"  {lines[at]}"
    else:
        lines[at : at + chance.randrange(3)] = [f"line {chance.random()}" for _ in range(chance.randrange(4))]
    return lines


@pytest.mark.parametrize("seed", range(3))
def test_owners_and_patches_are_true_through_merges_and_a_rename(tmp_path, seed):
    chance, script, path = random.Random(seed), Script(tmp_path / "repo"), "old.txt"
    lines = [f"line {number}" for number in range(40)]
    head = script.commit(lines, path=path)
    for turn in range(25):
        half, old_path, path = len(lines) // 2, path, "old.txt" if turn < 12 else "new.txt"
        top, bottom = edited(lines[:half], chance), edited(lines[half:], chance)
        ours = script.commit(top + lines[half:], head, path=path)
        theirs = script.commit(lines[:half] + bottom, head, path=old_path)
        lines = edited(top + bottom, chance) if turn % 5 == 0 else top + bottom  # A merge may write lines too.
        head = script.commit(lines, ours, theirs, path=path)
    script.run()
    blamed = [line.split()[0] for line in script.repo.git("blame", "-wsl", "--root", "HEAD", "--", path).splitlines()]
    for start in range(0, len(lines) - 6, 4):
        walk = walk_of(script.repo, path, lines, start, start + 6)
        assert walk.owners() == {at + 1: blamed[at] for at in range(start, start + 6)}
        assert not walk.problem
    patches = list(walk_of(script.repo, path, lines, 10, 25).patches)
    assert [patch.old_path for patch in patches].index("") == len(patches) - 1 > 0
    for patch in patches[:-1]:
        old = script.repo.git("show", f"{patch.commit}^:{patch.old_path}").split("\n")
        assert all(old[line.number - 1] == line.text for block in patch.blocks for line in block.old)


@pytest.mark.parametrize("path", ["a.txt", "b.txt"])
def test_lines_do_not_begin_on_a_branch_that_took_their_file_out_and_put_it_back(tmp_path, path):
    script, lines = Script(tmp_path / "repo"), [f"line {number}" for number in range(20)]
    first = script.commit(lines)
    back = script.commit([*lines, "more"], script.commit([], first, path="other.txt"), path=path)
    script.commit([*lines, "more"], first, back, path=path)
    ids = script.run()
    assert walk_of(script.repo, path, lines, 0, 2).owners() == {1: ids[first], 2: ids[first]}


def test_a_commit_graph_is_kept_outside_the_repo_and_may_lag(tmp_path):
    script, lines, marks = Script(tmp_path / 'a:"repo'), ["first", "second"], []
    for number in range(commit_graph.LEAST_COMMITS):
        marks = [script.commit([*lines, number], *marks)]
    repo, ids = script.repo, script.run()
    files = sorted(repo.path.rglob("*"))
    with commit_graph._writing:  # Another test's may be under way.
        pass
    Checkout.around(repo.path, "")
    with commit_graph._writing:
        assert Checkout.around(repo.path, "").graph
    assert sorted(repo.path.rglob("*")) == files
    repo.write({"a.txt": "first\nchanged\n"})
    repo.commit()
    head = repo.git("rev-parse", "HEAD").strip()
    assert walk_of(repo, "a.txt", ["first", "changed"], 0, 2).owners() == {1: ids[1], 2: head}


def started_worker():
    worker._live_worker().started.result()
    return worker.in_worker(os.getpid)


def test_the_worker_takes_calls_side_by_side_and_is_replaced_if_it_dies(tmp_path, monkeypatch):
    pid, pipe = started_worker(), tmp_path / "pipe"
    assert pid != os.getpid()
    with pytest.raises(NoHistoryError, match="not a git repository"):
        worker.in_worker(Checkout.around, tmp_path, "")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "yes")
    assert worker.in_worker(os.getenv, "GIT_CONFIG_NOSYSTEM") == "yes"
    os.mkfifo(pipe)
    with ThreadPoolExecutor(1) as pool:  # Neither end of a pipe opens without the other.
        reading = pool.submit(worker.in_worker, pipe.read_text)
        worker.in_worker(pipe.write_text, "heard")
        assert reading.result() == "heard"
    os.kill(pid, signal.SIGKILL)
    assert worker.in_worker(len, "abc") == 3
    assert started_worker() not in (pid, os.getpid())
    worker._live_worker().close()
