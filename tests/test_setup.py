"""Agent configs: others' content is kept, a second run changes nothing, and removal restores the bytes."""

import json
import os
import subprocess
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from libucks_client.installers.formats import Json
from tests.support import BIN

PLACES = {
    "claude": (".claude.json", ".mcp.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", ".codex/config.toml", "mcp_servers"),
    "vscode": (".config/Code/User/mcp.json", ".vscode/mcp.json", "servers"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json", "mcpServers"),
    "zed": (".config/zed/settings.json", ".zed/settings.json", "context_servers"),
}
COMMENTED = (
    '// Mine.\n{\n\t"theme": "a // b", /* é */\n\t"mcpServers": {\n\t\t"other": {"command": "x"}, // Why.\n\t},\n}\n'
)


@pytest.fixture
def user(own, tmp_path):
    (tmp_path / "user").mkdir()
    own.env |= {"HOME": str(tmp_path / "user"), "XDG_CONFIG_HOME": "", "CODEX_HOME": "", "CLAUDE_CONFIG_DIR": ""}
    return tmp_path / "user"


@pytest.mark.parametrize("agent", PLACES)
def test_each_agent_gets_its_own_format(own, user, tmp_path, agent):
    (tmp_path / "project").mkdir()
    for folder, name, scope in (
        (user, PLACES[agent][0], ()),
        (tmp_path / "project", PLACES[agent][1], ("--repo", ".")),
    ):
        command = ("setup", "--agent", agent, *scope)
        assert "would add" in own.cli(*command, "--dry-run", cwd=folder).stdout
        assert list(folder.iterdir()) == []
        own.cli(*command, cwd=folder)
        entry = (tomllib if agent == "codex" else json).loads((folder / name).read_text())[PLACES[agent][2]]["libucks"]
        assert (entry["command"], entry["args"]) == (str(BIN / "libucks"), ["serve"])
        assert entry["env"]["LIBUCKS_HOME"] == str(own.home.folder)
        own.cli(*command, "--remove", cwd=folder)
        assert list(folder.iterdir()) == []
    assert own.daemon_status().pid is None


@pytest.mark.parametrize(
    ("agent", "content"),
    [
        ("gemini", COMMENTED),
        ("gemini", "\ufeff" + COMMENTED.replace("\n", "\r\n")),
        ("gemini", '{"mcpServers":{"other":{"command":"x"}},"n":1e3}'),
        ("gemini", '{\n    "mcpServers": {\n    }\n}'),
        ("gemini", '{"mcpServers": {"libucks": {"command": "old", "env": {"other": "1"}}}}'),
        ("gemini", "// Only a comment."),
        ("gemini", ""),
        ("codex", '# Mine.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "x"  # Why.\n\n[tui]\na = 1'),
        ("codex", 'mcp_servers = { other = { command = "x" } }\r\n'),
    ],
)
def test_a_linked_dotfile_is_edited_in_place_and_restored(own, user, tmp_path, agent, content):
    file, real = user / PLACES[agent][0], tmp_path / "dotfile"
    real.write_bytes(content.encode())
    real.chmod(0o600)
    file.parent.mkdir()
    file.symlink_to(real)
    own.cli("setup", "--agent", agent)
    edited = real.read_bytes().decode()
    assert str(BIN / "libucks") in edited
    assert all(edited.count(word) == content.count(word) for word in ("other", "Mine", "Why", "é", "1e3", "\ufeff"))
    assert "already set up" in own.cli("setup", "--agent", agent).stdout
    assert real.read_bytes().decode() == edited
    own.cli("setup", "--agent", agent, "--remove")
    assert (file.is_symlink(), real.read_bytes().decode(), real.stat().st_mode & 0o777) == (True, content, 0o600)


def test_removal_keeps_what_the_agent_has_written_since(own, user):
    own.cli("setup", "--agent", "claude")
    file = user / ".claude.json"
    document = json.loads(file.read_text())
    document["mcpServers"] = {"before": {}, **document["mcpServers"]}
    file.write_text(json.dumps(document | {"later": 1}, indent=4))
    own.cli("setup", "--agent", "claude", "--remove")
    assert json.loads(file.read_text()) == {"mcpServers": {"before": {}}, "later": 1}


@pytest.mark.parametrize("content", [b'{"a": ', b"[]", b'{"mcpServers": 3}', b"{a: 1}", b"\xff\xfe{\0}\0", b"{} {}"])
def test_an_unreadable_file_is_left_alone_and_reported(own, user, content):
    (user / ".claude.json").write_bytes(content)
    assert ".claude.json cannot be read" in own.error("setup", "--agent", "claude")
    assert (user / ".claude.json").read_bytes() == content


def test_a_link_that_a_repo_ships_is_not_followed_outside(own, user, repo):
    (repo / ".mcp.json").symlink_to(user / "victim")
    repo.commit()
    assert "leads outside" in own.error("setup", "--agent", "claude", "--repo", repo)
    assert not (user / "victim").exists()


def test_with_no_agent_it_offers_what_it_finds(own, user, repo):
    (user / ".codex").mkdir()
    repo.write({"CLAUDE.md": "# Rules"})

    def run(answers, *options):
        command, env = [BIN / "libucks", "setup", *options], own.env | {"PATH": os.defpath}
        return subprocess.run(
            command, input=answers, cwd=repo, env=env, capture_output=True, text=True, check=True
        ).stdout

    assert all(word in run("") for word in ("codex", "git hooks", "CLAUDE.md", "service"))
    assert list((user / ".codex").iterdir()) == []
    run("y\n\ny\nn\n")
    assert "libucks_query" in (repo / "CLAUDE.md").read_text()
    assert (repo / ".git/hooks/post-commit").exists()
    run("y\ny\ny\n", "--remove")
    assert (repo / "CLAUDE.md").read_text() == "# Rules"
    assert not (repo / ".git/hooks/post-commit").exists()
    assert list((user / ".codex").iterdir()) == []


VALUES = st.recursive(
    st.none() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=5
)


@given(st.dictionaries(st.text(), VALUES), st.dictionaries(st.text(), VALUES), st.sampled_from([None, 2, "\t"]))
def test_any_json_keeps_its_other_values(document, servers, indent):
    form, text = Json("servers"), json.dumps(document | {"servers": servers}, indent=indent, ensure_ascii=False)
    others = form.read(text)[1]
    edited = form.put(text, {"command": "x"})
    assert json.loads(edited)["servers"]["libucks"] == {"command": "x"}
    assert form.read(edited)[1] == others
    assert form.read(form.drop(edited)) == (None, others)
