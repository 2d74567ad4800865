"""Commands for notes."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from libucks_client.cli.options import Force, Json, Repo
from libucks_client.cli.output import complain, connect, print_json, print_table, say
from libucks_client.cli.saving import is_standard_output, save
from libucks_client.errors import LibucksError
from libucks_client.protocol import Note, NoteFile
from libucks_client.report import note_place, unclaimed_text

_EXPORT_NAME = "notes.json"
_ON = typer.Option(metavar="SYMBOL_OR_PATH", help="Or path:symbol, or path:line, or . for the whole repo.")
_Id = Annotated[str, typer.Argument(metavar="ID", help="Or its first four characters or more.")]

app = typer.Typer(help="Keep notes on code. They follow it, and say when it has changed.")


@app.command()
def add(
    text: str,
    on: Annotated[str, _ON],
    repo: Repo = None,
    json: Json = False,
) -> None:
    """Add a note. Adding a stale one again confirms it."""
    with connect() as client:
        note = client.remember(text, on, repo)
    print_json(note) if json else say(f"Added note {note.id} on {note_place(note)}")


@app.command("list")
def list_notes(repo: Repo = None, json: Json = False) -> None:
    """List the notes, each as current, stale or orphaned."""
    with connect() as client:
        notes, unclaimed = client.notes(repo), client.unclaimed_notes(repo)
    rows = [(note.id, note.state, note_place(note), note.text) for note in notes]
    print_json(notes) if json else print_table(rows, ("id", "state", "on", "note"))
    for others in unclaimed:
        if others.may_be_ours:
            (complain if json else say)("; ".join(unclaimed_text(others)))


@app.command()
def adopt(
    name: Annotated[str, typer.Argument(help="As `note list` or `doctor` gives it, or their repo's former path.")],
    repo: Repo = None,
) -> None:
    """Copy to this repo the notes of one that is no longer where it was."""
    with connect() as client:
        say(f"Adopted {client.adopt_notes(name, repo):,} notes")


@app.command()
def replace(
    note_id: _Id,
    text: Annotated[str | None, typer.Argument(help="Default: the text that it has.")] = None,
    on: Annotated[str | None, _ON] = None,
    repo: Repo = None,
    json: Json = False,
) -> None:
    """Give a note another text or place, and print what it said."""
    from libucks_client.notes import replaced_text

    with connect() as client:
        replaced = client.replace_note(note_id, text, repo, on=on)
    print_json(replaced) if json else say(replaced_text(replaced.old, replaced.new))


@app.command()
def remove(note_id: _Id, repo: Repo = None, json: Json = False) -> None:
    """Remove a note, and print what it said."""
    from libucks_client.notes import removed_text

    with connect() as client:
        note = client.remove_note(note_id, repo)
    print_json(note) if json else say(removed_text(note))


@app.command()
def export(
    name: Annotated[
        str, typer.Argument(metavar="[FILE]", help=f"Or FOLDER/, for {_EXPORT_NAME} there. Default: standard output.")
    ] = "-",
    repo: Repo = None,
    force: Force = False,
) -> None:
    """Write the notes as JSON."""
    from libucks_client.notes import encode_notes

    with connect() as client:
        notes = client.export_notes(repo)
    content = encode_notes(NoteFile(1, notes))
    file = _file_named(name)
    if not is_standard_output(file):
        save(file, content, partial(_lost_by_export, notes), force=force)
        say(f"Wrote {len(notes):,} notes to {file}")
    else:
        sys.stdout.buffer.write(content)


def _file_named(name: str) -> Path:
    """It is taken as text, since a `Path` drops the slash that makes it a folder."""
    is_folder = name.endswith((os.sep, f"{os.sep}."))
    return Path(name, _EXPORT_NAME) if is_folder else Path(name)


def _lost_by_export(notes: list[Note], present: bytes) -> str:
    from libucks_client.notes import decode_notes

    try:
        earlier = decode_notes(present, "").notes
    except LibucksError:
        return "is not an export of notes"
    lost = {(note.id, note.text) for note in earlier} - {(note.id, note.text) for note in notes}
    return f"has notes that this repo lacks ({len(lost):,})" if lost else ""


@app.command("import")
def import_notes(
    name: Annotated[str, typer.Argument(metavar="FILE", help="An export, its FOLDER/, or - for standard input.")],
    repo: Repo = None,
) -> None:
    """Add the notes of an export to those that the repo has."""
    from libucks_client.notes import decode_notes

    file = _file_named(name)
    notes = decode_notes(sys.stdin.buffer.read() if name == "-" else file.read_bytes(), file).notes
    with connect() as client:
        new = client.import_notes(notes, repo)
    say(f"Imported {new:,} notes; {len(notes) - new:,} were there already")
