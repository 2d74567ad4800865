"""Imports that name a file by the end of its path, as C's, Ruby's, Lua's and Zig's do, or a folder, as Terraform's."""

import posixpath

from libucksd.base.patterns import lazy_regex
from libucksd.graph.modules.layout import file_beside, files_ending
from libucksd.graph.resolution.values import Module, Name, Values
from libucksd.graph.source import folder_package
from libucksd.index.index import File, Index
from libucksd.source.syntax.languages import BY_NAME, Rule

_IN_A_PACKAGE = lazy_regex(r"package:\w+/(.+)")
_BEFORE_THE_PATH = lazy_regex(r"""(?:.*[$})`]\w*["']?/)?(?:\.{0,2}/)*""")


def module(index: Index, near: File, text: str) -> Values:
    suffix, folder = posixpath.splitext(near.relative)[1], posixpath.dirname(near.relative)
    if package := _IN_A_PACKAGE.fullmatch(text):
        files = files_ending(index, near, f"lib/{package[1]}")
        return (Module(files[0]),) if files else (Name((text,)),)
    if Rule.FOLDER_IS_A_PACKAGE in BY_NAME[near.language].rules:
        path = posixpath.normpath(posixpath.join(folder, text))
        return (Name((folder_package("" if path == "." else path),)),)
    above, name = posixpath.split(text)
    dotted = text.replace(".", "/")
    spellings = [
        text,
        text + suffix,
        posixpath.join(above, f"_{name}{suffix}"),
        dotted + suffix,
        f"{dotted}/init{suffix}",
        f"{text}/_index{suffix}",
    ]
    for path in spellings:
        if (file := file_beside(index, near, posixpath.join(folder, path))) and file is not near:
            return (Module(file),)
    for path in spellings:
        start = _BEFORE_THE_PATH.match(path)
        if files := [
            file for file in files_ending(index, near, path[start.end() if start else 0 :]) if file is not near
        ]:
            return (Module(files[0]),)
    return (Name((text,)),)
