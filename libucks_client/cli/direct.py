"""The commands that agents run, kept free of Typer: it takes longer to load than a query takes to run."""

import sys
from collections.abc import Sequence
from typing import Any, Unpack

import msgspec

from libucks_client.calls import QueryOptions
from libucks_client.cli.output import connect, print_json, print_table
from libucks_client.protocol import MAX_QUERY_CHARS
from libucks_client.report import explanation_rows

_OPTIONS = {f"--{name.replace('_', '-')}": name for name in QueryOptions.__annotations__}


def ask(
    question: str,
    repo: list[str] | None,
    *,
    also: Sequence[str] = (),
    json: bool = False,
    **options: Unpack[QueryOptions],
) -> None:
    if question == "-":  # Linux limits one argument to 128 KB.
        import webencodings

        question = webencodings.decode(sys.stdin.buffer.read(4 * MAX_QUERY_CHARS + 8), "utf-8")[0]
    with connect() as client:
        answer = client.query(question, repo, also=also, **options)
    if json:
        return print_json(answer)
    if sys.stdout.isatty():
        from libucks_client.terminal import show_answer

        show_answer(answer)
    else:
        sys.stdout.write(answer.text)
    if answer.explanations:
        print()
        print_table(explanation_rows(answer.explanations), ("place", "name", "why", "score", "prior", "signals"))


def plain_arguments(arguments: list[str]) -> dict[str, Any] | None:
    """For `ask`, if they are well formed. Anything else is for Typer, which has the help and the errors."""
    found: dict[str, Any] = {"repo": [], "also": []}
    options: dict[str, object] = {}
    words = iter(arguments)
    try:
        for word in words:
            if word in ("--repo", "--also"):
                found[word.removeprefix("--")].append(next(words))
            elif word == "--json":
                found["json"] = True
            elif name := _OPTIONS.get(word):
                options[name] = True if QueryOptions.__annotations__[name] is bool else next(words)
            elif word.startswith("-") or "question" in found:
                return None
            else:
                found["question"] = word
        found.update(msgspec.convert(options, QueryOptions, strict=False))
    except (StopIteration, ValueError):
        return None
    return found if "question" in found else None


def serve() -> None:
    """Serve MCP on standard input and output."""
    import runpy

    runpy.run_module("mcp_shim", run_name="__main__")
