"""Coverage-guided fuzzing with atheris: `python -m tests.bench.fuzz chunker|rpc FOLDER -max_total_time=600`."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["libucksd", "libucks_client"]):
    from libucksd.source.syntax.languages import BY_NAME, language_of
    from tests.properties import check_chunks, check_frame

NAMES = sorted(BY_NAME)


def chunker_seeds():
    from tests.secret_forms import ORDINARY, SECRETS
    from tests.test_chunker import SOURCES

    texts = [(path, text) for path, (text, _) in SOURCES.items()] + ORDINARY
    texts += [(path, template.replace("§", secret)) for path, template, secret in SECRETS]
    return [bytes([NAMES.index(language_of(path).name)]) + text.encode() for path, text in texts]


def rpc_seeds():
    from tests.test_rpc import VALID

    return [VALID]


def chunk(data):
    if data:
        check_chunks(data[1:], BY_NAME[NAMES[data[0] % len(NAMES)]])


if __name__ == "__main__":
    seeds, check = {"chunker": (chunker_seeds, chunk), "rpc": (rpc_seeds, check_frame)}[sys.argv.pop(1)]
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds()):
        Path(sys.argv[1], f"seed{number}").write_bytes(seed)
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
