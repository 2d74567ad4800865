"""JavaScript's and TypeScript's modules: relative paths, tsconfig's paths, and the packages of a workspace."""

import posixpath
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from libucksd.base.patterns import lazy_regex
from libucksd.graph.modules.layout import file_beside, files_named, folders_above, for_each_repo
from libucksd.graph.resolution.values import UNKNOWN, Module, Name, Values
from libucksd.index.index import File, Index
from libucksd.source.chunk import Parsed
from libucksd.source.syntax.languages import BY_NAME

Json = Mapping[str, Any]

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".vue", ".svelte", ".d.ts")
_COMPILED = lazy_regex(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILT = lazy_regex(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm?|cjs|types)/)?")
_ALIAS = lazy_regex(r"[@~#]/|\$lib/")  # A bundler's config, which is code, usually maps these to the source folder.
_NOT_JSON = lazy_regex(r'(?s)("(?:[^"\\]|\\.)*+")|//[^\n]*+|/\*.*?(?:\*/|\Z)')
_LAST_COMMA = lazy_regex(r",(?=\s*+[}\]])")
_CONFIGS = ("tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json")
_MAX_EXTENDS = 5


def module(index: Index, near: File, text: str) -> Values:
    text = text.partition("?")[0]
    for path in _candidates(index, near, text):
        if file := _probe(index, near, path):
            return (Module(file) if BY_NAME[file.language].grammar else Name((text,)),)
    is_a_library = (
        not text.startswith((".", "/")) and not _ALIAS.match(text) and not _workspace_package(index, near, text)
    )
    return (Name((text,)) if is_a_library else UNKNOWN,)


def _candidates(index: Index, near: File, text: str) -> Iterator[str]:
    above = list(folders_above(near.relative))
    if text.startswith("."):
        yield posixpath.join(above[0], text)
        return
    for folder in above:
        for name in _CONFIGS:
            yield from _mapped(index, file_beside(index, near, posixpath.join(folder, name)), text, _MAX_EXTENDS)
        if text.startswith("#") and (manifest := file_beside(index, near, posixpath.join(folder, "package.json"))):
            yield from (posixpath.join(folder, own) for own in _matches(_json(manifest).get("imports"), text))
    if package := _workspace_package(index, near, text):
        yield from _in_package(*package)
    alias = _ALIAS.match(text)
    if alias or "/" in text.lstrip("@"):
        rest = text[alias.end() :] if alias else text.lstrip("/")
        homes = ("src/lib",) if text.startswith("$") else ("src", "app", "resources/js", "")
        yield from (posixpath.join(folder, home, rest) for folder in above for home in homes)


def _probe(index: Index, near: File, path: str) -> File | None:
    path = posixpath.normpath(path)
    bare = _COMPILED.sub("", path)
    paths = [path, *(bare + suffix for suffix in _SUFFIXES), *(f"{path}/index{suffix}" for suffix in _SUFFIXES)]
    return next(filter(None, (file_beside(index, near, own) for own in paths)), None)


def _mapped(index: Index, config: File | None, text: str, extends: int) -> Iterator[str]:
    if config is None:
        return
    settings, folder = _json(config), posixpath.dirname(config.relative)
    options = settings.get("compilerOptions")
    if isinstance(options, dict):
        base = posixpath.join(folder, str(options.get("baseUrl", "")))
        yield from (posixpath.join(base, own) for own in _matches(options.get("paths"), text))
        if "baseUrl" in options:
            yield posixpath.join(base, text)
    for parent in _strings(settings.get("extends")) if extends else ():
        path = posixpath.join(folder, parent.removesuffix(".json") + ".json")
        yield from _mapped(index, file_beside(index, config, path), text, extends - 1)


def _matches(patterns: object, text: str) -> Iterator[str]:
    """What a table such as `{"@app/*": ["src/*"]}` makes of the text, by its longest patterns first."""
    for pattern in sorted(patterns, key=len, reverse=True) if isinstance(patterns, dict) else ():
        assert isinstance(patterns, dict)
        before, star, after = pattern.partition("*")
        if pattern == text or (star and text.startswith(before) and text.endswith(after)):
            middle = text[len(before) : len(text) - len(after)]
            yield from (target.replace("*", middle) for target in _strings(patterns[pattern]))


def _workspace_package(index: Index, near: File, text: str) -> tuple[File, str] | None:
    """Its manifest, and the path inside it."""
    parts = text.split("/")
    length = 2 if text.startswith("@") else 1
    manifest = _packages(index, near.repo).get("/".join(parts[:length]))
    return (manifest, "/".join(parts[length:])) if manifest else None


def _in_package(manifest: File, inside: str) -> Iterator[str]:
    """A manifest names what is built, and the repo has what that is built from."""
    settings, folder = _json(manifest), posixpath.dirname(manifest.relative)
    exports = settings.get("exports")
    named = list(_matches(exports, f"./{inside}" if inside else "."))
    if not inside:
        named += _strings([settings.get(key) for key in ("source", "module", "main", "types")])
    for path in [*named, inside or "index"]:
        yield posixpath.join(folder, "src", _BUILT.sub("", path))
        yield posixpath.join(folder, path)


@for_each_repo
def _packages(index: Index, repo: str) -> dict[str, File]:
    manifests = sorted(files_named(index, repo, "package.json"), key=lambda file: -file.relative.count("/"))
    return {str(_json(file)["name"]): file for file in manifests if "name" in _json(file)}


def _strings(value: object) -> list[str]:
    """All that are in it, at any depth."""
    found, stack = [], [value]
    while stack:
        own = stack.pop()
        if isinstance(own, str):
            found.append(own)
        elif isinstance(own, list | dict):
            stack += reversed(own.values() if isinstance(own, dict) else own)
    return found


def _json(file: File) -> Json:
    return _decoded(file.parsed.text)


@lru_cache(maxsize=256)
def _decoded(text: bytes) -> Json:
    """A tsconfig may have comments and trailing commas."""
    plain = _NOT_JSON.sub(lambda match: match[1] or "", Parsed(text=text).source().decode())
    try:
        return msgspec.json.decode(_LAST_COMMA.sub("", plain), type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}
