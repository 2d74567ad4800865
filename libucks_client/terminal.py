"""What the CLI shows on a terminal. Imported only there, since rich is slow to load."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import rich.progress
from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from libucks_client.errors import printable
from libucks_client.protocol import Answer, Progress


class ProgressBar:
    def __init__(self) -> None:
        self._bar = rich.progress.Progress(
            rich.progress.SpinnerColumn(),
            rich.progress.TextColumn("{task.description}", markup=False),
            rich.progress.BarColumn(),
            rich.progress.TaskProgressColumn(),
            rich.progress.TimeRemainingColumn(),
            console=Console(stderr=True),
            transient=True,
        )
        self._label = ""
        self._task = self._bar.add_task("")
        self._bar.start()

    def update(self, progress: Progress) -> None:
        if progress.label != self._label:
            self._bar.remove_task(self._task)
            self._label, self._task = progress.label, self._bar.add_task(printable(progress.label), total=None)
        self._bar.update(self._task, completed=progress.done, total=progress.total or None)

    def close(self) -> None:
        self._bar.stop()


def show_answer(answer: Answer) -> None:
    console = Console(highlight=False, soft_wrap=True)
    opening, *prose = answer.text.split("\n\n## ")[0].split("\n")
    console.print(Text(printable(opening), "bold"))
    for line in prose:
        console.print(Text(printable(line)))
    for path, passages in groupby(answer.passages, lambda passage: passage.path):
        console.print(Text(f"\n{printable(path)}", "bold cyan"))
        syntax = Syntax("", Syntax.guess_lexer(path), theme="ansi_dark", background_color="default")
        for passage in passages:
            numbers, code = zip(*(line.split("\t", 1) for line in passage.text.split("\n")), strict=True)
            highlighted = syntax.highlight("\n".join(map(printable, code))).split("\n", allow_blank=True)
            for number, text in zip(numbers, highlighted, strict=False):
                console.print(Text.assemble((f"{number:>5}  ", "dim"), text))


def show_table(rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> None:
    table = Table(show_header=bool(header), box=None, pad_edge=False)
    for number, name in enumerate(header or ("", "")):
        table.add_column(name, overflow="fold", style="" if number else "cyan")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)
