"""What a project's manifests declare. One that cannot be read declares nothing."""

import posixpath
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import msgspec

from libucksd.base.patterns import lazy_regex
from libucksd.search.overview.area import Area, by_paths
from libucksd.source.files.roles import Role

_MOST_MANIFESTS = 40
_SETUP_KEYS = ("name", "description", "python_requires")
_MAIN_GROUPS = ("main", "base", "prod", "production")
_REQUIREMENT = lazy_regex(r"\s*([A-Za-z][\w.-]*+)(?:\[[^\]]*+\])?\s*+([=<>~!]=?\s*[\w.*]+)?\s*+(?:[;,#\\@]|$)")


class Manifest(NamedTuple):
    path: str
    name: str = ""
    description: str = ""
    runtime: str = ""
    dependencies: Mapping[str, str] = {}  # Each with its version, as written.
    tools: Mapping[str, str] = {}  # What only its developers need.
    programs: Mapping[str, str] = {}  # The commands that it installs, each with its file or `module:function`.
    exports: str = ""  # The file that importing it loads.

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.path)


def manifests_of(area: Area) -> list[Manifest]:
    """Those at the area's top, and then those with the most code below them."""
    paths = sorted(
        _readable(area),
        key=lambda path: (not _is_at_top(area, path), -area.share(area.code_in(posixpath.dirname(path)))),
    )
    readers = ((path, _reader(posixpath.basename(path))) for path in paths[:_MOST_MANIFESTS])
    return [read(path, "\n".join(area.lines(path))) for path, read in readers if read]


@by_paths
def _readable(area: Area) -> Sequence[str]:
    # The manifest of an example counts only where that example is what was asked about.
    paths = list(dict.fromkeys([*takewhile(partial(_is_at_top, area), area.paths), *area.with_role(Role.MANIFEST)]))
    paths = [path for path in paths if _is_at_top(area, path) or area.code_in(posixpath.dirname(path))]
    # Inside a package, `setup.py` is a module like any other.
    paths = [path for path in paths if _is_at_top(area, path) or not _is_a_module(area, path)]
    return [path for path in paths if _reader(posixpath.basename(path))]


def _is_at_top(area: Area, path: str) -> bool:
    return posixpath.dirname(path) == area.folder


def _is_a_module(area: Area, path: str) -> bool:
    return path.endswith(".py") and area.has(posixpath.dirname(path), "__init__.py")


def decoded(path: str, text: str) -> Mapping[str, Any]:
    with suppress(ValueError, RecursionError):
        return tomllib.loads(text) if path.endswith(".toml") else msgspec.json.decode(text, type=dict[str, Any])
    return {}


def value_at(data: object, *keys: str) -> object:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def text_at(data: object, *keys: str) -> str:
    value = value_at(data, *keys)
    return " ".join(value.split()) if isinstance(value, str) else ""


def table_at(data: object, *keys: str) -> dict[str, str]:
    """A value that is a table stands for its version."""
    table = value_at(data, *keys)
    return (
        {key: text_at(table, key) or text_at(table, key, "version") for key in table} if isinstance(table, dict) else {}
    )


def _runtime(name: str, version: str) -> str:
    return f"{name} {version}" if version else ""


def _requirements(lines: object) -> dict[str, str]:
    matches = [_REQUIREMENT.match(line) for line in lines if isinstance(line, str)] if isinstance(lines, list) else []
    return {match[1]: (match[2] or "").removeprefix("==").strip() for match in matches if match}


def _package_json(path: str, text: str) -> Manifest:
    data = decoded(path, text)
    name, program = text_at(data, "name"), text_at(data, "bin")
    manager = text_at(data, "packageManager").partition("+")[0][:30]
    return Manifest(
        path,
        name,
        text_at(data, "description"),
        ", ".join(filter(None, [_runtime("Node", text_at(data, "engines", "node")), manager])),
        table_at(data, "peerDependencies") | table_at(data, "dependencies"),
        table_at(data, "devDependencies"),
        {name.rpartition("/")[2]: program} if program else table_at(data, "bin"),
        text_at(data, "module") or text_at(data, "main") or ("index" if "exports" in data else ""),
    )


def _composer_json(path: str, text: str) -> Manifest:
    data = decoded(path, text)
    needs = {name: version for name, version in table_at(data, "require").items() if "/" in name}
    runtime = _runtime("PHP", text_at(data, "require", "php"))
    return Manifest(
        path, text_at(data, "name"), text_at(data, "description"), runtime, needs, table_at(data, "require-dev")
    )


def _pyproject(path: str, text: str) -> Manifest:
    data = decoded(path, text)
    project, poetry = value_at(data, "project"), value_at(data, "tool", "poetry")
    needs = _requirements(value_at(project, "dependencies")) | table_at(poetry, "dependencies")
    for group in _MAIN_GROUPS:  # An application that is no package may list them only there.
        needs = needs or _requirements(value_at(data, "dependency-groups", group))
    python = needs.pop("python", "") or text_at(project, "requires-python")
    name, description = (text_at(project, key) or text_at(poetry, key) for key in ("name", "description"))
    programs = table_at(project, "scripts") | table_at(poetry, "scripts")
    return Manifest(path, name, description, _runtime("Python", python), needs, programs=programs)


def _cargo(path: str, text: str) -> Manifest:
    data = decoded(path, text)
    package, targets = value_at(data, "package"), value_at(data, "bin")
    needs = table_at(data, "workspace", "dependencies") | table_at(data, "dependencies")
    version = text_at(package, "rust-version") or text_at(data, "workspace", "package", "rust-version")
    programs = {text_at(own, "name"): text_at(own, "path") for own in targets} if isinstance(targets, list) else {}
    name, description = text_at(package, "name"), text_at(package, "description")
    exports = text_at(data, "lib", "path") or "src/lib.rs"
    return Manifest(path, name, description, _runtime("Rust", version), needs, {}, programs, exports)


def _requirements_txt(path: str, text: str) -> Manifest:
    return Manifest(path, dependencies=_requirements(text.split("\n")))


def _setup_py(path: str, text: str) -> Manifest:
    call = text.rpartition("setup(")[2]
    listed = re.search(r"install_requires\s*=\s*\[((?:[^\[\]]|\[\w+\]){0,5000})\]", text)
    needs = _requirements(re.findall(r"""["']([^"'\n]+)["']""", listed[1] if listed else ""))
    programs = dict(re.findall(r"""["']([\w-]+) ?= ?([\w.]+:\w+)["']""", text))
    name, description, python = (_first(rf"""\b{key} ?= ?["']([^"'\n]+)""", call) for key in _SETUP_KEYS)
    return Manifest(path, name, description, _runtime("Python", python), needs, programs=programs)


def _first(pattern: str, text: str) -> str:
    match = re.search(pattern, text) if pattern else None
    return match[1] if match else ""


@dataclass(frozen=True)
class _Patterns:
    """Reads a manifest that is code or XML. A dependency's groups are its name and its version."""

    dependency: str
    runtime: str = ""
    version: str = ""
    description: str = ""

    def __call__(self, path: str, text: str) -> Manifest:
        runtime, needs = _runtime(self.runtime, _first(self.version, text)), dict(re.findall(self.dependency, text))
        return Manifest(path, "", _first(self.description, text), runtime, needs)


_GRADLE = _Patterns(
    r"""\b(?:implementation|api|runtimeOnly)[ (]["'][\w.-]+:([\w.-]+):?([\d.]*)""",
    "Java",
    r"(?:JavaLanguageVersion\.of|jvmToolchain)\((\d+)",
)
_READERS: Mapping[str, Callable[[str, str], Manifest]] = {
    "package.json": _package_json,
    "composer.json": _composer_json,
    "pyproject.toml": _pyproject,
    "Cargo.toml": _cargo,
    "requirements.txt": _requirements_txt,
    "setup.py": _setup_py,
    "go.mod": _Patterns(r"(?m)^(?:require |\t| {2,8})(\S++) (v[\d.]++)\S*+$", "Go", r"(?m)^go (\S+)"),
    "pom.xml": _Patterns(
        r"<dependency>\s*+<groupId>[^<]*+</groupId>\s*+<artifactId>([\w.-]+)</artifactId>\s*+"
        r"(?:<version>(?:([\d.]+)|[^<]*+)</version>\s*+)?+(?!<scope>test)",
        "Java",
        r"<(?:java\.version|maven\.compiler\.(?:release|source))>([\d.]+)<",
        r"<description>([^<\n]+)<",
    ),
    "build.gradle": _GRADLE,
    "build.gradle.kts": _GRADLE,
    "Gemfile": _Patterns(r"""(?m)^gem ["']([\w-]+)["'](?:, ["']([^"'\n]+))?""", "Ruby", r"""(?m)^ruby ["']([\d.]+)"""),
    ".gemspec": _Patterns(
        r"""add_(?:runtime_)?dependency[ (]["']([\w-]+)["'](?:, ["']([^"'\n]+))?""",
        "Ruby",
        r"""required_ruby_version = ["']([^"'\n]+)""",
        r"""\.summary *+= ["']([^"'\n]+)""",
    ),
    "mix.exs": _Patterns(
        r'\{:(\w+), "([^"\n]+)"(?!, only:)', "Elixir", r'elixir: "([^"\n]+)', r'description: "([^"\n]+)'
    ),
    ".csproj": _Patterns(
        r'<PackageReference Include="([\w.]+)"(?: Version="([\d.]+))?',
        ".NET",
        r"<TargetFrameworks?>([\w.;-]+)<",
        r"<Description>([^<\n]+)<",
    ),
    "Package.swift": _Patterns(
        r'\.package\(url: "[^"\n]{1,200}/([\w-]+)(?:\.git)?"()', "Swift", r"tools-version: ?([\d.]+)"
    ),
    "pubspec.yaml": _Patterns(
        r"(?m)^  (\w+): (\^[\d.]+)", "Dart", r"""(?m)^  sdk: ["']?([^"'\n]+)""", r"(?m)^description: (\w.+)"
    ),
    "CMakeLists.txt": _Patterns(
        r"find_package\((\w+) ?([\d.]*)", "CMake", r"cmake_minimum_required ?\(VERSION ([\d.]+)"
    ),
}


def _reader(name: str) -> Callable[[str, str], Manifest] | None:
    return _READERS.get(name) or _READERS.get(posixpath.splitext(name)[1])
