"""The product as pip installs it, away from the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support import Repo

PROJECT = Repo(Path(__file__).parents[1])


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_answers_and_an_upgrade_replaces_the_running_daemon(own, repo, tmp_path, source):
    names = PROJECT.git("ls-files", "-z", "-co", "--exclude-standard").split("\0")
    copy = Repo.create(tmp_path / "copy", {n: (PROJECT / n).read_bytes() for n in names if (PROJECT / n).is_file()})
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    # Borrow the dependencies. A path in a .pth file is not searched for more .pth files, so the checkout stays out.
    (site,) = venv.glob("lib/*/site-packages")
    pip = [sys.executable, "-m", "pip", "-q"]
    wanted = f"git+{copy.path.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, copy], check=True)
        (wanted,) = tmp_path.glob("*.whl")
    install = [*pip, "--python", venv / "bin/python", "install", "--no-deps", "--force-reinstall", wanted]
    subprocess.run(install, check=True)
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(copy)

    def run(*args):
        env = {name: value for name, value in own.env.items() if name != "PYTHONPATH"}
        return subprocess.run([venv / "bin/libucks", *args], cwd=repo, env=env, capture_output=True, check=True).stdout

    assert b"compute_invoice_total" in run("query", "invoice total")
    assert b"installed" in run("install-hooks")
    assert b"Wrote" in run("map", "--html", tmp_path / "map.html")
    assert (site / "mcp_shim/tools_v1.json").exists()
    assert (site / "libucks_client/templates/systemd/libucks.socket").exists()
    old = own.daemon_status().pid
    os.utime(site / "libucksd/index/store.py")  # As reinstalling does.
    assert b"compute_invoice_total" in run("query", "invoice total")
    assert own.daemon_status().pid not in (None, old)
