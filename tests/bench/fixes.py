"""Does the reply show what a fix had to change? Asks the LEFT_OUT repos' reports, whole and as titles, through a CLI.

TOOL is the executable of libucks or codegraph, or the Python that has semble. libucks runs without embeddings, as it
does before they are ready. See `tasks` for the other arguments.
"""

import json
import os
import re
import subprocess

import msgspec

from libucks_client.evaluation import score
from libucks_client.protocol import Answer, Lead, Passage, Timings
from tests.bench.common import arguments, print_scores, scratch
from tests.bench.tasks import LEFT_OUT, checkouts, fixes_sources

MAX_ARGUMENT_CHARS = 30_000
SEMBLE = """
import json, sys
from semble import SembleIndex
from semble.cache import save_index_to_cache
index = SembleIndex.from_path(sys.argv[1])
save_index_to_cache(index, sys.argv[1])
fields = ("file_path", "start_line", "end_line", "content")
found = index.search(sys.stdin.read(), top_k=5, alpha=0)
print(json.dumps({"results": [{name: getattr(result.chunk, name) for name in fields} for result in found]}))
"""


def answer_of(text, passages, leads=()):
    return Answer(text, None, 0, [Passage(*place, "", "") for place in passages], list(leads), None, Timings())


def ask_libucks(run, tree, text):
    return msgspec.json.decode(run("query", "-", "--repo", tree, "--json", stdin=text), type=Answer)


def ask_semble(run, tree, text):
    """With a stand-in for its model, it does best by words alone, which only its library offers."""
    printed = run("-c", SEMBLE, tree, stdin=text)
    results = json.loads(printed or "{}").get("results", [])
    return answer_of(printed, [(found["file_path"], found["start_line"], found["end_line"]) for found in results])


def ask_codegraph(run, tree, text):
    """Its leads have a first line but no last, so they count only for the order of files."""
    printed, passages, leads, path = run("explore", "--path", tree, "--", text[:MAX_ARGUMENT_CHARS]), [], [], None
    for line in printed.split("\n"):
        if heading := re.match(r"\*\*`([^`]+)`\*\*", line):
            path = heading[1]
        elif path and (code := re.match(r"(\d+)\t", line)):
            passages.append((path, int(code[1]), int(code[1])))
        elif lead := re.match(r"- (\S+): \S+:(\d+)", line):
            leads.append(Lead(lead[1], int(lead[2]), int(lead[2]), ""))
    return answer_of(printed, passages, leads)


ASK = {"libucks": ask_libucks, "python": ask_semble, "codegraph": ask_codegraph}


def measure(tool, sources, folder, env):
    def run(*args, stdin=""):
        command = [tool, *(os.fspath(arg).replace("\0", " ") for arg in args)]
        return subprocess.run(command, input=stdin.encode(), env=env, capture_output=True).stdout.decode()

    for source in sources:
        for revision, tree in checkouts(source, folder):
            if tool.name == "codegraph":
                run("sync" if (tree / ".codegraph").exists() else "init", tree)
            for kind, question in source.questions[revision]:
                yield kind, source.name, score(question, ASK[tool.name](run, tree, question.query), 0)


if __name__ == "__main__":
    args = arguments(__doc__, "tool", "fixes", "mirrors")
    sources = [source for source in fixes_sources(args.fixes, args.mirrors) if source.name in LEFT_OUT]
    with scratch() as (libucks, folder):
        env = libucks.env | {"XDG_CACHE_HOME": str(folder / "cache"), "DO_NOT_TRACK": "1"}
        results = list(measure(args.tool, sources, folder, env))
    print_scores((f"{kind}, {repo}", result) for kind, repo, result in results)
    print_scores((kind, result) for kind, _, result in results)
