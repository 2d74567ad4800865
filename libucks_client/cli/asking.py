"""Commands that ask questions."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from libucks_client.cli.direct import ask, serve
from libucks_client.cli.options import REPO_HELP, Json, MaxTokens, Repo, Strategy, TopK, Within
from libucks_client.cli.output import LazyProgress, connect, print_json, print_table
from libucks_client.client import Client
from libucks_client.errors import LibucksError
from libucks_client.protocol import ARMS, DEFAULT_TOKENS, Progress

app = typer.Typer()


@app.command()
def query(
    question: Annotated[str, typer.Argument(help="Or - to read it from standard input.")],
    also: Annotated[
        list[str] | None, typer.Option(metavar="QUESTION", help="Another question for the same reply. May be repeated.")
    ] = None,
    repo: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help=f"{REPO_HELP} Repeat it to ask several.")
    ] = None,
    path: Within = None,
    max_tokens: MaxTokens = DEFAULT_TOKENS,
    top_k: TopK = None,
    strategy: Strategy = None,
    explain: Annotated[bool, typer.Option("--explain", help="Also show why each passage ranked.")] = False,
    json: Json = False,
) -> None:
    """Ask a question and get the code that answers it."""
    ask(
        question,
        repo,
        also=also or (),
        json=json,
        max_tokens=max_tokens,
        top_k=top_k,
        strategy=strategy,
        path=path,
        explain=explain,
    )


app.command()(serve)


@app.command("eval")
def evaluate(
    questions: Annotated[Path | None, typer.Option(metavar="FILE.jsonl", help="One JSON object a line.")] = None,
    arms: Annotated[
        str | None, typer.Option(metavar="LIST", help=f"Judge the models instead: all, or some of {','.join(ARMS)}.")
    ] = None,
    count: Annotated[int, typer.Option(help="How many held-out questions each arm gets.")] = 100,
    retrieval: Annotated[bool, typer.Option("--retrieval", help="Let a real query choose the arms' passages.")] = False,
    repo: Repo = None,
    max_tokens: MaxTokens = DEFAULT_TOKENS,
    top_k: TopK = None,
    json: Json = False,
) -> None:
    """Score the replies to a file of questions, or compare the model strategies."""
    if arms:
        return _compare(repo, list(ARMS) if arms == "all" else arms.split(","), questions, count, retrieval, json)
    if not questions:
        raise LibucksError("give --questions FILE.jsonl, --arms all, or both")
    from libucks_client import evaluation

    asked = evaluation.read_questions(questions)
    with connect() as client:
        client.query(asked[0].query, repo)  # Index first, so that it is not timed.
    with contextlib.closing(LazyProgress()) as progress:

        def counted() -> Iterator[evaluation.Question]:
            for done, question in enumerate(asked):
                progress(Progress("Asking", done, len(asked)))
                yield question

        results = evaluation.evaluate(
            counted(), lambda text: Client().query(text, repo, max_tokens=max_tokens, top_k=top_k, strategy="verbatim")
        )
    report = evaluation.summarize(results)
    if json:
        return print_json(report)
    figures = (
        ("questions", report.questions, "d"),
        ("grounding", report.grounding, ".1%"),
        ("NDCG@10", report.ndcg_at_10, ".3f"),
        ("first file right", report.first_file, ".1%"),
        ("all files in the top 5", report.top_5, ".1%"),
        ("line shown", report.shown, ".1%"),
        ("line reached", report.reached, ".1%"),
        ("mean tokens", report.mean_tokens, ".0f"),
        ("quoted in passages of 4+ lines", report.readable, ".0%"),
        ("median seconds", report.median_seconds, ".3f"),
    )
    print_table([(name, format(value, style)) for name, value, style in figures if value is not None])


def _compare(repo: str | None, arms: list[str], file: Path | None, count: int, retrieval: bool, json: bool) -> None:
    from libucks_client.evaluation import read_questions

    asked = [(question.query, question.keywords) for question in read_questions(file)] if file else []
    with connect() as client:
        scores = client.compare_arms(repo, arms, count, retrieval=retrieval, asked=asked)
    if json:
        return print_json(scores)
    rows = [
        (
            s.arm,
            str(s.questions),
            f"{s.accuracy:.0%} ± {s.margin:.0%}",
            f"{s.one_passage:.0%}",
            f"{s.reachable:.0%}",
            f"{s.first_token_seconds:.2f}",
            f"{s.median_seconds:.2f}",
        )
        for s in scores
    ]
    print_table(rows, ("arm", "n", "right", "of one passage", "answer given", "first token (s)", "whole answer (s)"))
