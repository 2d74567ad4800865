import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import psutil

from libucks_client.lifecycle import daemon_pid
from tests.support import BIN, NO_EMBEDDINGS, Libucks, eventually, function, paths, topic


def daemons_of(libucks):
    return [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if (process.info["cmdline"] or [""])[-1].endswith("libucksd")
        and (process.info["environ"] or {}).get("LIBUCKS_HOME") == str(libucks.home.folder)
    ]


def test_eight_clients_at_once_start_one_daemon(own, repo):
    with ThreadPoolExecutor(8) as pool:
        replies = set(pool.map(lambda _: own.cli("query", "invoice", "--repo", repo).stdout, range(8)))
    assert len(replies) == 1
    assert [process.pid for process in daemons_of(own)] == [own.start().pid]


def test_a_second_daemon_exits_quietly_and_the_foreground_one_stops_cleanly(own):
    with subprocess.Popen([BIN / "libucksd"], env=own.env) as first:
        eventually(lambda: own.daemon_status().state == "running")
        assert subprocess.run([BIN / "libucksd"], env=own.env, capture_output=True, timeout=60).returncode == 0
        assert own.start().pid == first.pid
        own.cli("daemon", "stop")
    assert first.returncode == 0
    assert own.json("daemon", "status")["pid"] is None
    assert "started" in (own.home.logs / "libucksd.log").read_text()


def test_a_client_outlives_a_kill_in_mid_request(own, make_repo):
    repo = make_repo({f"m{n}.py": topic(f"module{n} ledger account", 200) for n in range(200)})
    first, workers = own.start().pid, []

    def kill(progress):
        if progress and progress.done and not workers:
            workers.extend(psutil.Process(first).children())
            os.kill(first, signal.SIGKILL)

    own._on_progress = kill
    assert own.ask("module7 ledger", repo).pending == 0
    assert own.start().pid != first
    assert own.status(repo).chunks == 200 * 200
    eventually(lambda: not any(w.is_running() and w.status() != psutil.STATUS_ZOMBIE for w in workers))


def test_a_frozen_daemon_is_named_and_can_be_stopped(own, repo):
    os.kill(own.start().pid, signal.SIGSTOP)
    assert "libucks daemon stop" in own.error("query", "invoice", "--repo", repo)
    assert own.daemon_status().state == "not responding"
    own.cli("daemon", "stop")
    assert own.ask("invoice", repo).passages


def test_a_deleted_socket_or_lock_leaves_one_daemon(own, repo):
    own.start()
    own.home.socket.unlink()
    assert own.ask("invoice", repo).passages
    assert len(daemons_of(own)) == 1
    own.home.lock.unlink()
    eventually(lambda: not daemons_of(own))


def test_a_very_long_home_path(tmp_path, repo):
    with Libucks(tmp_path / ("long" * 40)) as libucks:
        assert "compute_invoice_total" in libucks.cli("query", "invoice", "--repo", repo).stdout


def test_idle_repos_and_their_workers_are_unloaded(own, repo):
    own.configure(NO_EMBEDDINGS + "[daemon]\nidle_minutes = 0.01\n")
    own.ask("invoice", repo)
    eventually(lambda: not own.daemon_status().repos and not psutil.Process(daemon_pid(own.home)).children())
    assert paths(own.ask("invoice", repo)) == ["src/billing.py"]


def test_handles_and_memory_level_off(own, repo):
    daemon = psutil.Process(own.start().pid)

    def churn(numbers):
        for number in numbers:
            repo.write({"src/counter.py": function(f"count_{number}") + topic("ledger account", 20)})
            assert f"count_{number}" in own.query(f"count_{number}", repo).text
        return daemon.num_fds(), daemon.memory_info().rss

    (handles, memory), (handles_after, memory_after) = churn(range(100)), churn(range(100, 500))
    assert handles_after <= handles + 4
    assert memory_after < memory + (20 << 20)
