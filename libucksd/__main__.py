"""`libucksd`: the daemon, in the foreground."""

import argparse
import os
import sys

from libucks_client import __version__
from libucks_client.errors import LibucksError
from libucks_client.paths import Home
from libucksd.listener import claim

# A daemon started from a git hook inherits these, and they would make git read that hook's repo for every other.
_REPO_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_COMMON_DIR GIT_CONFIG GIT_CONFIG_PARAMETERS GIT_DIR GIT_GRAFT_FILE "
    "GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_INTERNAL_SUPER_PREFIX GIT_NO_REPLACE_OBJECTS GIT_OBJECT_DIRECTORY "
    "GIT_PREFIX GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE GIT_WORK_TREE "
    "GIT_CEILING_DIRECTORIES GIT_GLOB_PATHSPECS GIT_ICASE_PATHSPECS GIT_LITERAL_PATHSPECS GIT_NOGLOB_PATHSPECS"
)


def main() -> None:
    parser = argparse.ArgumentParser("libucksd", description="The libucks daemon. Its home is $LIBUCKS_HOME.")
    parser.add_argument("--version", action="version", version=f"libucksd {__version__}")
    parser.parse_args()
    for name in _REPO_VARIABLES.split():
        os.environ.pop(name, None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The matrices are small, and idle BLAS threads spin.
    home = Home()
    try:
        home.create()
        if claimed := claim(home):
            # Imported after the claim: a loser exits at once, and clients can connect meanwhile.
            from libucksd.runtime import run

            run(home, *claimed)
        print(f"libucksd: another daemon already serves {home.folder}", file=sys.stderr)
    except* (LibucksError, OSError) as errors:
        sys.exit(f"libucksd: {errors.exceptions[0]}")


if __name__ == "__main__":
    main()
