"""What the CLI shows on a terminal. Imported only there, since rich is slow to load."""

from collections.abc import Sequence
from itertools import groupby

import rich.progress
from rich.console import Console
from rich.live import Live
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from libucks_client.errors import printable
from libucks_client.protocol import Answer, Progress


class ProgressBar:
    """A bar, or a model's prose as it is written. It leaves nothing behind."""

    def __init__(self) -> None:
        console = Console(stderr=True)
        self._bar = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeRemainingColumn(),
            rich.progress.TextColumn("{task.fields[note]}", markup=False),
            console=console,
        )
        self._label = ""
        self._task = self._bar.add_task("", note="")
        self._live = Live(console=console, transient=True, refresh_per_second=8, redirect_stdout=False)
        self._live.start()

    def update(self, progress: Progress) -> None:
        if progress.label != self._label:
            self._bar.remove_task(self._task)
            self._task = self._bar.add_task(printable(progress.label), total=None, completed=progress.done, note="")
            self._label = progress.label
        self._bar.update(self._task, completed=progress.done, total=progress.total or None, note=progress.note)
        self._live.update(Text("\n".join(map(printable, progress.prose.split("\n")))) if progress.prose else self._bar)

    def close(self) -> None:
        self._live.stop()


def show_answer(answer: Answer) -> None:
    console = Console(highlight=False, soft_wrap=True)
    head, *sections = answer.text.removesuffix("\n").split("\n\n## ")
    for number, line in enumerate(head.split("\n")):
        console.print(Text(printable(line), "" if number else "bold"))
    for path, *lines in (section.split("\n") for section in sections):
        console.print(Text(f"\n{path}", "bold cyan"))
        syntax = Syntax("", Syntax.guess_lexer(path), theme="ansi_dark", background_color="default")
        # Each run of consecutive lines is highlighted alone, or a string left open would colour the next.
        for _, run in groupby(enumerate(lines), lambda item: _line_number(item[1]) - item[0]):
            numbers, _, code = zip(*(line.partition("\t") for _, line in run), strict=True)
            highlighted = syntax.highlight("\n".join(map(printable, code))).split("\n", allow_blank=True)
            for label, text in zip(numbers, highlighted, strict=False):
                if label.isdigit():
                    console.print(Text.assemble((f"{label:>5}  ", "dim"), text))
                else:
                    console.print(Text(printable(label), "yellow" if label.startswith("NOTE") else "cyan"))


def _line_number(line: str) -> int:
    return int(number) if (number := line.partition("\t")[0]).isdigit() else -1


def show_table(rows: Sequence[Sequence[str]], header: Sequence[str] = ()) -> None:
    table = Table(show_header=bool(header), box=None, pad_edge=False)
    for number, name in enumerate(header or [""] * len(rows[0] if rows else ())):
        table.add_column(name, overflow="fold", style="" if number else "cyan")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)
