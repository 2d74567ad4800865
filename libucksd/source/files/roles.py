"""What a file is for, judged by its path. Questions are usually about the implementation."""

import re
from enum import IntEnum

from libucksd.source.syntax.languages import DOCS, NOTEBOOK, OTHER_CODE, language_of


class Role(IntEnum):
    SOURCE = 0
    TEST = 1
    EXAMPLE = 2
    DOCS = 3
    DATA = 4
    HISTORY = 5
    FOREIGN = 6  # Vendored or generated.
    DECLARATIONS = 7  # Types with no code behind them.


def _folders(names: str) -> str:
    return rf"(?i:(?:^|/)(?:{names})/)"


# An installed package, as a stack trace names it.
LIBRARY_PATH = re.compile(
    r"/(?:site-packages|dist-packages|node_modules|gems|lib/python[\d.]{1,8}|pkg/mod|\.cargo|rustc)/"
)
_FOREIGN = re.compile(
    _folders(r"_?vendor(?:ed)?|third[_-]?party|node_modules|deps|pods|generated") + r"|^dist/|(?:_pb2|\.pb|\.g)\.\w+$"
)
_TEST = re.compile(
    _folders(r"(?:[\w.-]+[._-])?tests?|tests?[_-][\w-]+|testing|testdata|specs?|__tests__|__mocks__|e2e|fixtures")
    + r"|(?:^|/)(?:test[_-][^/]*|tests?\.\w+|conftest\.py)$|(?:[._-](?:test|spec)|[a-z](?:Tests?|Spec))\.\w+$"
)
_EXAMPLE = re.compile(_folders(r"(?:[\w ]+[ _-])?(?:examples?|samples?|demos?)|bench(?:es|marks?)?|snippets|docs?"))
_HISTORY = re.compile(r"(?i)(?:^|/)(?:change(?:s|log)|history|news|releases?|release.?notes|whats.?new|announce)\b")


def role_of(path: str, generated: bool) -> Role:
    language = language_of(path)
    is_code = bool(language.grammar) or language is OTHER_CODE
    if generated or _FOREIGN.search(path):
        return Role.FOREIGN
    if path.endswith((".d.ts", ".d.cts", ".d.mts", ".pyi")):
        return Role.DECLARATIONS
    if is_code:
        return Role.TEST if _TEST.search(path) else Role.EXAMPLE if _EXAMPLE.search(path) else Role.SOURCE
    if _HISTORY.search(path):
        return Role.HISTORY
    return Role.DOCS if language in (*DOCS, NOTEBOOK) and not _TEST.search(path) else Role.DATA
