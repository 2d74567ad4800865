"""Commands that show a repo's buckets."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from libucks_client.cli.options import Force, Json, Repo
from libucks_client.cli.output import connect, print_json, say
from libucks_client.cli.saving import is_standard_output, save
from libucks_client.errors import printable
from libucks_client.protocol import MappedBucket
from libucks_client.report import note_place
from libucks_client.words import counted

app = typer.Typer()


@app.command("map")
def show_map(
    repo: Repo = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a page that works offline.")] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Show the buckets as a tree, with their labels and sizes."""
    with connect() as client:
        found = client.map(repo, detailed=html is not None)
    if html:
        from libucks_client.map_page import is_page, page_of

        if is_standard_output(html):
            return print(page_of(found).decode(), end="")
        save(html, page_of(found), lambda present: "" if is_page(present) else "is not an earlier map", force=force)
        say(f"Wrote {counted(len(found.buckets), 'bucket')} to {html}")
    elif json:
        print_json(found)
    else:
        print("\n".join(map(printable, [f"{found.repo}  {_size(found.buckets)}", *_tree(found.buckets, 0, "")])))


@app.command()
def show(
    bucket: Annotated[str, typer.Argument(help="Its id, the start of that, or part of its label.")],
    repo: Repo = None,
    json: Json = False,
) -> None:
    """Show one bucket: its prose, files, links and notes."""
    with connect() as client:
        found = client.bucket(bucket, repo)
    if json:
        return print_json(found)
    lines = [f"{found.bucket_id}  {found.label}  ({found.tokens:,} tokens)", "", *found.prose.split("\n")]
    for file in found.files:
        lines += ["", f"{file.path}  ({file.tokens:,} tokens)"]
        lines += [f"  {start}-{end}  {name}".rstrip() for start, end, name in file.spans]
    if found.links:
        links = [f"{other} ({weight:,})" for other, weight in zip(found.links, found.link_weights, strict=True)]
        lines += ["", f"Uses buckets {', '.join(links)}"]
    lines += [f"NOTE {note.id} ({note.state}) on {note_place(note)}: {note.text}" for note in found.notes]
    print("\n".join(map(printable, lines)))


def _size(buckets: list[MappedBucket]) -> str:
    return f"({counted(len(buckets), 'bucket')}, {sum(b.tokens for b in buckets):,} tokens)"


def _tree(buckets: list[MappedBucket], depth: int, margin: str) -> Iterator[str]:
    entries: list[tuple[str, list[MappedBucket]]] = []
    folders: dict[str, list[MappedBucket]] = {}
    for bucket in buckets:
        if below := bucket.folder.split("/")[depth:] if bucket.folder else []:
            folders.setdefault(below[0], []).append(bucket)
        else:
            entries.append((f"{bucket.bucket_id}  {bucket.label}  ({bucket.tokens:,})", []))
    entries += [(f"{name}/  {_size(inside)}", inside) for name, inside in folders.items()]
    for number, (text, inside) in enumerate(entries, 1):
        is_last = number == len(entries)
        yield margin + ("└─ " if is_last else "├─ ") + text
        yield from _tree(inside, depth + 1, margin + ("   " if is_last else "│  "))
