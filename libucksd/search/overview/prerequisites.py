"""What must be there before a project builds or its tests run, as its manifests, its guides and its CI name it."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence

from libucks_client.words import has_word
from libucksd.base.patterns import lazy_regex
from libucksd.buckets.labels import shortened
from libucksd.search.overview.area import Area
from libucksd.search.overview.command import Command, Origin, Purpose
from libucksd.search.overview.manifests import Manifest
from libucksd.search.overview.stack import IMAGE
from libucksd.search.overview.written import guides_in, written_in

_FEW, _MOST_NAMES, _MAX_LINE_CHARS = 3, 6, 500
_MOST_COMMANDS = 12  # Whose surroundings are read.
_VERSION_FILES = {".nvmrc": "Node", ".node-version": "Node", ".python-version": "Python", ".ruby-version": "Ruby"}
_VERSION = lazy_regex(r"v?\d[\w.]{0,15}|lts/[\w*]{1,15}")
_HEADING = lazy_regex(r"#{1,6} ")
_LISTS_NEEDS = lazy_regex(r"(?i)prerequisites?|requirements")
_STATES_A_NEED = lazy_regex(r"(?i)\b(?:(?:need to|must) (?:have|install)|(?:you|will|ll|also) need(?! to)|installed)\b")
_DENIES_A_NEED = lazy_regex(r"(?i)n't\b|\b(?:not?|images?|optional\w*+)\b")
_TOOL = lazy_regex(
    r"(?i)(?<![\w/.-])(?:docker(?:[ -]compose)?|node(?:\.?js)?|pnpm|yarn|bun|deno|uv|poetry|python|php|composer|ruby"
    r"|(?-i:Go)(?= v?\d|\])|java|jdk|maven|gradle|rust|cmake|gcc|clang|protoc|buf|ffmpeg|taglib|golangci-lint"
    r"|postgres(?:ql)?|mysql|mariadb|redis|mongodb)(?![\w/-])(?: (?:version )?(?:>= ?)?v?\d++(?:\.\d++)*+\+?)?"
)
_VARIABLE = lazy_regex(r"(?:^\s*+(?:export )?|`)([A-Z][A-Z\d]*+(?:_[A-Z\d]++)++)[=`]")
_STARTS_SERVICES = lazy_regex(r"docker[ -]compose [^`#]{0,80}?\bup\b[^`#]{0,60}")
_YAML_KEY = lazy_regex(r"( *+(?:- )?)([\w-]++):")
_PACKAGES = lazy_regex(r"\bapt(?:-get)? (?:-\S++ )*+install ((?:[\w.+=-]++ ?)++)")


def prerequisite_lines(area: Area, manifests: Sequence[Manifest], chosen: Sequence[Command]) -> list[str]:
    """`chosen` are the commands that the reply gives. Nothing is said to be needed but on its source's word."""
    runtimes = ", ".join(_runtimes(area, manifests, {area.folder, *(own.folder for own in chosen)})[:_FEW])
    lines = [runtimes, next(_named_tools(area, runtimes), "")]
    if any(command.purpose is Purpose.TEST for command in chosen):
        tests = [own for own in written_in(area, area.folder) if own.purpose is Purpose.TEST][:_MOST_COMMANDS]
        in_guides = (_of_section(area, own) for own in tests if own.origin in (Origin.GUIDE, Origin.README))
        lines.append(next(filter(None, in_guides), ""))
        in_ci = (_of_job(area, own, lines[-1]) for own in tests if own.origin is Origin.CI)
        lines.append(next(filter(None, in_ci), ""))
    return ["Set up first:", *(f"  {line}" for line in lines if line)] if any(lines) else []


def _runtimes(area: Area, manifests: Sequence[Manifest], folders: set[str]) -> list[str]:
    stated = [(own.runtime, own.path) for own in manifests if own.runtime and own.folder in folders]
    for path in (posixpath.join(folder, name) for folder in sorted(folders) for name in _VERSION_FILES):
        version = "".join(area.lines(path)[:1]).strip() if path in area.index.live else ""
        if _VERSION.fullmatch(version):
            stated.append((f"{_VERSION_FILES[posixpath.basename(path)]} {version}", path))
    first: dict[str, str] = {}
    for runtime, path in stated:
        first.setdefault(runtime.split()[0], f"{shortened(runtime, 60)} ({path})")
    return list(first.values())


def _named_tools(area: Area, said: str) -> Iterator[str]:
    """Known tools, in a list of prerequisites or in a guide's sentence about what is needed."""
    for origin, path in guides_in(area, area.folder):
        lines, tools = area.lines(path), dict[str, tuple[str, int]]()
        for section in _sections(lines):
            is_a_list = _HEADING.match(lines[section.start - 1]) and _LISTS_NEEDS.search(lines[section.start - 1])
            for number in section:
                line = lines[number - 1][:_MAX_LINE_CHARS]
                is_a_need = is_a_list or (origin is Origin.GUIDE and _STATES_A_NEED.search(line))
                for tool in _TOOL.findall(line) if is_a_need and not _DENIES_A_NEED.search(line) else ():
                    name = tool.split()[0].lower().removesuffix("js").removesuffix(".")
                    if not has_word(said.lower(), name):
                        tools.setdefault(name, (tool, number))
        if tools:
            numbers = dict.fromkeys(str(number) for _, number in list(tools.values())[:_MOST_NAMES])
            yield f"Tools named ({path}:{','.join(numbers)}): {_listed(tool for tool, _ in tools.values())}"


def _sections(lines: Sequence[str]) -> Iterator[range]:
    start, is_fenced = 1, False
    for number, line in enumerate(lines, 1):
        is_fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        if not is_fenced and number > 1 and _HEADING.match(line):
            yield range(start, number)
            start = number
    if lines:
        yield range(start, len(lines) + 1)


def _of_section(area: Area, command: Command) -> str:
    """What a guide has the reader start and set, in a section on tests, above their command."""
    lines = area.lines(command.path)
    start = next(own.start for own in _sections(lines) if command.line in own)
    if "test" not in lines[start - 1].lower():
        return ""
    above = [line[:_MAX_LINE_CHARS] for line in lines[start : command.line - 1]]
    services = [f"`{found[0].strip()}`" for line in above if (found := _STARTS_SERVICES.search(line))]
    variables = _listed(name for line in above for name in _VARIABLE.findall(line))
    facts = [*services[:1], *([f"variables {variables}"] if variables else [])]
    return f"For tests ({command.path}:{start}-{command.line}): {'; '.join(facts)}" if facts else ""


def _of_job(area: Area, command: Command, said: str) -> str:
    """The services and system packages of the CI job that runs a command, and the variables that the command sees."""
    lines, services, variables, packages = area.lines(command.path), list[str](), list[str](), list[str]()
    paths = _key_paths(lines)
    own = paths[command.line - 1]
    job = own[: 2 if own[:1] and own[0][0] == "jobs" else 1]
    for number, (line, path) in enumerate(zip(lines, paths, strict=True), 1):
        keys, is_in_job = [key for key, _ in path], bool(job) and path[: len(job)] == job
        if is_in_job and "services" in keys and (image := IMAGE.match(line)):
            services.append(image[1])
        elif is_in_job and keys[-2:-1] == ["env"] and path[:-2] == own[: len(path) - 2] and keys[-1] not in said:
            variables.append(keys[-1])
        elif is_in_job and number < command.line and (install := _PACKAGES.search(line[:_MAX_LINE_CHARS])):
            packages += [word for word in install[1].split() if not word.startswith("-")]
    kinds = {"services": services, "packages": packages, "variables": variables}
    facts = "; ".join(f"{kind} {_listed(names)}" for kind, names in kinds.items() if names)
    return f"CI tests with ({command.path}:{command.line}): {facts}" if services or packages else ""


def _key_paths(lines: Sequence[str]) -> list[tuple[tuple[str, int], ...]]:
    """For each line of YAML, the keys and list items that it is under, each with its line to tell it from others."""
    paths, stack = [], list[tuple[int, str, int]]()
    for number, line in enumerate(lines):
        if found := _YAML_KEY.match(line[:_MAX_LINE_CHARS]):
            indent = len(found[1])
            # An item may stand at its key's own indent.
            opened = [(indent - 1, "-", number)] if found[1].endswith("- ") else []
            opened.append((indent, found[2], number))
            stack = [*(entry for entry in stack if entry[0] < opened[0][0]), *opened]
        paths.append(tuple((key, at) for _, key, at in stack))
    return paths


def _listed(names: Iterable[str]) -> str:
    unique = list(dict.fromkeys(names))
    more = f" and {len(unique) - _MOST_NAMES} more" if len(unique) > _MOST_NAMES else ""
    return ", ".join(unique[:_MOST_NAMES]) + more
