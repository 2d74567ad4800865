"""The command that trains the latent strategy."""

import sys
from typing import Annotated

import typer

from libucks_client.cli.options import Epochs, Json, NoTeacher, Repo
from libucks_client.cli.output import connect, print_json, say
from libucks_client.protocol import DEFAULT_EPOCHS

app = typer.Typer()


@app.command()
def train_adapter(
    repo: Repo = None,
    no_teacher: NoTeacher = False,
    train_receiver: Annotated[bool, typer.Option("--train-receiver", help="Then train the receiver's LoRA.")] = False,
    receiver_only: Annotated[bool, typer.Option("--receiver-only", help="Keep the adapter as it is.")] = False,
    epochs: Epochs = DEFAULT_EPOCHS,
    json: Json = False,
) -> None:
    """Train the latent strategy on a repo. If interrupted, the same command resumes."""
    with connect() as client:
        trained = client.train(
            repo,
            adapter=not receiver_only,
            receiver=train_receiver or receiver_only,
            teacher=not no_teacher,
            epochs=epochs,
        )
    if json:
        return print_json(trained)
    verb = "Resumed and trained" if trained.resumed else "Trained"
    say(f"{verb} on {trained.examples:,} questions in {trained.seconds:.0f} s")
    say(f"Held-out loss {trained.held_out_loss_before:.2f} -> {trained.held_out_loss:.2f}")
    say(f"L_sep {trained.separation:.3f}")
    say(f"The weights are in {trained.folder}")
    for warning in trained.warnings:
        print(f"libucks: {warning}", file=sys.stderr)
