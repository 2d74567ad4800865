"""The default install, as pip makes it in a venv of its own, away from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import NO_EMBEDDINGS, Repo, eventually, function

pytestmark = pytest.mark.xdist_group("install")
PROJECT = Repo(Path(__file__).parents[1])
MAX_BYTES = 550_000_000


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    yield folder
    shutil.rmtree(folder)


def install(venv, scratch, *, from_git):
    """Gives its site-packages. A later install finds the dependencies there already."""
    pip = [venv / "bin/pip", "-q"]
    names = PROJECT.git("ls-files", "-z", "-co", "--exclude-standard").split("\0")
    copy = Repo.create(scratch / "copy", {n: (PROJECT / n).read_bytes() for n in names if (PROJECT / n).is_file()})
    wanted = f"git+{copy.path.as_uri()}"
    if from_git:
        subprocess.run([*pip, "uninstall", "-y", "libucks"], check=True)
    else:
        subprocess.run([*pip, "wheel", "--no-deps", "-w", scratch, copy], check=True)
        (wanted,) = scratch.glob("*.whl")
    subprocess.run([*pip, "install", "--no-compile", wanted], check=True)
    shutil.rmtree(scratch)
    return next(venv.glob("lib/*/site-packages"))


@pytest.fixture(scope="module")
def site(venv, tmp_path_factory):
    return install(venv, tmp_path_factory.mktemp("source"), from_git=False)


@pytest.fixture
def run(own, repo, venv, site, tmp_path_factory):
    def run(*args, check=True):
        env = {name: value for name, value in own.env.items() if name not in ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE")}
        env["PYTHONPYCACHEPREFIX"] = str(tmp_path_factory.getbasetemp() / "compiled")  # It is no part of the size.
        result = subprocess.run([venv / "bin/libucks", *args], cwd=repo, env=env, capture_output=True, text=True)
        assert (result.returncode == 0) == check, result.stdout + result.stderr
        return result.stdout + result.stderr

    return run


def test_it_is_small_has_no_torch_and_finds_by_meaning(own, repo, venv, site, run):
    assert sum(file.lstat().st_blocks * 512 for file in venv.rglob("*")) < MAX_BYTES
    assert not {"torch", "transformers", "sentence_transformers", "peft"} & {file.name for file in site.iterdir()}
    repo.write({"src/pets.py": function("feed_puppy", "return dog.eat(kibble)")})
    assert "feed_puppy" not in run("query", "hungry canine meal")
    own.configure("")
    run("init", "--wait")
    eventually(lambda: "feed_puppy" in run("query", "hungry canine meal"))


def test_it_has_its_files_and_an_upgrade_replaces_the_running_daemon(own, tmp_path, site, run):
    assert "compute_invoice_total" in run("query", "invoice total")
    assert "installed" in run("install-hooks")
    assert "Wrote" in run("map", "--html", tmp_path / "map.html")
    assert (site / "mcp_shim/tools_v1.json").exists()
    assert (site / "libucks_client/templates/systemd/libucks.socket").exists()
    old = own.daemon_status().pid
    os.utime(site / "libucksd/index/store.py")  # As reinstalling does.
    assert "compute_invoice_total" in run("query", "invoice total")
    assert own.daemon_status().pid not in (None, old)


def test_whatever_needs_the_extra_gives_the_command(own, venv, run, stand_in):
    command = rf"run `{re.escape(str(venv))}/bin/python[\d.]* -m pip install 'libucks\[latent\]'`"
    remedy = rf"needs the \[latent\] extra; {command}"
    for strategy in ("text", "cache", "latent"):
        reply = run("query", "invoice total", "--strategy", strategy)
        assert re.fullmatch(f"No prose: .*{remedy}", reply.split("\n")[1])
        assert "compute_invoice_total" in reply
    for args in (["train-adapter"], ["train-adapter", "--cartridges"], ["warm"], ["eval", "--arms", "all"]):
        assert re.fullmatch(f"libucks: .*{remedy}\n", run(*args, check=False))
    own.configure(NO_EMBEDDINGS + 'strategy = "cache"\n')
    assert re.search(remedy, run("status"))
    assert re.search(command, run("doctor", check=False))
    own.configure('[model]\nembedding_model = "all-MiniLM-L12-v2"\n')
    assert re.search(remedy, run("init", "--wait"))
    own.configure(NO_EMBEDDINGS + stand_in.config("openai"))
    assert json.loads(run("query", "invoice total", "--strategy", "text", "--json"))["answer"]


def test_an_install_from_git_has_the_same_files_as_the_wheel(venv, site, tmp_path_factory):
    def files():
        packages = (site / name for name in ("libucksd", "libucks_client", "mcp_shim"))
        own = (file for package in packages for file in package.rglob("*") if "__pycache__" not in file.parts)
        return {file: file.read_bytes() for file in (*own, *venv.glob("bin/libucks*")) if file.is_file()}

    expected = files()
    install(venv, tmp_path_factory.mktemp("source"), from_git=True)
    assert files() == expected
    assert venv / "bin/libucks" in expected


@pytest.mark.parametrize("module", ["libucks_client.cli.main", "libucksd.__main__"])
def test_windows_is_told_to_use_wsl(module):
    code = f"import sys; sys.platform = 'win32'; sys.modules['fcntl'] = None; import {module}"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 1
    assert re.fullmatch(".*WSL.*\n", result.stderr)
