"""Compares the routes that are found in a repo with its OpenAPI document, and prints each difference."""

import re
import tempfile
import time
from pathlib import Path

import yaml

from libucksd.routes.paths import HOLE
from libucksd.routes.route import ANY, METHODS
from libucksd.routes.table import routes_of
from tests.bench.common import InProcess, arguments


def shape(path):
    return re.sub(r"\{[^{}]*\}", "{}", path).rstrip("/").lower()


def main():
    given = arguments(__doc__, "repo", "document", base="", under="")
    paths = yaml.load(given.document.read_text(), yaml.CSafeLoader)["paths"]
    wanted = {(verb.upper(), shape(given.base + path)) for path, own in paths.items() for verb in own}
    wanted = {own for own in wanted if own[0] in METHODS}
    with tempfile.TemporaryDirectory() as folder:
        engine = InProcess(Path(folder))
        index = engine.registry(given.repo).index
        started = time.process_time()
        routes = [own for own in routes_of(index, engine.tables).routes if own.file.path.startswith(given.under)]
        seconds = time.process_time() - started

    def documented(route):
        path = shape(route.path)
        own = {one for one in wanted if route.method in (one[0], ANY)}
        return {one for one in own if one[1] == path or (path[1:] and path[0] == HOLE and one[1].endswith(path[1:]))}

    whole = {one for route in routes if HOLE not in route.path for one in documented(route)}
    partly = {one for route in routes for one in documented(route)} - whole
    others = [route for route in routes if not documented(route)]
    for method, path in sorted(wanted - whole - partly):
        print("missed", method, path)
    for route in others:
        print("undocumented", route.label, f"{route.file.path}:{route.line}")
    print(
        f"{given.repo.name}: {len(wanted)} documented, {len(whole)} found, {len(partly)} with an unknown prefix, "
        f"{len(wanted - whole - partly)} missed; {len(others)} undocumented; "
        f"{sum(own.handler is not None for own in routes)} of {len(routes)} have a handler; {seconds:.1f} s of CPU"
    )


if __name__ == "__main__":
    main()
