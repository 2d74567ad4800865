"""libucks beside semble, through the real CLI and MCP, both with default settings.

SEMBLE is its executable. Set SEMBLE_MODEL_NAME to have it use another embedding model. With --codegraph, that
tool's indexing and `explore` are timed too.
"""

import contextlib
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


async def over_mcp(tool, daemon):
    figures = {}
    async with contextlib.AsyncExitStack() as stack:
        client = await stack.enter_async_context(tool.connect())
        await tool.call(client, "warm up")
        # For three times as long as its index took to load, semble answers without looking at the files.
        for name, pause in (("MCP query, at once (s)", 0), ("MCP query (s)", 10)):
            await anyio.sleep(pause)
            seconds = []
            for question in (f"{question} {again + pause}" for again in range(3) for question in QUESTIONS):
                started = time.perf_counter()
                await tool.call(client, question)
                seconds.append(time.perf_counter() - started)
            figures[name] = median(seconds)
        for question in QUESTIONS:
            await tool.call(await stack.enter_async_context(tool.connect()), question)
        ours = {*psutil.Process().children(recursive=True), *daemon()}
        figures["memory, 8 clients (MB)"] = pss_mb(ours)

        file = file_to_edit(tool.repo)
        seconds = []
        for word in ("lantern", "trombone", "glacier"):
            with file.open("a") as out:
                out.write(f"\n\n{NEW_FUNCTIONS[file.suffix].format(word)}\n")
            started = time.perf_counter()
            while f"shiny_{word}" not in await tool.call(client, f"polish_{word}", **tool.uncut):
                assert time.perf_counter() < started + 120, "the edit was never quoted"
                await anyio.sleep(0.02)
            seconds.append(time.perf_counter() - started)
        figures["edit to answer (s)"] = median(seconds)
        tool.repo.git("restore", ".")
    return figures


def measure(tool, settle=lambda: None, daemon=list):
    figures = {"first answer (s)": timed(tool.ask, "where does the program start")}
    figures["CLI query, at once (s)"] = median(timed(tool.ask, question) for question in QUESTIONS)
    settle()
    figures["CLI query (s)"] = median(timed(tool.ask, f"{question} again") for question in QUESTIONS)
    return figures | anyio.run(over_mcp, tool, daemon)


def compare(source, semble, codegraph, wait):
    with scratch("") as (libucks, folder):
        repo = copy_of(source, folder)
        env = {"XDG_CACHE_HOME": str(folder / "cache")}
        theirs = measure(
            Tool(repo, env, lambda q: [semble, "search", q, repo], [semble], "search", max_snippet_lines=None)
        )
        theirs["after a restart (s)"] = theirs["CLI query (s)"]
        command = BIN / "libucks"
        tool = Tool(
            repo, libucks.env, lambda q: [command, "query", q, "--repo", repo], [command, "serve"], "libucks_query"
        )
        extra = {}

        def settle():
            extra["init (s)"] = timed(libucks.init, repo, wait=wait)
            extra["daemon alone (MB)"] = pss_mb(family(libucks.start().pid))

        ours = measure(tool, settle, lambda: family(libucks.start().pid))
        ours["after a restart (s)"] = median(libucks.stop() and timed(tool.ask, question) for question in QUESTIONS[:3])
        if codegraph:
            libucks.stop()
            extra["codegraph init (s)"] = timed(run, codegraph, "init", repo)
            explorations = (timed(run, codegraph, "explore", question, "--path", repo) for question in QUESTIONS)
            extra["codegraph explore (s)"] = median(explorations)
    print(f"\n{source.name:26}  libucks   semble  ratio")
    for name, value in ours.items():
        print(f"{name:26} {value:8.4g} {theirs[name]:8.4g} {theirs[name] / value:5.1f}x")
    for name, value in extra.items():
        print(f"{name:26} {value:8.3f}", flush=True)


if __name__ == "__main__":
    args = arguments(__doc__, "semble", "repos+", codegraph="", no_wait=False)
    for source in args.repos:
        compare(source, args.semble, args.codegraph, not args.no_wait)
