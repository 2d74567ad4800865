import pytest

from libucks_client.errors import LibucksError


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["  "], "question is empty"),
        (["x", "--path", "x" * 5000], "4,096 characters"),
        (["x", "--top-k", "0"], "top_k"),
        (["x", "--max-tokens", "-5"], "max_tokens"),
        (["x", "--max-tokens", "9" * 30], "out of range"),
        (["x", "--max-tokens", "many"], "max-tokens"),
        (["x", "--strategy", "magic"], "magic"),
        (["x", "--colour"], "colour"),
    ],
)
def test_a_bad_query_gets_one_line(libucks, repo, args, cause):
    assert cause in libucks.error("query", *args, "--repo", repo)


def test_a_message_over_the_limit_is_refused(libucks, repo):
    with pytest.raises(LibucksError, match="too long"):
        libucks.query("x" * 2_000_000, repo)


def test_a_missing_repo(own, repo, tmp_path):
    assert "does not exist" in own.error("query", "x", "--repo", tmp_path / "no\nwhere")
    assert "not a folder" in own.error("query", "x", "--repo", repo / "README.md")
    assert "--repo" in own.error("query", "x", cwd=tmp_path)
    assert "cannot fetch" in own.error("init", (tmp_path / "nowhere").as_uri())


def test_an_empty_repo(libucks, make_repo):
    result = libucks.cli("query", "anything", "--repo", make_repo({}))
    assert "no files" in result.stdout
    assert result.stdout.count("\n") == 1


def test_the_home_folder_and_the_root_are_refused(own, repo):
    env = {"HOME": str(repo.path)}
    assert "refusing" in own.error("query", "x", "--repo", repo, env=env)
    assert "refusing" in own.error("query", "x", "--repo", "/", env=env)
    assert "no repo" in own.error("query", "x", cwd=repo / "src", env=env)


def test_a_daemon_that_cannot_start(own, repo):
    assert "cannot start" in own.error("query", "x", "--repo", repo, env={"LIBUCKS_HOME": str(repo / "README.md/x")})
    own.home.lock.mkdir()
    assert "daemon.lock" in own.error("query", "x", "--repo", repo)
    own.home.lock.rmdir()
    own.home.known_repos.write_text("{broken")
    assert "repos.json" in own.error("query", "x", "--repo", repo)
    assert own.home.known_repos.read_text() == "{broken"
