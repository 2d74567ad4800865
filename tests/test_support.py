"""The commands for finding out what is wrong."""

import json
import os
import signal

from tests.support import NO_EMBEDDINGS


def faults(libucks, repo, user):
    result = libucks.cli(
        "doctor", "--repo", repo, "--json", env={"HOME": str(user), "XDG_CONFIG_HOME": ""}, check=False
    )
    found = {check["name"]: check["remedy"] for check in json.loads(result.stdout) if check["state"] == "fault"}
    assert result.returncode == bool(found)
    assert all(found.values())
    return found


def test_doctor_names_each_fault_with_its_remedy(own, repo, tmp_path):
    user = tmp_path / "user"
    assert faults(own, repo, user) == {}
    own.cli("install-hooks", "--repo", repo, env={"LIBUCKS_HOME": str(own.home.folder)})
    hook = repo / ".git/hooks/post-rewrite"
    hook.write_text(hook.read_text().replace("python", "gone"))
    repo.write({".mcp.json": '{"mcpServers": {"libucks": {"command": "/gone/libucks"}}}', ".zed/settings.json": "{"})
    own.configure(NO_EMBEDDINGS + 'strategy = "latent"\n')
    own.home.folder.chmod(0o755)
    found = faults(own, repo, user)
    assert found.keys() == {"hooks", "claude", "zed", "weights", "socket"}
    assert "libucks setup --agent claude --repo" in found["claude"]
    own.configure("[model")
    assert "config" in faults(own, repo, user)
    os.kill(own.start().pid, signal.SIGSTOP)
    assert "daemon stop" in faults(own, repo, user)["daemon"]


def test_why_a_file_is_in_or_out(libucks, repo):
    files = {".gitignore": "*.log\n", "a.log": "x", "id_rsa": "x", "old/a.py": "x = 1"}
    repo.write(files | {".libucks/config.toml": '[index]\nexclude = ["old/"]\n'})
    for path, words in {
        "auth.py": "src/auth.py is indexed: read as python",
        "src": "a folder with 2 indexed files",
        "a.log": "git ignores it (.gitignore:1:*.log)",
        "id_rsa": "key file",
        str(repo / "old/a.py"): "index.exclude has old/",
        "nothing.py": "no such file",
        "/etc/passwd": "outside the repo",
    }.items():
        assert words in libucks.cli("status", "--why", path, cwd=repo / "src").stdout


def test_config_says_where_each_setting_came_from_and_hides_keys(libucks, repo):
    libucks.configure(NO_EMBEDDINGS + '[routing]\ntop_k = 5\n[openai]\napi_key = "made-up"\n')
    repo.write({".libucks/config.toml": '[routing]\ntop_k = 7\n[model]\ndevice = "cpu"\n'})
    settings = {s["key"]: (s["value"], s["source"]) for s in libucks.json("config", "--repo", repo)}
    assert settings["routing.top_k"] == (7, str(repo / ".libucks/config.toml"))
    assert settings["openai.api_key"] == ("[redacted]", str(libucks.home.config))
    assert settings["model.device"] == ("auto", "default")
    assert "routing.top_k\t5\t" in libucks.cli("config").stdout


def test_logs_are_found_wherever_the_config_puts_them(own, tmp_path):
    assert "Nothing has been logged" in own.cli("logs").stdout
    own.configure(NO_EMBEDDINGS + f'[paths]\nlog_file = "{tmp_path}/elsewhere.log"\n')
    pid = own.start().pid
    own.stop()
    assert f"started, pid {pid}" in own.cli("logs").stdout
    assert own.daemon_status().pid is None


def test_the_shell_completes_commands(own):
    env = {"_LIBUCKS_COMPLETE": "complete_bash", "COMP_WORDS": "libucks note ex", "COMP_CWORD": "2"}
    assert own.cli(env=env).stdout.split() == ["export"]
