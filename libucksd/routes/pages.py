"""Routes that a file's place declares, in Next.js, SvelteKit and Nuxt."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File, Index, lines_of
from libucksd.index.symbols import symbols_in
from libucksd.routes.paths import joined
from libucksd.routes.route import ANY, METHODS, Handler, Route, handler_of

_CODE = r"\.(?:[jt]sx?|m[jt]s)"
EXPORTED = ""  # Each method is an export of the file.


class Layout(NamedTuple):
    framework: str
    package: str  # The application's package.json names it.
    pattern: re.Pattern[str]  # For a path from the folder of that file.
    method: str


LAYOUTS = [
    Layout(framework, package, lazy_regex(pattern), method)
    for framework, package, pattern, method in (
        ("Next.js", "next", rf"(?:src/)?app/(?P<path>(?:[^_/][^/]*/)*)route{_CODE}", EXPORTED),
        ("Next.js", "next", rf"(?:src/)?app/(?P<path>(?:[^_/][^/]*/)*)page(?:{_CODE}|\.mdx?)", "GET"),
        ("Next.js", "next", rf"(?:src/)?pages/(?P<path>api/.+){_CODE}", ANY),
        ("Next.js", "next", rf"(?:src/)?pages/(?P<path>[^_].*)(?:{_CODE}|\.mdx)", "GET"),
        ("SvelteKit", "@sveltejs/kit", rf"src/routes/(?P<path>(?:[^/]+/)*)\+server{_CODE}", EXPORTED),
        ("SvelteKit", "@sveltejs/kit", r"src/routes/(?P<path>(?:[^/]+/)*)\+page(?:@[^/]*)?\.svelte", "GET"),
        ("SvelteKit", "@sveltejs/kit", rf"src/routes/(?P<path>(?:[^/]+/)*)\+page\.server{_CODE}", "actions"),
        ("Nuxt", "nuxt", rf"(?:src/)?server/(?:routes/|(?=api/))(?P<path>.+){_CODE}", ANY),
        ("Nuxt", "nuxt", r"(?:src/|app/)?pages/(?P<path>.+)\.vue", "GET"),
    )
]
_PLACEHOLDER = lazy_regex(r"(\[\[?)(\.\.\.)?(\w*)(?:=\w+)?\]\]?")
_EXPORT = lazy_regex(
    r"\bexport\s+(?:(?:async\s+)?function\s+(\w+)|(?:const|let|var)\s+(\w+)|(?:const\s+)?\{([^{}]{0,500})\})"
)
_DEFAULT = lazy_regex(r"(?m)^export\s+default\s+(?:async\s+)?(?:function\b\s*|class\s+)?(\w*)")
_NO_ROUTE = lazy_regex(r"\.(?:test|spec|stories|d)\.\w+$|/\(\.+\)")


def applications(index: Index) -> Iterator[tuple[File, Sequence[Layout]]]:
    """Each package.json that names one of the frameworks."""
    for file in (index.files[number] for number in index.by_file_name.get("package.json", ())):
        text = file.parsed.source().decode()
        if layouts := [own for own in LAYOUTS if re.search(f'"{own.package}"\\s*:', text)]:
            yield file, layouts


def routes_of(index: Index, manifest: File, layouts: Sequence[Layout]) -> Iterator[Route]:
    folder = manifest.path.removesuffix("package.json")
    for path in sorted(own for own in index.live if own.startswith(folder) and not _NO_ROUTE.search(own)):
        matches = ((own, own.pattern.fullmatch(path, len(folder))) for own in layouts)
        for layout, found in [(own, found) for own, found in matches if found][:1]:
            yield from _routes_in(index, index.files[index.live[path]], layout, found["path"])


def _routes_in(index: Index, file: File, layout: Layout, written: str) -> Iterator[Route]:
    if not file.parsed.chunks:
        return
    method, (stem, ending) = layout.method, posixpath.splitext(written)
    if layout.framework == "Nuxt" and ending[1:].upper() in METHODS:
        method, written = ending[1:].upper(), stem
    segments = [own for own in written.split("/") if not own.startswith(("(", "@"))]
    path = joined(
        _PLACEHOLDER.sub(_placeholder, own) for own in (segments[:-1] if segments[-1:] == ["index"] else segments)
    )
    text = file.parsed.source().decode()
    if method in (EXPORTED, "actions"):
        for name, local, line in _exports(text):
            if name in METHODS if method == EXPORTED else name == method:
                own = name if method == EXPORTED else "POST"
                yield Route(own, path, file, line, _handler(index, file, local), layout.framework)
        return
    default = _DEFAULT.search(text)
    if default or not re.search(_CODE + "$", file.path) or "default" in text or "module.exports" in text:
        line = text.count("\n", 0, default.start()) + 1 if default else file.parsed.chunks[0].start
        handler = _handler(index, file, default[1] if default else "")
        yield Route(method, path, file, line, handler, layout.framework, is_a_page=layout.method == "GET")


def _placeholder(found: re.Match[str]) -> str:
    brackets, dots, name = found.groups()
    return "{" + (name or "rest") + (dots or ("?" if brackets == "[[" else "")) + "}"


def _exports(text: str) -> Iterator[tuple[str, str, int]]:
    """Each name, what it is called in the file, and its line."""
    line, counted = 1, 0
    for found in _EXPORT.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        if text[max(counted - 3, 0) : counted].strip() == "//":
            continue
        for words in map(str.split, (found[1] or found[2] or found[3]).replace(":", " ").split(",")):
            if words:
                yield words[-1], words[0], line


def _handler(index: Index, file: File, name: str) -> Handler:
    """The whole file, if it does not define the name."""
    symbol = next((own for own in symbols_in(index, file.path) if own.name == name and not own.scope), None)
    return handler_of(index, symbol) if symbol else Handler(file, range(1, len(lines_of(file.parsed.text)) + 1))
