"""Commands that manage repos."""

import os
import re
import sys
from typing import Annotated

import typer

from libucks_client.cli.options import Epochs, Json, NoTeacher, Repo
from libucks_client.cli.output import complain, connect, print_json, print_table, say
from libucks_client.cli.training import train_adapter
from libucks_client.client import Client
from libucks_client.errors import LibucksError, printable
from libucks_client.protocol import DEFAULT_EPOCHS
from libucks_client.report import status_rows, status_text

app = typer.Typer()


@app.command()
def init(
    source: Annotated[str | None, typer.Argument(metavar="[PATH|URL]", help="A folder, or a git URL to clone.")] = None,
    local: Annotated[str | None, typer.Option(metavar="PATH", help="The folder to index.")] = None,
    wait: Annotated[bool, typer.Option("--wait", help="Also wait for embeddings and summaries.")] = False,
    trust: Annotated[bool, typer.Option("--trust", help="Accept the repo's own model settings.")] = False,
    watch: Annotated[bool | None, typer.Option(help="Start indexing as soon as a file is saved.")] = None,
    summaries: Annotated[bool | None, typer.Option(help="Have a model write bucket titles and prose.")] = None,
    summary_tokens: Annotated[int, typer.Option(min=1, help="The most that --summaries may spend.")] = 100_000,
    train: Annotated[bool, typer.Option("--train", help="Then train the latent strategy, both phases.")] = False,
    no_teacher: NoTeacher = False,
    epochs: Epochs = DEFAULT_EPOCHS,
) -> None:
    """Index a repo, and keep a readable view of its buckets in .libucks/."""
    if source and local:
        raise LibucksError("give either a URL or --local PATH, not both")
    with connect() as client:
        is_url = source is not None and re.match(r"\w[\w+]*://|[\w.@-]+:", source) and not os.path.exists(source)
        located = client.locate(client.clone(source) if source and is_url else source or local)
    root = os.fsdecode(located.root)
    if located.untrusted_table and (trust or _asks_trust(located.untrusted_table)):
        Client().trust(root, located.untrusted_table)
    allowance = summary_tokens if summaries else 0
    with connect() as client:
        status = client.init(root, wait=wait, watch=watch, summary_tokens=None if summaries is None else allowance)
    say(f"Indexed {status.repo}")
    say(
        f"{status.files:,} files, {status.chunks:,} chunks, {status.buckets:,} buckets, {len(status.skipped):,} skipped"
    )
    unavailable = [
        f"{m.name} is unavailable: {m.reason}"
        for m in status.models
        if m.state == "unavailable" and m.role == "embedding"
    ]
    for warning in (*status.warnings, *unavailable):
        complain(warning)
    if is_url:
        say("Ask with --repo and that path, or make it the default with `libucks use`.")
    if train:
        train_adapter(root, no_teacher, train_receiver=True, epochs=epochs)


def _asks_trust(table: str) -> bool:
    print("This repo's .libucks/config.toml chooses models:\n", file=sys.stderr)
    print(*(f"    {printable(line)}" for line in table.split("\n")), "", sep="\n", file=sys.stderr)
    return sys.stdin.isatty() and typer.confirm("Use these settings?", err=True)


@app.command()
def status(
    repo: Repo = None,
    why: Annotated[str | None, typer.Option(metavar="PATH", help="Say why this file is in or out.")] = None,
    json: Json = False,
) -> None:
    """Show a repo's buckets, pending work, skipped files and models."""
    if why is not None:
        with connect() as client:
            verdict = client.why(why, repo)
        state = "indexed" if verdict.indexed else "not indexed"
        return print_json(verdict) if json else say(f"{verdict.path} is {state}: {verdict.reason}")
    with connect() as client:
        result = client.status(repo)
    if json:
        print_json(result)
    elif sys.stdout.isatty():
        print_table(status_rows(result))
    else:
        print(status_text(result))


@app.command()
def use(path: str) -> None:
    """Set the repo for calls that name none and are made outside git."""
    say(f"Using {Client().use(path)}")


@app.command()
def repos(json: Json = False) -> None:
    """List the indexed repos with their sizes."""
    found = Client().repos()
    if json:
        return print_json(found)
    rows = [
        (r.path, f"{r.files:,}", f"{r.bytes / 1e6:.1f}", f"{r.own_bytes / 1e6:.1f}", r.last_update or "never")
        for r in found
    ]
    print_table(rows, ("repo", "files", "MB", "MB unshared", "last update"))


@app.command()
def forget(
    path: Annotated[str | None, typer.Argument(help="The repo, which need not exist any more.")] = None,
    repo: Annotated[str | None, typer.Option(metavar="PATH", help="The same as the argument.")] = None,
) -> None:
    """Remove a repo's index and view. Its files and its config stay."""
    named = path or repo
    if not named:
        raise LibucksError("name the repo to forget; `libucks repos` lists them")
    say(f"Forgot {Client().forget(named)}")
