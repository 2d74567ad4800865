"""Scores "who calls" against a compiler. QUESTIONS holds NAME.jsonl for each repo CORPORA/NAME.

Each question has `query`, `definition`, `shared_name`, and `calls` and `not_calls` as lines by path. With
--codegraph, that executable is asked instead. With --misses, every wrong line is printed.
"""

import contextlib
import json
import os
import sqlite3
import subprocess
from collections import defaultdict
from typing import NamedTuple

from tests.bench.common import arguments, copy_of, scratch


class Score(NamedTuple):
    calls: int
    sure: int  # Of the calls.
    found: int  # Of the calls, as sure or possible.
    wrong: int
    possible: int
    tokens: float

    @property
    def is_exact(self):
        return self.sure == self.calls and not self.wrong


def sites(lines_by_path):
    return {(path, line) for path, lines in lines_by_path.items() for line in lines}


def ask_libucks(libucks, repo, question):
    answer = libucks.query(question["query"], repo)
    places = [{(own.path, own.line) for own in answer.matches or () if own.sure is sure} for sure in (True, False)]
    return *places, answer.text


def ask_codegraph(tool, repo, question):
    """It is told the definition's file too. It prints only the calling functions, so the lines come from its store."""
    name, (path, _) = question["query"].removeprefix("who calls "), question["definition"]
    command = (tool, "callers", name, "--path", repo, "--file", path)
    printed = run(*command, "--json")
    targets = [own["id"] for own in json.loads(printed).get("targets", ())] if printed.startswith("{") else []
    with contextlib.closing(sqlite3.connect(repo / ".codegraph/codegraph.db")) as db:
        query = "SELECT file_path, line FROM edges JOIN nodes ON source = nodes.id WHERE target = ?"
        return (
            {site for target in targets for site in db.execute(query, (target,))},
            set(),
            run(*command, "--limit", "100"),
        )


def run(*command):
    return subprocess.run(
        command, env=os.environ | {"DO_NOT_TRACK": "1"}, input="", capture_output=True, text=True
    ).stdout


def print_misses(repo, question, sure, possible):
    calls = sites(question["calls"])
    kinds = {
        "missed": calls - sure - possible,
        "unsure": (calls - sure) & possible,
        "wrong": sites(question["not_calls"]) & sure,
    }
    for kind, places in kinds.items():
        for path, line in sorted(places)[:3]:
            code = (repo / path).read_text().split("\n")[line - 1].strip()[:110]
            print(f"{question['query'][10:]}: {kind} ({len(places)}) {path}:{line}: {code}")


def print_scores(name, scores):
    total = Score(*map(sum, zip(*scores, strict=True)))
    print(
        f"{name:24} n={len(scores):<3} exact {sum(own.is_exact for own in scores) / len(scores):.1%}  "
        f"precision {total.sure / max(total.sure + total.wrong, 1):.3f}  recall {total.found / total.calls:.3f}  "
        f"possible {total.possible / len(scores):.1f}  tokens {total.tokens / len(scores):.0f}"
    )


def main():
    args, groups = arguments(__doc__, "corpora", "questions", codegraph="", misses=False), defaultdict(list)
    with scratch() as (libucks, folder):
        for file in sorted(args.questions.glob("*.jsonl")):
            repo = args.corpora / file.stem
            if args.codegraph:
                run(args.codegraph, "init", repo := copy_of(repo, folder).path)
            for question in map(json.loads, file.read_text().splitlines()):
                asked = (
                    ask_codegraph(args.codegraph, repo, question)
                    if args.codegraph
                    else ask_libucks(libucks, repo, question)
                )
                (sure, possible, text), calls = asked, sites(question["calls"])
                found, wrong = calls & (sure | possible), sites(question["not_calls"]) & sure
                score = Score(len(calls), len(calls & sure), len(found), len(wrong), len(possible), len(text) / 4)
                for name in (file.stem, "~all"):
                    groups[f"{name}, {'shared' if question['shared_name'] else 'other'}"].append(score)
                if args.misses:
                    print_misses(repo, question, sure, possible)
    for name, scores in sorted(groups.items()):
        print_scores(name.lstrip("~"), scores)


if __name__ == "__main__":
    main()
