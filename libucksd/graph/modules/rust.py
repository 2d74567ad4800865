"""Rust's modules and the crates of a workspace."""

import posixpath

from libucksd.base.patterns import lazy_regex
from libucksd.graph.modules.layout import file_beside, files_named, folders_above, for_each_repo, text_of
from libucksd.graph.resolution.values import UNKNOWN, Module, Type, Values
from libucksd.graph.source import Source
from libucksd.index.index import File, Index
from libucksd.source.references.table import Enclosure, Expression

_ROOTS = ("lib.rs", "main.rs")
_HOLDS_ROOTS = ("tests", "examples", "benches", "bin")
_TABLE = lazy_regex(r"(?ms)^\[(package|lib)\](.*?)(?=^\[|\Z)")
_SETTING = lazy_regex(r'(?m)^(name|path)\s*=\s*"([^"]+)"')


def module(index: Index, near: File, text: str) -> Values:
    """`text` is `crate`, `self`, `super`, or the name in a `mod` item."""
    folder, own = posixpath.dirname(near.relative), _folder_of(near)
    if text == "self":
        return (Module(near),)
    if text == "crate":
        is_a_root = own == folder and not near.relative.endswith("mod.rs")
        paths = [near.relative] if is_a_root else []
        paths += [posixpath.join(above, root) for above in folders_above(near.relative) for root in _ROOTS]
    elif text == "super":
        above = posixpath.dirname(own)
        paths = [f"{above}.rs", *(posixpath.join(above, name) for name in ("mod.rs", *_ROOTS))]
    else:
        paths = [posixpath.join(home, text) + ending for home in (own, folder) for ending in (".rs", "/mod.rs")]
    file = next(filter(None, (file_beside(index, near, path) for path in paths)), None)
    if not file and text in ("crate", "super"):  # The repo may lack the file that declares the modules.
        homes = [above for above in folders_above(near.relative) if posixpath.basename(above) == "src"]
        return (Module(near, True, homes[0] if homes and text == "crate" else posixpath.dirname(own)),)
    return (Module(file) if file else UNKNOWN,)


def submodule(index: Index, parent: Module, name: str) -> Values:
    """One whose `mod` item was not found, as when a macro writes it."""
    if name == "super":
        return (UNKNOWN,) if parent.is_folder else module(index, parent.file, name)
    path = posixpath.join(parent.path if parent.is_folder else _folder_of(parent.file), name)
    files = (file_beside(index, parent.file, path + ending) for ending in (".rs", "/mod.rs"))
    return tuple(Module(file) for file in files if file)


def inline_module(source: Source, imported: Expression) -> Values:
    """What `self` and `super` are inside a `mod` block."""
    around = [
        source.opener(number) for number, own in source.outward(imported.scope) if own.enclosure == Enclosure.MODULE
    ]
    modules = (*(Type(own) for own in around if own), Module(source.file))
    text = source.table.names[imported.name]
    return {"self": modules[:1], "super": modules[1:2]}.get(text, ())


def crate_named(index: Index, near: File, name: str) -> Values:
    path = _crates(index, near.repo).get(name)
    file = file_beside(index, near, path) if path else None
    return (Module(file),) if file else ()


def _folder_of(file: File) -> str:
    """The one that its submodules are in."""
    folder, name = posixpath.split(file.relative)
    is_its_head = name in ("mod.rs", "build.rs", *_ROOTS) or posixpath.basename(folder) in _HOLDS_ROOTS
    return folder if is_its_head else file.relative.removesuffix(".rs")


@for_each_repo
def _crates(index: Index, repo: str) -> dict[str, str]:
    """Each library's first file."""
    crates = {}
    for file in files_named(index, repo, "Cargo.toml"):
        tables = {name: dict(_SETTING.findall(body)) for name, body in _TABLE.findall(text_of(file))}
        settings = tables.get("package", {}) | tables.get("lib", {})
        if "name" in settings:
            path = posixpath.join(posixpath.dirname(file.relative), settings.get("path", "src/lib.rs"))
            crates[settings["name"].replace("-", "_")] = path
    return crates
