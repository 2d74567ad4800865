"""`libucksd`: the daemon, in the foreground."""

import argparse
import gc
import os
import sys

from libucks_client import __version__
from libucks_client.errors import LibucksError
from libucks_client.paths import Home
from libucksd.rpc.listener import claim

_WORKER_MODULES = ("libucksd.source.files.scan", "libucksd.source.syntax.parser")


def main() -> None:
    parser = argparse.ArgumentParser("libucksd", description="The libucks daemon. Its home is $LIBUCKS_HOME.")
    parser.add_argument("--version", action="version", version=f"libucksd {__version__}")
    parser.parse_args()
    # The openai SDK would send these to whatever server the config names, though they are meant for OpenAI.
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        del os.environ[name]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The matrices are small, and idle BLAS threads spin.
    home = Home()
    try:
        home.create()
        if claimed := claim(home):
            gc.disable()  # Until `run`. Imports make many objects and no garbage.
            # Imported after the claim: a loser exits at once, and clients can connect meanwhile.
            from libucksd.base.worker import Worker

            workers = [Worker(preload=_WORKER_MODULES) for _ in range(2)]  # They get ready while the daemon does.
            # Imported from deep within other imports, numpy takes twice as long.
            import numpy  # noqa: F401

            from libucksd.rpc.runtime import run

            run(home, *claimed, workers)
        print(f"libucksd: another daemon already serves {home.folder}", file=sys.stderr)
    except* (LibucksError, OSError) as errors:
        sys.exit(f"libucksd: {errors.exceptions[0]}")


if __name__ == "__main__":
    main()
