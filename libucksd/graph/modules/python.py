"""Python's modules. Any folder that is not inside a package may be on the path."""

import posixpath

from libucksd.graph.modules.layout import file_beside, files_ending, folders_above, folders_of, nearest_first
from libucksd.graph.resolution.values import UNKNOWN, Module, Name, Values
from libucksd.index.index import File, Index

_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")
_SOURCE_FOLDERS = ("src", "lib", "python")


def module(index: Index, near: File, text: str) -> Values:
    name = text.lstrip(".")
    path = name.replace(".", "/")
    if ups := len(text) - len(name):
        return _at(index, near, posixpath.join(posixpath.dirname(near.relative), *[".."] * (ups - 1), path)) or (
            UNKNOWN,
        )
    files = [(file, ending) for ending in _ENDINGS for file in files_ending(index, near, path + ending)]
    roots = {file: file.relative.removesuffix(path + ending).rstrip("/") for file, ending in files}
    importable = [
        file for file, root in roots.items() if not file_beside(index, near, posixpath.join(root, "__init__.py"))
    ]
    above = list(folders_above(near.relative))
    for file in nearest_first(importable, near):
        is_in_a_package = "/" in path or file.relative.endswith("__init__.py")
        if is_in_a_package or roots[file] in above or posixpath.basename(roots[file]) in _SOURCE_FOLDERS:
            return (Module(file),)
    for root in (*above, *_SOURCE_FOLDERS):
        is_a_root = not file_beside(index, near, posixpath.join(root, "__init__.py"))
        if (
            is_a_root
            and posixpath.join(root, path) in folders_of(index, near.repo)
            and _has_code(index, near, root, path)
        ):
            return (Module(near, True, posixpath.join(root, path)),)
    # A script may put any folder on the path.
    return (Name((name,)), UNKNOWN) if importable else (Name((name,)),)


def submodule(index: Index, package: Module, name: str) -> Values:
    if package.is_folder:
        return _at(index, package.file, posixpath.join(package.path, name))
    folder, file = posixpath.split(package.file.relative)
    return _at(index, package.file, posixpath.join(folder, name)) if file.startswith("__init__.") else ()


def _at(index: Index, near: File, path: str) -> Values:
    path = posixpath.normpath(path)
    for ending in _ENDINGS:
        if file := file_beside(index, near, path + ending):
            return (Module(file),)
    folder = "" if path == "." else path
    return (Module(near, True, folder),) if folder in folders_of(index, near.repo) else ()


def _has_code(index: Index, near: File, root: str, path: str) -> bool:
    """A folder of config that is named after a library does not hide it."""
    prefix = near.path.removesuffix(near.relative) + posixpath.join(root, path, "")
    return any(own.startswith(prefix) and own.endswith(".py") for own in index.live)
