"""Puts the commands together, and turns every failure into one line."""

import io
import os
import sys
from typing import Annotated

import typer

from libucks_client import __version__
from libucks_client.cli import asking, browsing, daemon, notes, repos, setup, support, training, wiring
from libucks_client.cli.output import complain
from libucks_client.errors import LibucksError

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


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        sys.exit(app(prog_name="libucks", standalone_mode=False))
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        _fail(f"{error.format_message().rstrip('.')}; see `libucks --help`", 2)
    except LibucksError as error:
        _fail(str(error), 1)
    except BrokenPipeError:  # As with `| head`.
        os._exit(0)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)


def _fail(message: str, code: int) -> None:
    complain(message)
    sys.exit(code)
