"""What the text of an import stands for. A language's row names its way of doing that."""

from libucksd.base.cache import SizedCache
from libucksd.graph.modules import go, paths, python, rust, script
from libucksd.graph.modules.layout import for_each_repo
from libucksd.graph.resolution.values import UNKNOWN, Module, Name, Value, Values
from libucksd.graph.source import Source, Sources
from libucksd.index.index import File, Index
from libucksd.source.references.table import Expression
from libucksd.source.syntax.languages import BY_NAME

_MOST_IMPORTS = 5000
_STYLES = {
    "script": script.module,
    "go": go.module,
    "rust": rust.module,
    "paths": paths.module,
    "packages": paths.module,
}


def modules_of(sources: Sources, source: Source, imported: Expression) -> Values:
    text = source.table.names[imported.name]
    if not text:
        return (UNKNOWN,)
    if text in ("\\", "::"):  # What stands before a name that is written in full.
        return (Name(("",)),)
    if source.language.modules == "rust" and (inline := rust.inline_module(source, imported)):
        return inline
    if source.language.modules == "python":
        return _python_module(sources.index, source.file, text)
    return _STYLES[source.language.modules](sources.index, source.file, text)


def _python_module(index: Index, near: File, text: str) -> Values:
    """It is the same for all of a folder's files. It is kept as a path, which outlasts an edit of that file."""
    known, key = _imports(index, near.repo), (near.path.rpartition("/")[0], text)
    if (found := known.get(key)) is None:
        values = python.module(index, near, text)
        found = tuple(own.file.path if isinstance(own, Module) and not own.is_folder else own for own in values)
        if any(isinstance(own, Module) for own in found):  # A folder is known by the file that it is near.
            return values
        known.put(key, found, 1)
    return tuple(Module(index.files[index.live[own]]) if isinstance(own, str) else own for own in found)


@for_each_repo
def _imports(_index: Index, _repo: str) -> SizedCache[tuple[str, str], tuple[str | Value, ...]]:
    return SizedCache(_MOST_IMPORTS)


def submodule(sources: Sources, module: Module, name: str) -> Values:
    """One that its parent need not declare."""
    style = BY_NAME[module.file.language].modules
    if style == "rust":
        return rust.submodule(sources.index, module, name)
    return python.submodule(sources.index, module, name) if style == "python" else ()


def root_module(sources: Sources, source: Source, name: str) -> Values:
    """One that any file can name without an import."""
    return rust.crate_named(sources.index, source.file, name) if source.language.modules == "rust" else ()
