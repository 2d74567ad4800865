"""Options that several commands take."""

from typing import Annotated

import typer

REPO_HELP = "Default: $LIBUCKS_REPO_PATH, the current git worktree, or the one set by `use`."
Repo = Annotated[str | None, typer.Option(metavar="PATH", help=REPO_HELP)]
Within = Annotated[str | None, typer.Option("--path", metavar="PATH", help="Only this file, folder or pattern.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the file, whatever it holds.")]
MaxTokens = Annotated[int, typer.Option(help="The reply's budget, at 4 characters a token.")]
TopK = Annotated[int | None, typer.Option(help="How many buckets may give passages. Default: the config's, or 3.")]
Strategy = Annotated[str | None, typer.Option(help="Default: the config's, or verbatim.")]
NoTeacher = Annotated[bool, typer.Option("--no-teacher", help="Take targets from the syntax tree alone.")]
Epochs = Annotated[int, typer.Option(help="Passes over the training questions.")]
