"""Commands that wire libucks into git and the service manager."""

import os
from pathlib import Path
from typing import Annotated

import typer

from libucks_client.cli.options import Repo
from libucks_client.cli.output import print_table, say
from libucks_client.client import Client
from libucks_client.paths import Home

app = typer.Typer()
service_app = typer.Typer(help="Have systemd or launchd start the daemon.")
app.add_typer(service_app, name="service")


@app.command()
def install_hooks(
    repo: Repo = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take them out again.")] = False,
    shared: Annotated[bool, typer.Option("--shared", help="Also change hooks that are tracked or global.")] = False,
) -> None:
    """Start indexing after each commit, checkout, merge and rewrite. Answers are current without them too."""
    from libucks_client.installers.hooks import Hooks

    client = Client()
    hooks = Hooks(Path(os.fsdecode(client.locate(repo).root)), client.home)
    print_table(list(hooks.remove(shared=shared) if remove else hooks.install(shared=shared)))


@service_app.command()
def install() -> None:
    """Write the service's files and start it."""
    from libucks_client.installers import service

    service.install(service.native(Home()), Home())
    status()


@service_app.command()
def uninstall() -> None:
    """Stop the service and remove its files."""
    from libucks_client.installers import service

    service.uninstall(service.native(Home()))
    status()


@service_app.command()
def status() -> None:
    """Say whether the service is installed and active."""
    from libucks_client.installers import service

    native = service.native(Home())
    say(f"{native.manager}: {service.state(native)}")
