"""Commands that prepare the model strategies."""

from typing import Annotated

import typer

from libucks_client.cli.options import Epochs, Json, NoTeacher, Repo, Within
from libucks_client.cli.output import complain, connect, print_json, say
from libucks_client.errors import LibucksError
from libucks_client.protocol import DEFAULT_EPOCHS

app = typer.Typer()


@app.command()
def train_adapter(
    repo: Repo = None,
    no_teacher: NoTeacher = False,
    train_receiver: Annotated[bool, typer.Option("--train-receiver", help="Then train the receiver's LoRA.")] = False,
    receiver_only: Annotated[bool, typer.Option("--receiver-only", help="Keep the adapter as it is.")] = False,
    cartridges: Annotated[bool, typer.Option("--cartridges", help="Train the cache strategy's instead.")] = False,
    buckets: Annotated[int | None, typer.Option(help="With --cartridges: only so many, the largest first.")] = None,
    epochs: Epochs = DEFAULT_EPOCHS,
    json: Json = False,
) -> None:
    """Train the latent strategy on a repo. If interrupted, the same command resumes."""
    if (cartridges and (train_receiver or receiver_only)) or (buckets is not None and not cartridges):
        raise LibucksError("--cartridges goes with --buckets, and not with the receiver's options")
    if cartridges:
        return _train_cartridges(repo, epochs, buckets, json)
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
        complain(warning)


def _train_cartridges(repo: str | None, epochs: int, buckets: int | None, json: bool) -> None:
    with connect() as client:
        done = client.train_cartridges(repo, epochs=epochs, buckets=buckets)
    if json:
        return print_json(done)
    say(f"{done.buckets:,} buckets have cartridges; {done.trained:,} were trained in {done.seconds:.0f} s")
    if done.trained:
        say(f"Held-out loss {done.held_out_loss_before:.2f} -> {done.held_out_loss:.2f}")


@app.command()
def warm(repo: Repo = None, path: Within = None, json: Json = False) -> None:
    """Have the local model read a repo now, so that the cache strategy answers at once."""
    with connect() as client:
        warmed = client.warm(repo, path=path)
    if json:
        return print_json(warmed)
    rest = "; raise cache.disk_mb for the rest" if warmed.chunks < warmed.of else ""
    say(f"{warmed.chunks:,} of {warmed.of:,} chunks are cached, in {warmed.bytes / 1e6:,.0f} MB{rest}")
