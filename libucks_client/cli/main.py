"""Runs a command, and turns every failure into one line."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    # Collecting during the imports, and taking the modules apart at the end, would be a quarter of a query's time.
    gc.disable()
    from libucks_client.cli.output import complain
    from libucks_client.errors import LibucksError

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:  # As with `| head`.
        os._exit(0)
    except (LibucksError, OSError) as error:
        complain(f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error))
        status = 1
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    from libucks_client.cli.direct import ask, plain_arguments, serve

    if arguments[:1] == ["query"] and (plain := plain_arguments(arguments[1:])):
        ask(**plain)
        sys.stdout.flush()
        os._exit(0)
    gc.enable()
    if arguments == ["serve"]:  # Each agent keeps one running, so it should hold nothing that it does not need.
        serve()
        return 0
    gc.set_threshold(200_000)  # More objects than the imports make.
    atexit.register(gc.freeze)
    from libucks_client.cli.app import run

    return run()
