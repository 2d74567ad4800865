"""A call is answered from the repo, the worktree and the folder that it means, whoever started the daemon."""

from urllib.parse import quote

import pytest

from tests.support import BILLING, Repo, function, paths
from tests.test_mcp import call


@pytest.fixture
def lamp(make_repo):
    return make_repo({"lamp.py": function("polish_lantern")}, "the lamp")


@pytest.mark.anyio
@pytest.mark.parametrize("handshake", ["auto", "legacy"])
async def test_the_hosts_roots_come_before_use(own, repo, lamp, tmp_path, handshake):
    own.use(repo)
    roots = [lamp]
    async with own.mcp(mode=handshake, roots=roots) as client:
        assert "polish_lantern" in (await call(client, query="lantern"))[0]
        assert not (await call(client, "libucks_remember", text="Gently.", on="polish_lantern"))[1]
        assert "compute_invoice_total" in (await call(client, query="invoice", repo=str(repo.path)))[0]
        roots.append(repo)
        assert "## [the lamp] lamp.py" in (await call(client, query="lantern"))[0]
        assert "pass one as `repo`" in (await call(client, "libucks_remember", text="x", on="lamp.py"))[0]
        (tmp_path / "plain").mkdir()
        roots[:] = [tmp_path / "plain"]
        assert "is not a git repo" in (await call(client, query="invoice"))[0]
        roots.clear()
        assert "compute_invoice_total" in (await call(client, query="invoice"))[0]


@pytest.mark.parametrize("folder", ["../bob's tree (copy)", ".worktrees/inner"])
@pytest.mark.parametrize(
    "question",
    [
        'Traceback:\n  File "{main}/.venv/lib/python3.11/site-packages/a.py", line 1\n  File "{file}", line 7, in f',
        "{file}:7",
        "{file}",
        "Error: no\n    at total (file://{url}:7:9)",
        "\x1b[31mERROR:{file}:7\x1b[0m",
    ],
)
def test_a_path_from_another_worktree_is_answered_from_there(libucks, repo, folder, question):
    other = Repo((repo / folder).resolve())
    repo.git("worktree", "add", "-b", "other", other.path)
    other.write({"src/billing.py": BILLING.replace(", 2)", ", 3)")})
    for named, asked in ((other, repo), (repo, other)):
        file = named / "src/billing.py"
        text = libucks.query(question.format(main=repo.path, file=file, url=quote(str(file))), asked).text
        assert text.startswith(f"{named.path} (")
        assert question == "{file}" or (", 3)" in text) == (named is other)


def test_other_ways_to_point_into_a_worktree(libucks, repo, tmp_path):
    repo.git("worktree", "add", tmp_path / "other")
    other = Repo(tmp_path / "other")
    other.write({"src/billing.py": BILLING.replace(", 2)", ", 3)"), "app/(shop)/[id]/page.py": function("show_page")})
    assert ", 3)" in libucks.query("invoice total", repo, path=str(other / "src")).text
    assert ", 3)" in libucks.query("../other/src/billing.py:7", repo).text
    assert "is in show_page" in libucks.query(f"at f ({other.path}/app/(shop)/[id]/page.py:2:9)", repo).text
    assert libucks.remember("Gently.", f"{other.path}/app/(shop)/[id]/page.py:2", repo).symbol == "show_page"
    both = libucks.query(f"port the invoice total in {other.path}/src/billing.py to here", repo)
    assert {passage.repo for passage in both.passages} == {str(repo.path), str(other.path)}
    assert "another copy" in libucks.query("/gone/src/billing.py:7", repo).text


def test_frames_of_a_submodule_or_an_unrelated_repo_change_nothing(libucks, repo, lamp, make_repo):
    repo.git("submodule", "add", make_repo({"README.md": "# Inner\n"}, "inner").path, "inner")
    for file in (repo / "inner/README.md", lamp / "lamp.py"):
        assert libucks.query(f'File "{file}", line 1, in f', repo).text.startswith(f"{repo.path} (")
    lamp.write({"README.md": "# Lamp\n"})
    assert "lamp" not in libucks.query(f"invoice total, as in {lamp.path}/README.md", repo).text.split("\n")[0]


@pytest.mark.parametrize(
    ("path", "found"),
    [
        (".", {"pkg/a.py", "pkg/src/b.py"}),
        ("src", {"pkg/src/b.py"}),
        ("../src", {"src/c.py"}),
        ("*.py", {"pkg/a.py", "pkg/src/b.py"}),
        ("lib", {"lib/d.py"}),
    ],
)
def test_a_relative_path_counts_from_the_current_folder(libucks, make_repo, path, found):
    repo = make_repo(dict.fromkeys(["pkg/a.py", "pkg/src/b.py", "src/c.py", "lib/d.py"], function("polish_lantern")))
    answer = libucks.json("query", "lantern", "--path", path, cwd=repo / "pkg")
    assert {passage["path"] for passage in answer["passages"]} == found


@pytest.mark.anyio
@pytest.mark.parametrize("told_by", ["query", "setup"])
async def test_the_users_excludes_hold_whoever_starts_the_daemon(own, repo, tmp_path, told_by):
    (tmp_path / "xdg/git").mkdir(parents=True)
    (tmp_path / "xdg/git/ignore").write_text("private.txt\n")
    repo.write({"private.txt": "lantern"})
    shell = {"XDG_CONFIG_HOME": str(tmp_path / "xdg"), "CODEX_HOME": str(tmp_path / "codex")}
    if told_by == "query":
        assert paths(own.ask("lantern", repo)) == ["private.txt"]
        assert own.json("query", "lantern", "--repo", repo, env=shell)["passages"] == []
    else:
        own.cli("setup", "--agent", "codex", env=shell)
    own.stop()
    async with own.mcp(cwd=repo) as client:
        assert "private.txt" not in (await call(client, query="lantern"))[0]
    assert own.json("query", "lantern", "--repo", repo, env={"SHLVL": "1"})["passages"]
