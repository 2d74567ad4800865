"""Which files count, and that none is left out silently."""

import json
import os

import pytest

from libucks_client.errors import LibucksError
from libucksd.source.files import scan
from tests.support import NO_EMBEDDINGS, function, paths

SOURCE = "# caf\xe9\nimport os\n\n" + function("polish_lantern")


@pytest.mark.parametrize("path", ["源码/灯.py", "a b.py", "new\nline.py", "-dash.py", "src/build/a.py", ".github/a.py"])
def test_any_path(libucks, make_repo, path):
    repo = make_repo({path: SOURCE})
    libucks.init(repo)
    assert paths(libucks.ask("polish lantern", repo)) == [path]
    assert {chunk[0] for chunk in repo.chunks()} == {path}


def test_names_that_are_not_utf8(own, make_repo):
    repo = make_repo({os.fsdecode(b"caf\xe9.py"): SOURCE}, os.fsdecode(b"d\xe9p\xf4t"))
    own.cli("init", "--local", repo)
    own.stop()
    assert paths(own.ask("polish lantern", repo)) == ["caf\\xe9.py"]


@pytest.mark.parametrize(
    "content",
    [
        SOURCE.replace("\n", "\r\n").encode(),
        SOURCE.replace("\n", "\r").encode(),
        SOURCE.encode("utf-8-sig"),
        SOURCE.encode("utf-16"),
        SOURCE.encode("latin-1"),
        SOURCE.replace("import os", "\f").encode(),
        SOURCE.replace("import os", "x = '\u2028\x1c'").encode(),
        SOURCE.replace("import os", "def broken(:").encode(),
        SOURCE.rstrip().encode(),
    ],
)
def test_lines_have_the_numbers_that_an_editor_shows(libucks, make_repo, content):
    answer = libucks.ask("polish lantern", make_repo({"a.py": content}))
    assert "\n4\tdef polish_lantern():\n5\t    return 1\n" in answer.text


def test_a_long_file_and_a_notebook(libucks, make_repo):
    cell = {"source": ["def trim_wick():\n", "    pass"], "outputs": [{"data": {"image/png": "A" * 3_000_000}}]}
    long = "".join(function(f"filler_{n}") for n in range(4000)) + function("polish_lantern")
    repo = make_repo({"long.py": long, "book.ipynb": json.dumps({"cells": [cell]}, indent=1)})
    assert "8001\tdef polish_lantern():" in libucks.ask("polish lantern", repo).text
    assert "def trim_wick" in libucks.ask("trim wick", repo).text


def test_junk_is_skipped_with_a_reason_or_comes_last(libucks, make_repo):
    junk = {
        "bundle.js": "function polishLantern(a){return a};" * 5000,
        "dump.sql": "INSERT INTO polish_lantern VALUES (1);\n" * 1_400_000,
        "blob.py": b"polish_lantern\0\x01\x02",
        "package-lock.json": '{"polish-lantern": 1}',
        "pipe.py": "",
    }
    deep = "lantern = " + "[\n" * 10_000 + "]\n" * 10_000
    repo = make_repo(
        {"pipe.py": "", "a.py": SOURCE, "deep.py": deep, "wide.py": f"a = 1\nb = 2\nlantern = '{'x ' * 9999}'"}
    )
    repo.write(junk)
    (repo / "pipe.py").unlink()
    os.mkfifo(repo / "pipe.py")
    assert paths(libucks.ask("polish lantern", repo, max_tokens=300))[0] == "a.py"
    assert {note.path for note in libucks.status(repo).skipped if note.reason} == junk.keys()


def test_git_decides_what_is_ignored_and_then_the_user(own, make_repo, tmp_path):
    names = ("a/drop.tmp", "a/keep.tmp", "info.txt", "global.txt", "gen/wanted.txt", "unwanted.txt", "later.txt")
    repo = make_repo({".gitignore": "*.tmp\ngen/\n", "a/.gitignore": "!keep.tmp\n"})
    repo.write(dict.fromkeys(names, "lantern") | {".git/info/exclude": "info.txt\n"})
    (tmp_path / "xdg/git").mkdir(parents=True)
    (tmp_path / "xdg/git/ignore").write_text("global.txt\n")
    own.cli("daemon", "start", env={"XDG_CONFIG_HOME": str(tmp_path / "xdg")})
    assert set(paths(own.ask("lantern", repo))) == {"a/keep.tmp", "unwanted.txt", "later.txt"}
    own.configure(NO_EMBEDDINGS + '[index]\ninclude = ["gen/"]\nexclude = ["unwanted.*"]\n')
    repo.write({".git/info/exclude": "info.txt\nlater.txt\n"})
    assert set(paths(own.ask("lantern", repo))) == {"a/keep.tmp", "gen/wanted.txt"}


def test_the_size_limit_follows_the_config(own, make_repo):
    repo = make_repo({"a.py": SOURCE + "# padding\n" * 200})
    assert own.status(repo).files == 1
    own.stop()
    own.configure(NO_EMBEDDINGS + "[index]\nmax_file_kb = 1\n")
    assert own.status(repo).skipped[0].reason == "larger than 1 KB"
    own.configure(NO_EMBEDDINGS)
    assert own.status(repo).files == 1


def test_only_files_that_count_are_counted_against_the_limit(make_repo, tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "MAX_FILES", 10)
    repo = make_repo({f"bulk/d{n % 3}/{n}.txt": "x" for n in range(30)} | {"a.py": SOURCE})

    def listed(*exclude):
        return set(scan.scan(scan.Selection(repo.path, (), exclude, 1000, tmp_path / "empty.git")).unpack())

    with pytest.raises(LibucksError, match=r"over 10 files.*index\.exclude"):
        listed()
    assert listed("bulk/") == {"a.py"}
    repo.git("sparse-checkout", "set", "nothing")
    assert listed() == {"a.py"}
    repo.write({"bulk/d0/0.txt": "back"})
    assert listed() == {"a.py", "bulk/d0/0.txt"}


def test_a_repo_that_git_distrusts_gets_gits_remedy(own, repo):
    env = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    remedy = f"run `git config --global --add safe.directory {repo.path}`"
    assert remedy in own.error("query", "invoice", "--repo", repo, env=env)
    checks = {check["name"]: check for check in own.json("doctor", "--repo", repo, env=env, check=False)}
    assert (checks["repo"]["state"], checks["repo"]["remedy"]) == ("fault", remedy)
    assert "service" in checks


def test_a_file_that_is_not_utf8_is_named_as_such(libucks, make_repo):
    repo = make_repo({"a.py": SOURCE.encode("latin-1"), "b.txt": "A real \ufffd in the trim wick."})
    assert [note.path for note in libucks.status(repo).garbled] == ["a.py"]
    assert "not UTF-8" in libucks.cli("status", "--repo", repo).stdout
    for question in ("a.py:1", "café"):
        assert "a.py: not UTF-8" in libucks.ask(question, repo).text.split("\n")[0]
    assert "not UTF-8" not in libucks.ask("trim wick", repo).text


def test_a_pointer_of_git_lfs_is_skipped(libucks, make_repo):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"
    (skipped,) = libucks.status(make_repo({"model.csv": pointer})).skipped
    assert "git lfs pull" in skipped.reason
