"""Coverage-guided fuzzing with atheris: `python -m tests.bench.fuzz TARGET FOLDER -max_total_time=600`.

The targets are chunker, queries (each language's table of references), question (from its text to its reply) and rpc.
"""

import sys
import tempfile
from functools import cache
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["libucksd", "libucks_client"]):
    from libucksd.config import Config, Settings
    from libucksd.search.corpus import Corpus, Snapshot
    from libucksd.search.question import Question
    from libucksd.search.search import Search
    from libucksd.source.files.roots import Caller
    from libucksd.source.references.tabulate import tabulate
    from libucksd.source.syntax.languages import BY_NAME, PARSED, language_of
    from tests.bench.common import InProcess, answer_in_process
    from tests.properties import check_chunks, check_frame
    from tests.support import Repo, assert_true_citations

NAMES = sorted(BY_NAME)


def chunker_seeds():
    from tests.secret_forms import ORDINARY, SECRETS
    from tests.test_chunker import SOURCES

    texts = [(path, text) for path, (text, _) in SOURCES.items()] + ORDINARY
    texts += [(path, template.replace("§", secret)) for path, template, secret in SECRETS]
    return [bytes([NAMES.index(language_of(path).name)]) + text.encode() for path, text in texts]


def queries_seeds():
    from tests.test_languages import SAMPLES, read

    texts = [(path, text.encode()) for sample in SAMPLES for path, text in read(sample)[0].items()]
    return [bytes([PARSED.index(own)]) + text for path, text in texts if (own := language_of(path, text)) in PARSED]


def question_seeds():
    from tests.bench.kinds import KINDS
    from tests.test_intents import TRACEBACK

    subject = {"name": "cancel", "short": "cancel", "other": "refund", "words": "cancels an order", "number": 0}
    others = [TRACEBACK, "shop/orders.py:3-9, create_app", "POST /api/orders/4/cancel", "who imports shop/orders.py"]
    return [
        text.encode() for text in (*others, *(form.format(code="bp.route()", **subject) for form in KINDS.values()))
    ]


def rpc_seeds():
    from tests.test_rpc import VALID

    return [VALID]


def chunk(data):
    if data:
        check_chunks(data[1:], BY_NAME[NAMES[data[0] % len(NAMES)]])


def match(data):
    if data:
        tabulate(data[1:].decode(errors="replace"), PARSED[data[0] % len(PARSED)])


@cache
def application():
    from tests.route_samples import SAMPLES

    folder = Path(tempfile.mkdtemp())
    repo, engine = Repo.create(folder / "repo", SAMPLES["flask"][0]), InProcess(folder)
    repo.write({"shop/refunds.py": "def refund(order):\n    return order.total\n"})
    return repo, Corpus.of(
        [Snapshot(repo.path, Settings(Config()), engine.registry(repo.path))], Caller(), engine.tables
    )


def ask(data):
    (repo, corpus), text = application(), data.decode(errors="replace")
    if text.strip():
        answer = answer_in_process(Search(corpus, Question.parse(text), 500))
        assert len(answer.text) <= 4 * 500
        assert_true_citations(answer, repo.path)


TARGETS = {
    "chunker": (chunker_seeds, chunk),
    "queries": (queries_seeds, match),
    "question": (question_seeds, ask),
    "rpc": (rpc_seeds, check_frame),
}

if __name__ == "__main__":
    seeds, check = TARGETS[sys.argv.pop(1)]
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds()):
        Path(sys.argv[1], f"seed{number}").write_bytes(seed)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
