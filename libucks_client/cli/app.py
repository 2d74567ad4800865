"""Puts the commands together."""

from typing import Annotated

import typer

from libucks_client import __version__
from libucks_client.cli import asking, browsing, daemon, notes, repos, setup, support, training, wiring
from libucks_client.cli.output import complain

app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(asking.app)
app.add_typer(setup.app)
app.add_typer(repos.app)
app.add_typer(browsing.app)
app.add_typer(support.app)
app.add_typer(training.app)
app.add_typer(wiring.app)
app.add_typer(daemon.app, name="daemon")
app.add_typer(notes.app, name="note")


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """A local memory server for coding agents: ask a repo a question, get the code that answers it."""
    if version or context.invoked_subcommand is None:
        print(f"libucks {__version__}" if version else context.get_help())
        raise typer.Exit


def run() -> int:
    try:
        return int(app(prog_name="libucks", standalone_mode=False) or 0)
    except typer.Abort:
        return 130
    except typer.TyperException as error:
        complain(f"{error.format_message().rstrip('.')}; see `libucks --help`")
        return 2
