import plistlib
import shutil
import socket
import subprocess

import pytest

from libucks_client.installers import service
from libucks_client.lifecycle import is_listening
from libucks_client.paths import Home
from tests.support import BIN, eventually

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-socket-activate"), reason="systemd is not installed")


@pytest.fixture
def systemctl(tmp_path):
    """A user's service manager cannot run in a container, so this one only records its commands."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/systemctl").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/commands\n')
    (tmp_path / "bin/systemctl").chmod(0o755)
    return {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "XDG_CONFIG_HOME": str(tmp_path / "config")}


@needs_systemd
def test_install_writes_units_that_systemd_accepts(own, systemctl, tmp_path):
    own.start()
    assert "not installed" in own.cli("service", "status", env=systemctl).stdout
    assert "installed and active" in own.cli("service", "install", env=systemctl).stdout
    assert own.daemon_status().pid is None
    assert "--user enable libucks.socket" in (tmp_path / "commands").read_text()
    own.cli("service", "install", env=systemctl | {"LIBUCKS_HOME": str(tmp_path / "50% odd")})
    units = sorted((tmp_path / "config/systemd/user").iterdir())
    verify = ["systemd-analyze", "--user", "verify", "--recursive-errors=no", *units]
    result = subprocess.run(verify, env=own.env | {"XDG_RUNTIME_DIR": str(tmp_path)}, capture_output=True, text=True)
    assert (len(units), result.returncode) == (2, 0), result.stderr
    assert "OOMPolicy=continue" in units[0].read_text()
    own.cli("service", "uninstall", env=systemctl)
    assert not any(unit.exists() for unit in units)


@needs_systemd
def test_socket_activation_takes_over_from_a_daemon_started_on_demand(own, repo, tmp_path):
    on_demand = own.start().pid
    own.home.socket.unlink()  # As systemd does when it starts the socket.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices:
        notices.bind(str(tmp_path / "notify"))
        notices.settimeout(60)
        variables = [f"--setenv=LIBUCKS_HOME={own.home.folder}", f"--setenv=NOTIFY_SOCKET={tmp_path / 'notify'}"]
        with subprocess.Popen(["systemd-socket-activate", "-l", own.home.socket, *variables, BIN / "libucksd"]) as unit:
            try:
                eventually(lambda: is_listening(own.home))
                assert own.ask("invoice", repo).passages
                assert notices.recv(100) == b"READY=1"
                assert own.start().pid == unit.pid != on_demand
            finally:
                unit.terminate()
    assert unit.returncode == 0
    assert own.home.socket.exists()


def test_a_daemon_leaves_a_socket_that_systemd_holds(own):
    with socket.socket(socket.AF_UNIX) as held:
        held.bind(str(own.home.socket))
        held.listen()
        inode = own.home.socket.stat().st_ino
        assert subprocess.run([BIN / "libucksd"], env=own.env, timeout=60).returncode == 0
        assert own.home.socket.stat().st_ino == inode


def test_the_plist_is_valid_for_any_home(tmp_path):
    (text,) = service.launchd(Home(tmp_path / "a <&> b")).files.values()
    plist = plistlib.loads(text.encode())
    assert plist["EnvironmentVariables"]["LIBUCKS_HOME"] == str(tmp_path / "a <&> b")
    assert plist["ProgramArguments"][-1] == "libucksd"
    assert (plist["ProcessType"], plist["KeepAlive"]) == ("Interactive", {"SuccessfulExit": False})
