"""Commands that control the daemon."""

import typer

from libucks_client.cli.options import Json
from libucks_client.cli.output import print_json, print_table
from libucks_client.client import Client
from libucks_client.protocol import DaemonStatus

app = typer.Typer(help="Start, stop or inspect the daemon.")


@app.command()
def start(json: Json = False) -> None:
    """Start the daemon, unless it is running."""
    _show(Client().start(), json)


@app.command()
def stop(json: Json = False) -> None:
    """Stop the daemon, whatever its version or state."""
    Client().stop()
    _show(DaemonStatus(None, "stopped"), json)


@app.command()
def status(json: Json = False) -> None:
    """Say whether the daemon is running. Starts nothing."""
    _show(Client().daemon_status(), json)


def _show(status: DaemonStatus, json: bool) -> None:
    if json:
        return print_json(status)
    rows = [("daemon", f"{status.state} (pid {status.pid})" if status.pid else status.state)]
    if status.version:
        rows += [("version", status.version), ("uptime", f"{status.uptime_s} s"), ("memory", f"{status.memory_mb} MB")]
    print_table(rows + [("repo", repo) for repo in status.repos])
