"""Hooks and the watcher. Each is seen to work when the view changes with no query asked."""

import os
import shutil
import time

import pytest

from libucks_client.installers.hooks import HOOKS
from tests.support import NO_EMBEDDINGS, eventually, function


def wait_for(repo, path):
    def listed():
        try:
            return path in {chunk[0] for chunk in repo.chunks()}
        except FileNotFoundError:
            return False

    eventually(listed)


def hook_files(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mode) for file in folder.iterdir() if file.is_file()}


def test_commit_checkout_merge_and_rewrite_each_start_indexing(libucks, repo, without_lfs):
    for name in ("checkout", "merge"):
        repo.git("switch", "-c", name)
        repo.write({f"{name}.py": function(name)})
        repo.commit()
    repo.git("switch", "main")
    libucks.init(repo)
    libucks.cli("install-hooks", "--repo", repo, env=without_lfs)
    repo.git("switch", "checkout")
    wait_for(repo, "checkout.py")
    repo.git("merge", "merge")
    wait_for(repo, "merge.py")
    repo.write({"commit.py": function("commit")})
    repo.commit()
    wait_for(repo, "commit.py")
    (repo / ".git/hooks/post-commit").unlink()
    repo.write({"rewrite.py": function("rewrite")})
    repo.git("commit", "--amend", "-m", "amended")
    wait_for(repo, "rewrite.py")


@pytest.mark.parametrize("folder", [".git/hooks", "own hooks"])
def test_others_hooks_keep_working_and_get_their_bytes_back(libucks, repo, folder, without_lfs):
    repo.git("config", "core.hooksPath", folder)
    theirs = {
        "post-commit": "#!/usr/bin/env bash\nset -eu\ntouch ran-shell\nexit 0",
        "post-checkout": "#!/usr/bin/env python3\nopen('ran-python', 'w')\n",
    }
    for name, text in theirs.items():
        repo.write({f"{folder}/{name}": text})
        (repo / folder / name).chmod(0o750)
    before = hook_files(repo / folder)
    libucks.init(repo)
    assert "not a shell script" in libucks.cli("install-hooks", "--repo", repo, env=without_lfs).stdout
    installed = hook_files(repo / folder)
    assert installed.keys() >= set(HOOKS)
    libucks.cli("install-hooks", "--repo", repo, env=without_lfs)
    assert hook_files(repo / folder) == installed
    repo.write({"new.py": function("new")})
    repo.commit()
    wait_for(repo, "new.py")
    repo.git("switch", "-c", "other")
    assert (repo / "ran-shell").exists()
    assert (repo / "ran-python").exists()
    libucks.cli("install-hooks", "--repo", repo, "--remove")
    assert hook_files(repo / folder) == before


def test_hooks_are_silent_with_no_daemon_or_no_libucks(own, repo, without_lfs):
    own.cli("install-hooks", "--repo", repo, env=without_lfs)
    own.stop()
    assert repo.git("switch", "-qc", "one") == ""
    hook = repo / ".git/hooks/post-checkout"
    hook.write_text(hook.read_text().replace("python", "removed"))
    assert repo.git("switch", "-qc", "two") == ""
    assert own.daemon_status().pid is None


@pytest.mark.parametrize("in_git", [True, False])
def test_the_watcher_follows_saves_and_new_folders(own, repo, in_git):
    if in_git:
        own.cli("init", "--local", repo, "--watch")
    else:
        shutil.rmtree(repo / ".git")
        own.configure(NO_EMBEDDINGS + "[index]\nwatch = true\n")
        own.init(repo)
    for path in ("src/new.py", os.fsdecode(b"caf\xe9.py"), "a/b/c.py", "a/b/d.py"):
        repo.write({path: function("polish_lantern")})
        wait_for(repo, os.fsencode(path).decode(errors="backslashreplace"))
    time.sleep(2)
    (repo / "empty").mkdir()
    time.sleep(2)  # Long enough for the folder to be seen with nothing in it.
    repo.write({"empty/late.py": function("polish_lantern")})
    wait_for(repo, "empty/late.py")
