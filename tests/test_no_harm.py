"""What libucks writes, signals and sends leaves the user's other things as they were."""

import fcntl
import json
import os
import stat
import subprocess
import sys
import tomllib

import pytest

from libucks_client import lifecycle
from tests.stand_in import StandIn
from tests.support import NO_EMBEDDINGS, SAMPLE, Repo, function
from tests.test_early_start import hook_files, wait_for

COMMANDS = [("note", "export"), ("map", "--html")]


@pytest.mark.parametrize("command", COMMANDS)
def test_output_replaces_only_its_own_kind(libucks, repo, tmp_path, command):
    file = tmp_path / "out"
    file.write_text("my thesis")
    assert "--force" in libucks.error(*command, file, "--repo", repo)
    assert file.read_text() == "my thesis"
    libucks.cli(*command, file, "--force", "--repo", repo)
    libucks.remember("Gently.", "is_expired", repo)
    libucks.cli(*command, file, "--repo", repo)
    assert "Gently." in file.read_text()
    assert "not a regular file" in libucks.error(*command, tmp_path, "--force", "--repo", repo)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_pipe_is_written_to_and_not_replaced(libucks, repo, tmp_path, command):
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "nothing is reading" in libucks.error(*command, pipe, "--repo", repo)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    libucks.cli(*command, pipe, "--repo", repo)
    assert os.read(reader, 1) in (b"{", b"<")
    assert stat.S_ISFIFO(pipe.stat().st_mode)
    os.close(reader)


def test_an_export_never_loses_a_note(libucks, repo, tmp_path):
    note = libucks.remember("Gently.", "is_expired", repo)
    libucks.cli("note", "export", tmp_path / "notes.json", "--repo", repo)
    libucks.remove_note(note.id, repo)
    assert "has notes that this repo lacks" in libucks.error("note", "export", tmp_path / "notes.json", "--repo", repo)
    assert "Gently." in (tmp_path / "notes.json").read_text()


def test_a_pid_from_another_host_is_not_signalled(own, repo):
    with subprocess.Popen(["sleep", "60"]) as bystander, own.home.lock.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(bystander.pid, file=lock, flush=True)
        for command in (("daemon", "stop"), ("query", "invoice", "--repo", repo)):
            assert "another host" in own.error(*command)
        assert own.json("daemon", "status")["pid"] is None
        assert bystander.poll() is None
        bystander.kill()


def test_a_client_that_was_told_to_upgrade_spares_a_newer_daemon(own):
    old = own.start().pid
    own.stop()
    new = own.start().pid
    own._stop_if_outdated()
    assert not lifecycle.stop_daemon(own.home, only=old)
    assert own.start().pid == new


@pytest.mark.parametrize("provider", ["anthropic", "openai", "ollama"])
@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks5")])
def test_source_for_this_machine_goes_to_no_proxy(own, repo, stand_in, provider, variable, scheme):
    own.configure(NO_EMBEDDINGS + stand_in.config(provider))
    with StandIn() as proxy:
        env = {variable: f"{scheme}://127.0.0.1:{proxy.server_port}", "NO_PROXY": "", "no_proxy": ""}
        answer = own.json("query", "invoice total", "--strategy", "text", "--repo", repo, env=env)
        proxy.shutdown()
    assert (answer["answer"], proxy.requests) == (stand_in.usual["text"], [])


@pytest.mark.parametrize(
    ("agent", "file", "edit"),
    [
        ("codex", ".codex/config.toml", lambda text: f"{text}# Slow.\ntimeout = 30 # Why.\n\n# Mine.\n[tui]\na = 1\n"),
        ("zed", ".zed/settings.json", lambda text: text.replace('"args"', '// Slow.\n"a": 3, /* Why. Mine. */ "args"')),
    ],
)
def test_comments_outlive_an_update_and_a_removal(own, repo, agent, file, edit):
    own.cli("setup", "--agent", agent, "--repo", repo)
    repo.write({file: edit((repo / file).read_text()).replace("/bin/libucks", "/old/libucks")})
    for options in ((), ("--remove",)):
        own.cli("setup", "--agent", agent, "--repo", repo, *options)
        text = (repo / file).read_text()
        assert all(comment in text for comment in ("Slow.", "Why.", "Mine."))
        assert ("/bin/libucks" in text) == (not options)
    assert "libucks" not in text
    assert agent != "codex" or tomllib.loads(text) == {"tui": {"a": 1}}


def test_a_new_agent_config_obeys_the_umask(own, repo):
    before = os.umask(0o077)
    try:
        own.cli("setup", "--agent", "claude", "--repo", repo)
    finally:
        os.umask(before)
    assert "libucks" in json.loads((repo / ".mcp.json").read_text())["mcpServers"]
    assert stat.S_IMODE((repo / ".mcp.json").stat().st_mode) == 0o600


@pytest.mark.parametrize("lfs_first", [True, False])
def test_git_lfs_keeps_its_hooks(libucks, repo, with_lfs, lfs_first):
    if lfs_first:
        repo.git("lfs", "install", "--local")
    libucks.init(repo)
    libucks.cli("install-hooks", "--repo", repo, env=with_lfs)
    repo.git("lfs", "install", "--local")
    repo.write({"new.py": function("new")})
    repo.commit()
    wait_for(repo, "new.py")


@pytest.mark.parametrize("where", ["tracked", "global"])
def test_hooks_that_others_use_need_a_word_and_get_no_machine_path(libucks, repo, tmp_path, where):
    folder = repo / ".githooks" if where == "tracked" else tmp_path / "hooks"
    Repo(folder).write({"post-rewrite": "#!/bin/sh\nexit 0\n"})
    (folder / "post-rewrite").chmod(0o755)
    repo.commit()
    repo.git("config", "core.hooksPath", folder)
    before = hook_files(folder)
    libucks.init(repo)
    assert "--shared" in libucks.cli("install-hooks", "--repo", repo).stdout
    assert hook_files(folder) == before
    assert str(folder) in libucks.cli("install-hooks", "--shared", "--repo", repo).stdout
    written = b"".join(content for content, _ in hook_files(folder).values()).decode()
    assert sys.executable not in written
    assert str(libucks.home.folder) not in written
    repo.write({"new.py": function("new")})
    repo.commit()
    wait_for(repo, "new.py")
    installed = hook_files(folder)
    libucks.cli("install-hooks", "--remove", "--repo", repo)
    assert hook_files(folder) == (installed if where == "global" else before)
    libucks.cli("install-hooks", "--remove", "--shared", "--repo", repo)
    assert hook_files(folder) == before
    assert "libucks" not in repo.git("config", "--local", "--name-only", "--list")


@pytest.mark.parametrize("options", [(), ("--sparse-index",)])
@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_nothing(libucks, make_repo, tmp_path, options, left_out):
    origin = make_repo(SAMPLE | {"far/.gitignore": "*.log\n", "far/deep/a.py": function("far")})
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.git("clone", f"--filter={left_out}", "--sparse", origin.path.as_uri(), tmp_path / "partial")
    partial = Repo(tmp_path / "partial")
    partial.git("sparse-checkout", "set", *options, "src")
    partial.write({"far/new.txt": "invoice"})
    packs = set((partial / ".git/objects/pack").iterdir())
    assert "compute_invoice_total" in libucks.ask("invoice total", partial).text
    libucks.why("far/new.txt", partial)
    assert set((partial / ".git/objects/pack").iterdir()) == packs
