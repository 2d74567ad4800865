"""What the text of an import stands for. A language's row names its way of doing that."""

from libucksd.graph.modules import go, paths, python, rust, script
from libucksd.graph.resolution.values import UNKNOWN, Module, Name, Values
from libucksd.graph.source import Source, Sources
from libucksd.source.references.table import Expression
from libucksd.source.syntax.languages import BY_NAME

_STYLES = {
    "python": python.module,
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
    return _STYLES[source.language.modules](sources.index, source.file, text)


def submodule(sources: Sources, module: Module, name: str) -> Values:
    """One that its parent need not declare."""
    style = BY_NAME[module.file.language].modules
    if style == "rust":
        return rust.submodule(sources.index, module, name)
    return python.submodule(sources.index, module, name) if style == "python" else ()


def root_module(sources: Sources, source: Source, name: str) -> Values:
    """One that any file can name without an import."""
    return rust.crate_named(sources.index, source.file, name) if source.language.modules == "rust" else ()
