"""The central definitions of some code: those that are large, and that many other files use."""

import math
import posixpath
from functools import cached_property
from typing import NamedTuple

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.buckets.links import whole_names
from libucksd.index.index import File, Index
from libucksd.index.postings import Ints
from libucksd.source.chunk import Kind
from libucksd.source.describing import doc_sentence
from libucksd.source.files.roles import Role
from libucksd.source.names import last_part
from libucksd.source.syntax.languages import BY_NAME, Rule
from libucksd.source.terms import count_terms, defines

_TYPE_WORTH = 2
_PRIVATE_WORTH = 0.2
_MOST_FOR_A_WORD = 10  # The chunks that spell a name of one word may mean anything by it.
_SHORTLIST = 24
_WRAPPED_CHARS = 60  # A longer line of docs with no full stop is the start of a sentence.
_PACKAGE_FILES = ("__init__", "index", "mod", "lib", "init")
_PLAIN_NAME = lazy_regex(r"(?!init$)[^\W\d][\w$]+")
_IS_CODE = lazy_regex(r"^(?:from|import) | = |[;{]$")
_TAG = lazy_regex(r"</?\w+>")


class Definition(NamedTuple):
    row: int
    name: str  # A method has its type's before it.
    tokens: int  # With those of its methods.
    worth: float


def main_definitions(index: Index, rows: Ints) -> list[Definition]:
    """By their size and by how often their names occur. Methods stand for a type that is declared elsewhere."""
    rows = rows[index.kinds[rows] >= Kind.TYPE]
    declared = _declared(index, rows)
    if sum(own.tokens for own in declared) >= index.tokens[rows].sum() / 3:
        return declared
    functions = {row: index.chunk(row) for row in rows[index.kinds[rows] == Kind.FUNCTION].tolist()}
    named = [row for row, chunk in functions.items() if chunk.start <= chunk.line and _PLAIN_NAME.fullmatch(chunk.name)]
    return _weighed(index, {row: int(index.tokens[row]) for row in named}) or declared


def _declared(index: Index, rows: Ints) -> list[Definition]:
    """Types and free functions."""
    declared: dict[tuple[int, str], int] = {}
    sizes: dict[tuple[int, str], int] = {}
    folders = index.folders[index.file_of[rows]].tolist()  # A type's methods may be in other files beside it.
    for row, folder, tokens in zip(rows.tolist(), folders, index.tokens[rows].tolist(), strict=True):
        chunk = index.chunk(row)
        is_a_method = chunk.kind is Kind.FUNCTION and bool(chunk.scope)
        key = (folder, last_part(chunk.scope) if is_a_method else chunk.name)
        sizes[key] = sizes.get(key, 0) + tokens
        if not is_a_method and chunk.start <= chunk.line <= chunk.end and _PLAIN_NAME.fullmatch(chunk.name):
            declared.setdefault(key, row)
    return _weighed(index, {row: sizes[key] for key, row in declared.items()})


def _weighed(index: Index, sizes: dict[int, int]) -> list[Definition]:
    """The definitions at these rows, given their tokens, the most central first."""
    rows = np.array(list(sizes), int)
    spelled = index.frequencies(whole_names(index, rows))
    spelled = np.where(index.name_sizes[rows] > 1, spelled, np.minimum(spelled, _MOST_FOR_A_WORD))
    found = []
    for (row, tokens), count in zip(sizes.items(), spelled.tolist(), strict=True):
        chunk = index.chunk(row)
        is_a_method = chunk.kind is Kind.FUNCTION and chunk.scope
        name = f"{last_part(chunk.scope)}.{chunk.name}" if is_a_method else chunk.name
        found.append(Definition(row, name, tokens, _own_worth(index, row, tokens) * math.log(2 + count)))
    return sorted(found, key=lambda own: (-own.worth, own.name))


def summary_of(index: Index, row: int) -> str:
    """The first sentence of a definition's own documentation, without a leading repeat of its name."""
    excerpt = index.excerpt(row)
    sentence = doc_sentence(excerpt)
    if _IS_CODE.search(sentence):
        return ""
    goes_on = len(sentence) > _WRAPPED_CHARS and f"{sentence.rstrip('.')}." not in "\n".join(excerpt.body)
    text = _TAG.sub("", sentence.removeprefix(f"{excerpt.chunk.name} ")).rstrip(".:, ")
    return f"{text}…" if goes_on else text


def _own_worth(index: Index, row: int, tokens: int) -> float:
    chunk = index.chunk(row)
    has_methods = chunk.kind is Kind.TYPE and tokens > index.tokens[row]
    worth = math.sqrt(tokens) * (_TYPE_WORTH if has_methods else 1)
    return worth * (_PRIVATE_WORTH if chunk.name.startswith("_") else 1)


class Centrality:
    """Counts the files that use a definition: they spell its name, and can see it. It resolves nothing."""

    def __init__(self, index: Index) -> None:
        self._index = index

    def best(self, rows: Ints) -> list[Definition]:
        index = self._index
        shortlist = main_definitions(index, rows)[:_SHORTLIST]
        names = whole_names(index, np.array([own.row for own in shortlist], int)).tolist()
        found = [own._replace(worth=self._worth(own, name)) for own, name in zip(shortlist, names, strict=True)]
        return sorted(found, key=lambda own: (-own.worth, own.name))

    def _worth(self, definition: Definition, name: int) -> float:
        """A name that many definitions have, such as a namespace's, says little of any."""
        index = self._index
        defining = index.find([defines(last_part(definition.name))]).rows
        namesakes = max(int((index.role_of[defining] == Role.SOURCE).sum()), 1)
        users = self._users(definition, name) / namesakes
        return _own_worth(index, definition.row, definition.tokens) * math.pow(1 + users, 0.6) / math.sqrt(namesakes)

    def _users(self, definition: Definition, name: int) -> int:
        index, file = self._index, self._index.file(definition.row)
        rows = index.find([name]).rows
        files = np.unique(index.file_of[rows[index.role_of[rows] == Role.SOURCE]])
        files = files[(self._kin[files] == BY_NAME[file.language].kin) & (files != index.file_of[definition.row])]
        if index.name_sizes[definition.row] <= 1:
            files = files[np.isin(files, self._importers(file)) | self._is_beside(files, definition.row)]
        return len(files)

    def _importers(self, file: File) -> Ints:
        """The files that name its module outside every definition, which is where imports are."""
        index = self._index
        rows = index.find(list(count_terms(_module_name(file)))[-1:]).rows
        return np.asarray(index.file_of[rows[index.kinds[rows] == Kind.MODULE]])

    def _is_beside(self, files: Ints, row: int) -> Ints:
        index = self._index
        needs_no_import = Rule.SHARED_NAMES in BY_NAME[index.file(row).language].rules
        return np.asarray((index.folders[files] == index.folders[index.file_of[row]]) & needs_no_import)

    @cached_property
    def _kin(self) -> np.typing.NDArray[np.str_]:
        return np.array([BY_NAME[file.language].kin for file in self._index.files])


def _module_name(file: File) -> str:
    folder, name = posixpath.split(file.path)
    stem = name.partition(".")[0]
    is_the_folder = stem in _PACKAGE_FILES or Rule.FOLDER_IS_A_PACKAGE in BY_NAME[file.language].rules
    return posixpath.basename(folder) if is_the_folder else stem
