"""Any history of changes leaves the index as a fresh one would be."""

import json
import shutil

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.support import NO_EMBEDDINGS, Libucks, Repo, topic

TOPICS = ("garden flower seed soil", "engine piston valve fuel", "violin bow melody chord")
PATHS = st.sampled_from(["a.py", "b.py", "src/c.py", "src/d.py", "tests/test_e.py", "notes.md", "f.txt"])
TEXTS = st.builds(topic, st.sampled_from(TOPICS), st.integers(0, 30))
THRESHOLD = 400
# Each of these changes what a call in another file resolves to.
LINKED = {
    "tools.py": ["class Tool:\n    def grip(self): pass\n", "from more import Other as Tool\n", "def grip(): pass\n"],
    "more.py": ["class Other:\n    def grip(self): pass\n", "from tools import Tool\nclass Other(Tool): pass\n", ""],
    "use.py": [
        "from tools import Tool\nTool().grip()\n",
        "from more import Other\ndef f(tool: Other, thing):\n    tool.grip()\n    thing.grip()\n",
    ],
    "web/tsconfig.json": [json.dumps({"compilerOptions": {"paths": {"@kit": [name]}}}) for name in ("a.ts", "b.ts")],
    "web/a.ts": ["export function grip() {}\n", "export * from './b';\n"],
    "web/b.ts": ["export function grip() {}\n", "export { grip } from './a';\n"],
    "web/c.ts": ["import { grip as hold } from '@kit';\nhold();\n"],
}
LINKED_FILES = st.sampled_from([{path: text} for path, texts in LINKED.items() for text in texts])
GRAPH_QUESTIONS = ("who calls Tool.grip", "who uses Other.grip", "who calls web/b.ts:grip", "subclasses of Tool")


@pytest.fixture
def other(tmp_path):
    """For the fresh indexes. To forget a repo costs more in a daemon that has many."""
    with Libucks(tmp_path / "other") as libucks:
        yield libucks


def test_chunks_buckets_and_citations_stay_true(tmp_path_factory, own, other):
    own.configure(NO_EMBEDDINGS + f"[routing]\ninit_bucket_size = 300\nmitosis_threshold = {THRESHOLD}\n")

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.folder = tmp_path_factory.mktemp("history")
            self.repo = Repo.create(self.folder / "repo", {"a.py": topic(TOPICS[0], 12), "b.py": topic(TOPICS[1], 12)})
            self.repo.write({path: texts[0] for path, texts in LINKED.items()})
            self.commits = [self.repo.git("rev-parse", "HEAD").strip()]
            self.restarts = 0

        @rule(path=PATHS, text=TEXTS, at=st.integers(0, 100), removed=st.integers(0, 100))
        def edit(self, path, text, at, removed):
            lines = (self.repo / path).read_text().split("\n") if (self.repo / path).exists() else []
            self.repo.write({path: "\n".join([*lines[:at], text, *lines[at + removed :]])})

        @rule(files=LINKED_FILES)
        def relink(self, files):
            self.repo.write(files)

        @rule(path=st.sampled_from(list(LINKED)))
        def unlink(self, path):
            self.delete(path)

        @rule(old=PATHS, new=PATHS)
        def rename(self, old, new):
            if (self.repo / old).exists():
                (self.repo / new).parent.mkdir(exist_ok=True)
                (self.repo / old).rename(self.repo / new)

        @rule(path=PATHS)
        def delete(self, path):
            (self.repo / path).unlink(missing_ok=True)

        @rule(choice=st.integers(0, 9))
        def commit_and_check_out(self, choice):
            self.repo.commit()
            self.commits.append(self.repo.git("rev-parse", "HEAD").strip())
            self.repo.git("checkout", self.commits[choice % len(self.commits)])

        @precondition(lambda self: self.restarts < 1)
        @rule()
        def restart(self):
            self.restarts += 1
            own.stop()

        @invariant()
        def equals_a_fresh_index(self):
            for words in TOPICS:
                own.ask(words, self.repo)
            own.init(self.repo)
            copy = Repo(self.folder / "copy")
            shutil.copytree(self.repo, copy, ignore=shutil.ignore_patterns(".git", ".libucks"))
            other.init(copy)
            assert self.repo.chunks() == copy.chunks()
            for question in GRAPH_QUESTIONS:
                assert own.ask(question, self.repo).matches == other.ask(question, copy).matches
            assert len(set(copy.chunks())) == len(copy.chunks())
            for bucket in self.repo.buckets().values():
                assert bucket["token_count"] <= THRESHOLD or len(bucket["chunks"]) == 1
            other.forget(copy)
            shutil.rmtree(copy)

    run_state_machine_as_test(History, settings=settings(max_examples=5, stateful_step_count=16))
