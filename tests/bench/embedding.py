"""Embedding a repo with `init --wait`, against stock sentence-transformers on the same chunks, whole.

Both have the model on disk and load it within their time.
"""

import subprocess
import sys

import msgspec

from libucksd.config import Model
from tests.bench.common import InProcess, arguments, copy_of, scratch, timed
from tests.support import NO_EMBEDDINGS

STOCK = (
    "import json, sys; from sentence_transformers import SentenceTransformer;"
    "SentenceTransformer(sys.argv[1], local_files_only=True).encode(json.load(sys.stdin))"
)

if __name__ == "__main__":
    args = arguments(__doc__, "repos+")
    with scratch() as (libucks, folder):
        for source in args.repos:
            repo = copy_of(source, folder)
            libucks.configure(NO_EMBEDDINGS)
            libucks.query("start", repo)
            libucks.configure("")
            ours = timed(libucks.init, repo, wait=True)
            assert not libucks.status(repo).pending_embeddings
            libucks.stop()
            index = InProcess(folder).registry(repo.path).index
            texts = msgspec.json.encode(["\n".join(index.excerpt(row).body) for row in range(index.size)])
            command = [sys.executable, "-c", STOCK, Model().embedding_model]
            stock = timed(subprocess.run, command, input=texts, check=True, capture_output=True)
            print(
                f"{source.name}: {index.size} chunks, {ours:.1f} s, stock {stock:.1f} s, {stock / ours:.1f}x",
                flush=True,
            )
