"""libucks beside semble, through the real CLI and MCP, both with default settings.

SEMBLE is its executable. Set SEMBLE_MODEL_NAME to have it use another embedding model. With --codegraph, that
tool's indexing and `explore` are timed too. A shared machine's speed drifts, so the two tools take turns.
"""

import contextlib
import itertools
import os
import subprocess
import time
from statistics import median

import anyio
import psutil
from mcp import Client, StdioServerParameters

from tests.bench.callers import run
from tests.bench.common import arguments, copy_of, family, pss_mb, scratch, timed
from tests.support import BIN

QUESTIONS = [
    "how are errors reported to the user",
    "where is the configuration loaded",
    "how is the input parsed into a tree",
    "what happens when a value is missing from the cache",
    "how are two objects compared for equality",
    "where are plugins or extensions registered",
    "how is the output formatted for printing",
]
START, FIRST_ROUNDS = "where does the program start", 3
NEW_FUNCTIONS = {
    ".py": "def polish_{0}():\n    return 'shiny_{0}'",
    ".go": 'func polish_{0}() string {{\n\treturn "shiny_{0}"\n}}',
    ".ts": "function polish_{0}() {{\n  return 'shiny_{0}'\n}}",
}


def file_to_edit(repo):
    """The one nearest to 40 KB, in the repo's main language."""
    files = max((list(repo.path.rglob(f"*{suffix}")) for suffix in NEW_FUNCTIONS), key=len)
    return min(files, key=lambda path: abs(path.stat().st_size - 40_000))


class Tool:
    def __init__(self, repo, env, cli, server, name, **uncut):
        self.uncut = uncut  # semble shows only a chunk's first lines unless told otherwise.
        self.repo, self.env, self._cli, self._server, self._name = repo, os.environ | env, cli, server, name

    def ask(self, question):
        subprocess.run(self._cli(question), env=self.env, check=True, capture_output=True)

    def connect(self):
        command, *args = map(str, self._server)
        return Client(StdioServerParameters(command=command, args=args, env=self.env))

    async def call(self, client, question, **options):
        result = await client.call_tool(self._name, {"query": question, "repo": str(self.repo.path), **options})
        assert not result.is_error, result
        return result.content[0].text


def tools_in(libucks, folder, repo, semble):
    """libucks and semble, each with no state."""
    command, env = BIN / "libucks", {"XDG_CACHE_HOME": str(folder / "cache")}
    return (
        Tool(repo, libucks.env, lambda q: [command, "query", q, "--repo", repo], [command, "serve"], "libucks_query"),
        Tool(repo, env, lambda q: [semble, "search", q, repo], [semble], "search", max_snippet_lines=None),
    )


def medians(rounds):
    """Each round has a figure for each tool."""
    return [median(own) for own in zip(*rounds, strict=True)]


def first_answers(repo, semble, question):
    with scratch("") as (libucks, folder):
        ours, theirs = tools_in(libucks, folder, repo, semble)
        their_seconds = timed(theirs.ask, question)  # First, since libucks goes on to embed.
        return timed(ours.ask, question), their_seconds


def over_cli(tools, suffix):
    return medians([[timed(tool.ask, f"{question} {suffix}") for tool in tools] for question in QUESTIONS])


async def over_mcp(tools):
    async def ask(tool, client, question):
        started = time.perf_counter()
        await tool.call(client, question)
        return time.perf_counter() - started

    figures = {}
    async with contextlib.AsyncExitStack() as stack:
        pairs = [(tool, await stack.enter_async_context(tool.connect())) for tool in tools]
        for tool, client in pairs:
            await tool.call(client, "warm up")
        # For three times as long as its index took to load, semble answers without looking at the files.
        for name, pause, times in (("MCP query, at once (s)", 0, 1), ("MCP query (s)", 10, 10)):
            await anyio.sleep(pause)
            seconds = {tool: [] for tool in tools}
            for again, (tool, client) in itertools.product(range(times), pairs):
                seconds[tool] += [await ask(tool, client, f"{question} {again + pause}") for question in QUESTIONS]
            figures[name] = list(map(median, seconds.values()))
        figures["edit to answer (s)"] = [await edit_to_answer(*pair) for pair in pairs]
    return figures


async def edit_to_answer(tool, client):
    file, seconds = file_to_edit(tool.repo), []
    for word in ("lantern", "trombone", "glacier"):
        with file.open("a") as out:
            out.write(f"\n\n{NEW_FUNCTIONS[file.suffix].format(word)}\n")
        started = time.perf_counter()
        while f"shiny_{word}" not in await tool.call(client, f"polish_{word}", **tool.uncut):
            assert time.perf_counter() < started + 120, "the edit was never quoted"
            await anyio.sleep(0.02)
        seconds.append(time.perf_counter() - started)
    tool.repo.git("restore", ".")
    return median(seconds)


async def memory_of(tool, daemon):
    """With 8 clients."""
    others = set(psutil.Process().children(recursive=True))
    async with contextlib.AsyncExitStack() as stack:
        for question in ["warm up", *QUESTIONS]:
            await tool.call(await stack.enter_async_context(tool.connect()), question)
        return pss_mb({*psutil.Process().children(recursive=True)} - others | {*daemon()})


def compare(source, semble, codegraph, wait):
    with scratch("") as (libucks, folder):
        repo = copy_of(source, folder)
        figures = {
            "first answer (s)": medians([first_answers(repo, semble, START) for _ in range(FIRST_ROUNDS)]),
            "first answer, in words (s)": first_answers(repo, semble, QUESTIONS[0]),
        }
        ours, theirs = tools = tools_in(libucks, folder, repo, semble)
        theirs.ask(START)
        ours.ask(START)
        extra = {"init (s)": timed(libucks.init, repo, wait=wait)}
        extra["daemon alone (MB)"] = pss_mb(family(libucks.start().pid))
        figures["CLI query (s)"] = over_cli(tools, "again")
        figures |= anyio.run(over_mcp, tools)
        figures["memory, 8 clients (MB)"] = [
            anyio.run(memory_of, ours, lambda: family(libucks.start().pid)),
            anyio.run(memory_of, theirs, list),
        ]
        restarts = [libucks.stop() and [timed(tool.ask, question) for tool in tools] for question in QUESTIONS[:3]]
        figures["after a restart (s)"] = medians(restarts)
        if codegraph:
            libucks.stop()
            extra["codegraph init (s)"] = timed(run, codegraph, "init", repo)
            explorations = (timed(run, codegraph, "explore", question, "--path", repo) for question in QUESTIONS)
            extra["codegraph explore (s)"] = median(explorations)
    print(f"\n{source.name:26}  libucks   semble  ratio")
    for name, (own, other) in figures.items():
        print(f"{name:26} {own:8.4g} {other:8.4g} {other / own:5.1f}x")
    for name, value in extra.items():
        print(f"{name:26} {value:8.3f}", flush=True)


if __name__ == "__main__":
    args = arguments(__doc__, "semble", "repos+", codegraph="", no_wait=False)
    for source in args.repos:
        compare(source, args.semble, args.codegraph, not args.no_wait)
