"""The map's links: the graph's sure references from one file to another, within a limit on the work."""

import contextlib
import gc
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from libucks_client.protocol import Progress
from libucksd.graph.resolution.resolver import Resolver
from libucksd.graph.resolution.values import Module, Referent
from libucksd.graph.source import Source, Sources
from libucksd.graph.tables import Tables, batches_of
from libucksd.index.index import File, Index
from libucksd.index.postings import Ints
from libucksd.source.files.roles import Role
from libucksd.source.references.table import FILE_SCOPE, WILDCARD, Binding, Bound, Expression, Form, Use
from libucksd.source.syntax.languages import BY_NAME, Rule
from libucksd.source.terms import defines

MOST_TOKENS = 5_000_000
_BATCH_BYTES = 500_000  # Compressed. A resolver keeps all that it works out, so each batch has a new one.


class Referred(NamedTuple):
    """A definition, or a whole module, which has no name."""

    file: File
    line: int = 1
    name: str = ""


# For one file: the lines that refer to each thing in other files.
Uses = dict[Referred, set[int]]


def has_references(file: File) -> bool:
    return bool(BY_NAME[file.language].grammar)


def files_within(index: Index, most_tokens: int) -> list[File]:
    """The implementation, its smaller files first. Tests and the rest come only if they all fit too."""
    sizes = np.bincount(index.file_of, index.tokens, len(index.files))
    parsed = [number for number in index.live.values() if has_references(index.files[number])]
    chosen = [number for number in parsed if index.roles[number] != Role.FOREIGN]
    if sizes[chosen].sum() > most_tokens:
        chosen = [number for number in chosen if index.roles[number] == Role.SOURCE]
        chosen.sort(key=lambda number: (sizes[number], index.files[number].path))
        chosen = chosen[: np.searchsorted(np.cumsum(sizes[chosen]), most_tokens, side="right")]
    return sorted((index.files[number] for number in chosen), key=lambda file: file.path)


def uses_of(index: Index, tables: Tables, files: Sequence[File], report: Callable[[Progress], None]) -> dict[str, Uses]:
    """By path. A file whose table could not be made is left out."""
    found: dict[str, Uses] = {}
    for batch in batches_of(files, _BATCH_BYTES):
        resolver = Resolver(Sources(index, tables))
        sources = resolver.sources.of(batch)
        with _collector_paused():
            for source in sources:
                report(Progress("Finding links", len(found), len(files)))
                if source.table.is_read:
                    found[source.file.path] = _uses(resolver, source)
    return found


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A resolver's many objects live as long as it does. Looking for garbage in them takes a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _uses(resolver: Resolver, source: Source) -> Uses:
    index, uses = resolver.sources.index, Uses()
    owners = set(_field(source, "left")[_field(source, "form") == Form.MEMBER].tolist())
    imported = _only_imported(source)
    resolved: dict[object, Referent] = {}
    for number in _candidates(index, source):
        reference = source.expression(number)
        spelling = source.spelling(number)
        # `Status.OPEN` is the same all through a file in which `Status` is nothing but an import.
        is_constant = spelling.partition(".")[0] in imported
        key = (spelling, reference.use, reference.form == Form.NAME and reference.right) if is_constant else number
        if key not in resolved:
            resolved[key] = resolver.referent(source, number)
        for referred in _surely(resolved[key], is_an_owner=number in owners):
            if referred.file is not source.file and not _is_out_of_reach(index, source, referred.file):
                uses.setdefault(referred, set()).add(reference.line)
    return uses


def _surely(referent: Referent, *, is_an_owner: bool) -> Iterator[Referred]:
    if referent.is_guess:
        return
    # Of overloads, or a prototype and its body, the last stands for all.
    for own in {own.identity: own for own in referent.declarations}.values():
        # Any number of files may open such a namespace, and none of them is the one that is meant.
        if own.bound != Bound.MODULE or Rule.MERGED not in own.source.rules or len(referent.declarations) == 1:
            yield Referred(own.source.file, own.binding.line, own.name.lstrip("$"))
    if not is_an_owner:  # In `shop.total`, the link is to wherever `total` is.
        yield from (Referred(own.file) for own in referent.values if isinstance(own, Module) and not own.is_folder)


def _is_out_of_reach(index: Index, source: Source, other: File) -> bool:
    """Where files share names with no import, a test's names resolve in code that is built without that test."""
    if Rule.SHARED_NAMES not in source.rules:
        return False
    own_role, other_role = (index.roles[index.live[file.path]] for file in (source.file, other))
    return bool(own_role == Role.SOURCE and other_role == Role.TEST)


def _candidates(index: Index, source: Source) -> list[int]:
    """The expressions that may refer to another file. Most are locals or a library's, and are not worth resolving."""
    forms, names, uses = (_field(source, field) for field in ("form", "name", "use"))
    is_imported = np.isin(names, _bound(source, "name")[_bound(source, "bound") == Bound.IMPORT])
    is_defined = np.isin(names, _defined_elsewhere(index, source))
    needs_no_import = bool(source.rules & (Rule.SHARED_NAMES | Rule.GLOBALS) or source.named(WILDCARD))
    # A module may pass a definition on under another name, which no file defines.
    is_of_an_import = is_imported[np.where(forms == Form.MEMBER, _field(source, "left"), 0)]
    is_wanted = (
        (forms == Form.MODULE)
        | ((forms == Form.NAME) & (is_imported | (is_defined & needs_no_import)))
        | ((forms == Form.MEMBER) & (is_defined | is_of_an_import | (uses == Use.IMPORT)))
    )
    return list(np.flatnonzero(is_wanted & (uses != Use.LABEL)).tolist())


def _defined_elsewhere(index: Index, source: Source) -> Ints:
    """The numbers of its names that another file defines."""
    which, rows, _ = index.find([defines(name.lstrip("$")) for name in source.table.names])
    numbers = np.unique(which[index.file_of[rows] != index.live[source.file.path]])
    is_a_blank = Rule.FOLDER_IS_A_PACKAGE in source.rules  # Go's `_` is declared often, and never referred to.
    return np.asarray(numbers[numbers != source.table.numbers.get("_")] if is_a_blank else numbers)


def _only_imported(source: Source) -> set[str]:
    """The names that the file binds once, by an import at its top level."""
    if Rule.IMPLICIT_THIS in source.rules:  # An inherited member may hide one.
        return set()
    names = _bound(source, "name")
    is_imported = (_bound(source, "bound") == Bound.IMPORT) & (_bound(source, "scope") == FILE_SCOPE)
    return {source.table.names[name] for name in names[is_imported & (np.bincount(names)[names] == 1)]} - {""}


def _field(source: Source, name: str) -> Ints:
    return source.table.expressions[:, Expression._fields.index(name)]


def _bound(source: Source, name: str) -> Ints:
    return source.table.bindings[:, Binding._fields.index(name)]
