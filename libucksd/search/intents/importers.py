"""The question "who imports path/to/file"."""

import re
from collections.abc import Sequence

from libucksd.graph.links import one_a_line
from libucksd.index.index import Index
from libucksd.index.symbols import find_symbols
from libucksd.search.intents.findings import Findings
from libucksd.search.intents.listing import allowed, of_links
from libucksd.search.paths import paths_like
from libucksd.search.search import Search
from libucksd.source.syntax.languages import BY_NAME

_PATH = r"`?([^\s`]{1,300}?)`?"
_IMPORTS = re.compile(
    rf"(?i)(?:(?:who|what|which \w+) (?:imports?|requires?|includes?) |import(?:er)?s of ){_PATH}\??"
    rf"|where is {_PATH} (?:imported|required|included)\??"
)
_USES = re.compile(rf"(?i)(?:who|what|which \w+) (?:uses?|depends? on) {_PATH}\??")
_MOST_FILES = 8


def recognize(text: str) -> list[str]:
    asked = _IMPORTS.fullmatch(text.strip()) or _USES.fullmatch(text.strip())
    return ["".join(asked.groups(""))] if asked else []


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    index, (written,) = search.index, subjects
    paths = paths_like(search.corpus, written) if "." in written else []
    if not paths and _IMPORTS.fullmatch(search.question.text.strip()) and not find_symbols(index, written):
        paths = _modules_named(index, written)
    files = [file for path in paths if BY_NAME[(file := index.files[index.live[path]]).language].grammar]
    if not 0 < len(files) <= _MOST_FILES:
        return None
    links = one_a_line(link for file in files for link in search.graph.importers(file))
    title = files[0].path if len(files) == 1 else f"the {len(files)} files named {written}"
    return of_links(search, f"{title}, imports", allowed(search, links))


def _modules_named(index: Index, written: str) -> list[str]:
    """As an import spells it: with dots or slashes, and no suffix."""
    ending = re.compile(rf"(?:^|/){re.escape(re.sub('::|[.]', '/', written))}(?:/(?:__init__|index|mod))?\.\w+$")
    return sorted(path for path in index.live if ending.search(path))
