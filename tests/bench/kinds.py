"""How long each kind of question takes through the CLI and MCP, once the repo is indexed and its tables are made.

The questions are about functions that are drawn at random, each asked once. The working tree has one edit.
"""

import random
import time
from statistics import median

import anyio

from libucksd.index.symbols import definition_range
from tests.bench.common import InProcess, arguments, copy_of, scratch, timed
from tests.bench.exact import functions

ROUNDS = 5
KINDS = {
    "words": "how is {words} handled",
    "a long report": "{words} fails\n{code}\nIt used to work, and now it raises an error.",
    "a symbol": "{name}",
    "callers": "who calls {name}",
    "an absent literal": '"no {short} was ever here"',
    "what changed": "what changed",
    "what a commit changed": "what changed in HEAD~{number}",
    "which tests": "which tests should I run",
    "what breaks": "what breaks if I change {name}",
    "history": "history of {name}",
    "a call path": "how does {name} reach {other}",
    "a flow": "what happens when a user {words}",
    "a route": "which handler serves GET /{short}",
    "the routes": "list the routes",
    "a field": "everywhere {short} appears",
    "the overview": "what is this project",
    "the notes": "list the notes",
}


def subjects(index, symbols):
    for number, (symbol, other) in enumerate(zip(symbols[: 2 * ROUNDS], symbols[2 * ROUNDS :], strict=False)):
        lines, numbers = index.excerpt(symbol.row).lines, definition_range(index, symbol)
        yield {
            "number": number,
            "name": symbol.qualified_name,
            "short": symbol.name,
            "other": other.qualified_name,
            "words": symbol.qualified_name.replace("_", " ").replace(".", " ").strip(),
            "code": "\n".join(lines[numbers.start - 1 : numbers.start + 39]),
        }


async def over_mcp(libucks, repo, questions):
    seconds = {}
    async with libucks.mcp(cwd=repo) as client:
        await client.call_tool("libucks_query", {"query": "warm up"})
        for kind, own in questions.items():
            for question in own:
                started = time.perf_counter()
                result = await client.call_tool("libucks_query", {"query": question})
                seconds.setdefault(kind, []).append(time.perf_counter() - started)
                assert not result.is_error, result
    return seconds


def measure(source):
    with scratch() as (libucks, folder):
        repo = copy_of(source, folder)
        index = InProcess(folder).registry(repo.path).index
        symbols = functions(index, random.Random(2))
        file, last = repo / index.file(symbols[-1].row).path, definition_range(index, symbols[-1])[-1]
        lines = file.read_text().split("\n")
        file.write_text("\n".join([*lines[:last], *lines[last - 1 :]]))
        libucks.init(repo, wait=True)
        libucks.remember("A note.", symbols[0].qualified_name, repo)
        filled = list(subjects(index, symbols))
        questions = {kind: [form.format(**own) for own in filled] for kind, form in KINDS.items()}
        mcp = anyio.run(over_mcp, libucks, repo, {kind: own[:ROUNDS] for kind, own in questions.items()})
        print(f"{source.name:24} {'MCP':>7} {'slowest':>8} {'CLI':>7}  (ms)")
        for kind, own in questions.items():
            cli = median(timed(libucks.cli, "query", question, "--repo", repo) for question in own[ROUNDS:])
            print(
                f"{kind:24} {1000 * median(mcp[kind]):7.0f} {1000 * max(mcp[kind]):8.0f} {1000 * cli:7.0f}", flush=True
            )


if __name__ == "__main__":
    for source in arguments(__doc__, "repos+").repos:
        measure(source)
