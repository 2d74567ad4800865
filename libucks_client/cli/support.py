"""Commands for finding out what is wrong."""

import json as json_module
from collections import deque
from typing import Annotated

import typer

from libucks_client.cli.options import Json, Repo
from libucks_client.cli.output import print_json, print_table, say
from libucks_client.client import Client
from libucks_client.paths import Home

app = typer.Typer()


@app.command()
def doctor(repo: Repo = None, json: Json = False) -> None:
    """Check the daemon, store, models, hooks, service and agent configs. Exits with 1 on a fault."""
    from libucks_client.doctor import checks

    found = checks(Client(), repo)
    if json:
        print_json(found)
    else:
        print_table([(c.name, c.state, f"{c.detail}; {c.remedy}" if c.remedy else c.detail) for c in found])
    if any(check.state == "fault" for check in found):
        raise typer.Exit(1)


@app.command()
def logs(lines: Annotated[int, typer.Option("--lines", "-n", min=1, help="How many, from the end.")] = 50) -> None:
    """Show the end of the daemon's log, and what it said if it could not start. Starts nothing."""
    home = Home()
    files = [file for file in (home.current_log, home.startup_log) if file.exists() and file.stat().st_size]
    for file in files:
        say(f"==> {file.resolve()}")
        with file.open(errors="replace") as log:
            for line in deque(log, lines):
                say(line.rstrip("\n"))
    if not files:
        say(f"Nothing has been logged in {home.logs}")


@app.command()
def config(repo: Repo = None, json: Json = False) -> None:
    """Show each setting and where it came from."""
    settings = Client().config(repo)
    if json:
        return print_json(settings)
    print_table([(s.key, json_module.dumps(s.value), s.source) for s in settings], ("setting", "value", "from"))
