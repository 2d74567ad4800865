"""What the benchmarks share."""

import argparse
import contextlib
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import psutil

from libucks_client.evaluation import read_questions, summarize
from libucks_client.protocol import Answer, Timings
from libucksd.config import Config
from libucksd.embeddings.keeper import Meaning
from libucksd.graph.tables import Tables
from libucksd.index.store import Store
from libucksd.reply.answer import draft_reply, matches_of
from libucksd.reply.translator import Prose, render
from libucksd.repo.reconcile import Reconciler
from libucksd.search.intents.table import findings_of
from libucksd.source.pool import ParserPool
from tests.support import NO_EMBEDDINGS, Libucks, Repo


def arguments(description, *positional, **options):
    """Paths by position, and options with their defaults."""
    parser = argparse.ArgumentParser(description=description)
    for name in positional:
        parser.add_argument(name.rstrip("+"), type=lambda p: Path(p).absolute(), nargs="+" if "+" in name else None)
    for name, default in options.items():
        kind = {"action": "store_true"} if default is False else {"type": type(default), "default": default}
        parser.add_argument(f"--{name.replace('_', '-')}", **kind)
    return parser.parse_args()


@contextlib.contextmanager
def scratch(config=NO_EMBEDDINGS):
    """A daemon with no state, and a folder to work in."""
    with tempfile.TemporaryDirectory() as folder, Libucks(Path(folder, "home"), config) as libucks:
        yield libucks, Path(folder)


class InProcess:
    """Indexes without a daemon, for benchmarks that reach below the public surface."""

    def __init__(self, folder):
        self.store, self.pool = Store(folder / "index.sqlite"), ParserPool(folder / "empty.git")
        self.tables = Tables(self.store, self.pool)

    def registry(self, root, config=None):
        return Reconciler(root, self.store, self.pool).step(config or Config(), lambda: False)


def answer_in_process(search, closeness=None, top_k=None):
    findings = findings_of(search)
    findings = findings.later() if findings.later else findings
    draft = draft_reply(search, findings, Meaning(closeness), top_k or Config().routing.top_k)
    reply = render(draft, Prose())
    passages, leads = list(reply.page.passages()), list(reply.page.places())
    return Answer(reply.text, None, 0, passages, leads, matches_of(draft.route.findings), Timings())


def print_scores(results):
    """Each result comes with the name of its group."""
    groups = defaultdict(list)
    for name, result in results:
        groups[name].append(result)
    for name, own in sorted(groups.items()):
        report = summarize(own)
        shares = {"first file": report.first_file, "top 5": report.top_5, "shown": report.shown}
        shares |= {"reached": report.reached, "grounding": report.grounding}
        figures = [f"{label} {share:.1%}" for label, share in shares.items() if share is not None]
        figures += [] if report.ndcg_at_10 is None else [f"NDCG@10 {report.ndcg_at_10:.3f}"]
        print(f"{name:40} n={report.questions:<4} {'  '.join(figures)}  tokens {report.mean_tokens:.0f}", flush=True)


def copy_of(source, folder):
    """A clone to edit, so that the corpus stays as it is."""
    Repo(source).git("clone", "--shared", ".", folder / source.name)
    return Repo(folder / source.name)


def question_sets(folder):
    """Each repo's name and questions, from files named after the repos."""
    return {file.stem: read_questions(file) for file in sorted(folder.rglob("*.jsonl"))}


def timed(function, *args, **kwargs):
    started = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - started


def family(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def pss_mb(processes):
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return round(total / 1e6)


def cpu_seconds(pid):
    return sum(sum(process.cpu_times()[:4]) for process in family(pid))
