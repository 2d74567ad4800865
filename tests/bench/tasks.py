"""Questions with known answers, each with its repo indexed as it was when the question was asked.

FIXES has a JSON object a line, with `repo` (OWNER/NAME), `revision`, `query` and `lines`. LOCATING holds NAME.jsonl for
each checkout CORPORA/NAME. A clone of OWNER/NAME is MIRRORS/OWNER+NAME, and repos that have none are skipped.
"""

import json
import pickle
import shutil
import zlib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from libucks_client.evaluation import Question, read_questions
from libucksd.buckets.registry import Registry
from libucksd.config import Config, Model, Settings
from libucksd.embeddings.embedder import QUESTION_CHARS
from libucksd.embeddings.keeper import texts_of
from libucksd.embeddings.onnx_model import OnnxModel
from libucksd.embeddings.published import PUBLISHED, download
from libucksd.embeddings.scale import PROBES, scale_of
from libucksd.embeddings.vectors import Vectors, items_of
from libucksd.index.index import File, Index
from libucksd.index.store import Store
from libucksd.repo.reconcile import Reconciler
from libucksd.search.corpus import Corpus, Snapshot
from libucksd.source.files.roles import Role
from libucksd.source.files.roots import Caller
from tests.bench.common import InProcess
from tests.support import Repo

MODEL = Model().embedding_model
# The shipped weights are not fitted on these, and their misses are not studied, so that they can be reported on.
LEFT_OUT = frozenset(
    "astropy bytes chart.js eslint grpc-go highlight.js jib keras marked mockito modin pytest ripgrep simdjson "
    "sqlglot".split()
)
MAX_TASKS = 40  # Of one repo.


@dataclass
class Source:
    """One repo's questions, by the revision that they are asked of."""

    name: str
    clone: Path
    questions: dict[str, list[tuple[str, Question]]]  # Each with its set: report, title, question or locating.

    @property
    def tree(self):
        """A repo may be in several sets, which are checked out at the same time."""
        return Path("trees", next(iter(self.questions.values()))[0][0], self.name)


def fixes_sources(fixes, mirrors):
    def asked(text):
        return [("report", text), ("title", text.splitlines()[0])]

    return _sources(fixes, mirrors, asked)


def question_sources(mirrors):
    """The project's own model-written questions, each about a definition that was drawn at random."""
    return _sources(Path(__file__).with_name("questions.jsonl"), mirrors, lambda text: [("question", text)])


def _sources(file, mirrors, asked):
    clones = {path.name.lower(): path / "repo" if (path / "repo").is_dir() else path for path in mirrors.iterdir()}
    tasks = defaultdict(list)
    for task in map(json.loads, file.read_text().splitlines()):
        tasks[task["repo"]].append(task)
    for repo, own in sorted(tasks.items()):
        if clone := clones.get(repo.replace("/", "+").lower()):
            questions = defaultdict(list)
            for task in sorted(own, key=lambda task: zlib.crc32(task.get("id", "").encode()))[:MAX_TASKS]:
                lines = list(map(tuple, task["lines"]))
                questions[task["revision"]] += [
                    (kind, Question(text, lines=lines)) for kind, text in asked(task["query"].strip())
                ]
            by_time = Repo(clone).git("rev-list", "--no-walk", "--reverse", *questions).split()
            yield Source(repo.split("/")[1].lower(), clone, {revision: questions[revision] for revision in by_time})


def locating_sources(locating, corpora):
    for file in sorted(locating.glob("*.jsonl")):
        clone = corpora / file.stem
        name = Repo(clone).git("remote", "get-url", "origin").strip().removesuffix("/repo").removesuffix(".git")
        questions = [("locating", question) for question in read_questions(file)]
        revision = Repo(clone).git("rev-parse", "HEAD").strip()
        yield Source(Path(name).name.rpartition("+")[2].lower(), clone, {revision: questions})


def checkouts(source, work):
    """Each revision, with a working tree that is at it until the next is asked for."""
    tree = Repo(work / source.tree)
    shutil.rmtree(tree, ignore_errors=True)
    Repo(source.clone).git("clone", "--shared", "--no-checkout", ".", tree)
    for revision in source.questions:
        # A mirror may lack the largest files, which git then reports but does without.
        tree.git("checkout", "--force", revision, check=False)
        if tree.git("rev-parse", "HEAD").strip() != revision:
            tree.git("update-ref", "--no-deref", "HEAD", revision)
        yield revision, tree.path
    shutil.rmtree(tree)


def corpora_of(source, work):
    """Each revision's corpus. WORK keeps what was parsed, so that a second run needs no checkout."""
    folder = work / source.name
    folder.mkdir(parents=True, exist_ok=True)
    indexer = InProcess(folder)
    layouts = {revision: folder / f"{revision}.pickle" for revision in source.questions}
    if not all(layout.exists() for layout in layouts.values()):
        reconciler = Reconciler(work / source.tree, indexer.store, indexer.pool)
        for revision, _ in checkouts(source, work):
            registry = reconciler.step(Config(), lambda: False)
            keys = {path: registry.index.files[number].key for path, number in registry.index.live.items()}
            layouts[revision].write_bytes(pickle.dumps((keys, dict(registry.assignments))))
    index = Index()
    for revision, layout in layouts.items():
        keys, assignments = pickle.loads(layout.read_bytes())
        kept = {path for path, number in index.live.items() if keys.get(path) == index.files[number].key}
        records = indexer.store.records({key for path, key in keys.items() if path not in kept})
        added = [File(path, key, records[key]) for path, key in keys.items() if path not in kept and key in records]
        index = index.changed(index.live.keys() - kept, added)
        snapshot = Snapshot(Path("/home/user", source.name), Settings(Config()), Registry(index, assignments))
        yield revision, Corpus.of([snapshot], Caller(), indexer.tables)
    indexer.pool.retire_workers()


class Meanings:
    """Embeds a corpus and its questions as the daemon would, and keeps the vectors in WORK."""

    def __init__(self, work):
        folder = work / "embedder"
        if not folder.exists():
            download(PUBLISHED[MODEL], folder)
        self._embed, self._store = OnnxModel(folder), Store(work / "vectors.sqlite")
        self._scale = scale_of(np.array(list(map(self._embed, PROBES))))
        self._index, self._vectors = None, Vectors()

    def closeness(self, search):
        if search.index is not self._index:
            self._index, self._vectors = search.index, self.vectors(search.index)
        return self._vectors.closeness(search.index, self._embed(search.question.prose[:QUESTION_CHARS]), self._scale)

    def vectors(self, index):
        vectors = Vectors()
        vectors = vectors.extended(self._store.vectors(MODEL, np.unique(items_of(index)[0]).tolist()), index)
        missing = vectors.missing(index)
        is_data = (
            np.r_[index.role_of, index.roles][missing] == Role.DATA
        )  # Some repos have far more of it than of code.
        texts = texts_of(index, missing[~is_data])
        computed = {key: self._embed(text).astype(np.float16).tobytes() for key, text in texts.items()}
        self._store.add_vectors(MODEL, computed)
        return vectors.extended(computed, index)
