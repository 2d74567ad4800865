"""Grounding against tokens spent: libucks, semble, and grep followed by reading the files. Needs matplotlib.

PYTHON is the interpreter that has semble.
"""

import json
import math
import re
import subprocess
from collections import Counter

import matplotlib.pyplot as plot

from libucks_client.evaluation import missing_keywords
from libucksd.source.terms import is_searchable
from tests.bench.common import arguments, question_sets
from tests.support import Libucks

BUDGETS = [250, 500, 1000, 2000, 4000, 8000]
SEMBLE = """
import json, sys
from semble import SembleIndex
index = SembleIndex.from_path(sys.argv[1])
found = (index.search(q, top_k=100, alpha=0, rerank=False) for q in json.load(sys.stdin))
print(json.dumps(["".join(f"{r.chunk.file_path}\\n{r.chunk.content}\\n" for r in results) for results in found]))
"""


def semble(python, repo, questions):
    """Its best setting for this measure."""
    asked = json.dumps([question.query for question in questions]).encode()
    return json.loads(subprocess.run([python, "-c", SEMBLE, repo], input=asked, capture_output=True, check=True).stdout)


def grep_and_read(repo, question):
    """The Python files with most of the question's rarer words, read whole. The searching is not charged for."""
    scores = Counter()
    for word in filter(is_searchable, set(re.findall(r"\w+", question.query.lower()))):
        listed = subprocess.run(["git", "-C", repo, "grep", "-icF", word, "--", "*.py"], capture_output=True, text=True)
        counts = dict(line.rsplit(":", 1) for line in listed.stdout.splitlines())
        scores.update({path: math.log1p(int(count)) / math.log(2 + len(counts)) ** 2 for path, count in counts.items()})
    return "".join((repo / path).read_text(errors="replace") for path, _ in scores.most_common(20))


def curves(libucks, args):
    grounded = {name: {tokens: [] for tokens in BUDGETS} for name in ("libucks", "semble", "grep, then read")}
    for name, questions in question_sets(args.questions).items():
        libucks.init(repo := args.corpora / name, wait=True)
        for question, theirs in zip(questions, semble(args.python, repo, questions), strict=True):
            files = grep_and_read(repo, question)
            for tokens in BUDGETS:
                ours = libucks.query(question.query, repo, max_tokens=tokens).text
                for own, text in zip(grounded.values(), (ours, theirs, files), strict=True):
                    missing = missing_keywords(question.keywords, text[: 4 * tokens])
                    own[tokens].append(2 * len(missing) <= len(question.keywords))
    return {name: [100 * sum(hits) / len(hits) for hits in own.values()] for name, own in grounded.items()}


if __name__ == "__main__":
    args = arguments(__doc__, "home", "python", "corpora", "questions", "picture")
    figure, axes = plot.subplots(figsize=(6.4, 3.6), layout="constrained")
    with Libucks(args.home, "") as libucks:
        for name, shares in curves(libucks, args).items():
            print(name, [round(share, 1) for share in shares])
            axes.plot(BUDGETS, shares, marker="o", label=name)
    axes.set(xscale="log", xlabel="Tokens spent", ylabel="Questions grounded (%)", ylim=(0, 100))
    axes.set_xticks(BUDGETS, [f"{tokens:,}" for tokens in BUDGETS])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(args.picture, dpi=110)
