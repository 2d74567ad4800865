"""The commands that are written out in a project's guides and its CI."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.search.overview.area import Area, by_paths
from libucksd.search.overview.command import Command, Origin, purpose_of

_MOST_FILES, _MOST_WORKFLOWS = 8, 30
_MAX_FOLDER_CHARS = 300
_GUIDE = lazy_regex(
    r"(?i)(?:(?:\.github|docs?|dev/docs)/(?:[\w-]+/)?)?"
    r"(?:contribut(?:ing|e|ions?)|testing|develop(?:ment|ing|ers?)(?:[_-]\w+)?|hacking|building|agents|claude)(?:\.(?:md|rst|txt|adoc))?"
)
README = lazy_regex(r"(?i)readme(?:\.(?:md|markdown|mdx|rst|txt|adoc))?")
_CI = lazy_regex(
    r"\.(?:github|gitea|forgejo)/workflows/[^/]+\.ya?ml|\.(?:gitlab-ci|travis|woodpecker|circleci/config)\.ya?ml"
    r"|(?:azure-pipelines|appveyor)\.yml"
)
_CHECKS = lazy_regex(r"(?i)test|\bci\b|build|main|lint|check")
_SHIPS = lazy_regex(r"(?i)release|publish|deploy|docs|pages|codeql|bench|fuzz|nightly|stale|label|translat")
_INLINE_CODE = lazy_regex(r"`([^`]++)`")
_WARNS_BEFORE = lazy_regex(r"(?i)(?:\b(?:not|never|avoid|instead of|rather than)|n't)\W+(?:(?!forget|to )\w+ ){0,2}$")
_WARNS_AFTER = lazy_regex(r"(?i) (?:\w+ )?(?:does not|doesn't|will not|won't) work\b")
_WARNING_CHARS = 60
_IN_A_FOLDER = lazy_regex(r"(?i)\b(?:from|in|inside) the `([\w./-]+)` (?:directory|folder)[,:]")
_BACK_HOME = lazy_regex(r"^#|\broot\b")
_PROMPT = lazy_regex(r"\s*+(?:[$%>] )?+")
_YAML_LINE = lazy_regex(r"( *+)(- ++)?+(?:([\w-]++):(?: ++|$))?+(.*)")
_SCRIPT_KEYS = ("run", "script", "command", "commands", "before_script", "install", "build_script", "test_script")
_CD = lazy_regex(r"cd ([\w./-]+)(?: && (.+))?")
_UNFINISHED = lazy_regex(r"\$[{(\w]|<\w|\\$|\.\.\. |…")  # What cannot be typed as it stands.
_SOURCE_FILE = lazy_regex(r"[\w./-]+\.(?:go|py|[jt]s)")
_RUNNER_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile", "Makefile.am", "Makefile.in", "configure"),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json",)),
}
_SIDE_FOLDER = lazy_regex(r"\b(?:docs?|benchmarks?|examples?)[/\\]")

Line = tuple[int, str, str]  # Its number, its text, and the folder that it starts in.


def guides_in(area: Area, folder: str) -> Iterator[tuple[Origin, str]]:
    """Those for contributors, and then the README."""
    start = len(posixpath.join(folder, ""))
    for origin, pattern in ((Origin.GUIDE, _GUIDE), (Origin.README, README)):
        paths = sorted(_near_the_top(area, folder, pattern, start), key=len)
        yield from ((origin, path) for path in paths[:_MOST_FILES])


@by_paths
def _near_the_top(area: Area, folder: str, pattern: re.Pattern[str], start: int) -> Sequence[str]:
    """The paths that match from `start` on."""
    depth = posixpath.join(folder, "").count("/") + 4
    return [path for path in area.all_in(folder) if path.count("/") < depth and pattern.fullmatch(path, start)]


def written_in(area: Area, folder: str) -> Iterator[Command]:
    for origin, path in guides_in(area, folder):
        yield from _commands(area, path, origin, _blocks_of_code(area.lines(path), folder))
    names = {path: posixpath.basename(path) for path in _near_the_top(area, folder, _CI, 0)}
    ships = {path for path, name in names.items() if _SHIPS.search(name)}
    for path in sorted(names, key=lambda own: (own in ships, not _CHECKS.search(names[own]), len(own)))[
        :_MOST_WORKFLOWS
    ]:
        yield from _commands(area, path, Origin.RELEASE if path in ships else Origin.CI, _steps(area.lines(path)))


def _commands(area: Area, path: str, origin: Origin, blocks: Iterable[Sequence[Line]]) -> Iterator[Command]:
    """A `cd` holds until its block ends. A command in a folder that the repo lacks is left out."""
    for block in blocks:
        moved, previous = "", ""
        for number, line, start in block:
            text = line.partition(" #")[0].strip()
            if change := _CD.fullmatch(text):
                # The first step after cloning leads to the repo's root, whatever that is called.
                target = change[1].partition("/")[2] if previous.startswith("git clone") else change[1]
                moved, text = posixpath.join(moved, target)[:_MAX_FOLDER_CHARS], change[2] or ""
            folder = posixpath.normpath(posixpath.join(start, moved))
            folder = "" if folder == "." else folder
            purpose = None if previous.endswith("\\") or _UNFINISHED.search(text) else purpose_of(text)
            if purpose and (not folder or area.all_in(folder)) and _is_for_the_project(area, folder, text):
                yield Command(purpose, text, origin, path, number, folder)
            previous = line.strip() or previous


def _is_for_the_project(area: Area, folder: str, command: str) -> bool:
    """And not for its docs, for another repo, or for a file that a tutorial has the reader write."""
    runner_files = _RUNNER_FILES.get(command.partition(" ")[0], ())
    if runner_files and not any(area.has(own, name) for own in area.at_or_above(folder) for name in runner_files):
        return False
    files = [word for word in command.split() if _SOURCE_FILE.fullmatch(word)]
    return not _SIDE_FOLDER.search(command) and all(area.has(folder, word.removeprefix("./")) for word in files)


def _blocks_of_code(lines: Sequence[str], home: str) -> Iterator[Sequence[Line]]:
    """Fenced blocks, indented ones, and code in a sentence. A folder that the prose names holds for its section."""
    block: list[Line] = []
    is_fenced, folder = False, home
    for number, line in enumerate(lines, 1):
        is_a_fence = line.lstrip().startswith(("```", "~~~")) and line.count("```") < 2
        is_fenced ^= is_a_fence
        if not is_a_fence and (is_fenced or (line.startswith(("    ", "\t", "$ ")) and "`" not in line)):
            prompt = _PROMPT.match(line)
            block.append((number, line[prompt.end() if prompt else 0 :], folder))
        elif line.strip():
            yield block
            block = []
            if named := _IN_A_FOLDER.search(line):
                folder = posixpath.join(home, named[1])
            elif _BACK_HOME.search(line):
                folder = home
            # One word in a sentence names a tool more often than it tells how to run it.
            yield from ([(number, code, folder)] for code in _advised_in(line) if " " in code)
    yield block


def _advised_in(sentence: str) -> Iterator[str]:
    """Its code, except what it warns against."""
    for code in _INLINE_CODE.finditer(sentence):
        before = sentence[max(code.start() - _WARNING_CHARS, 0) : code.start()]
        if not _WARNS_BEFORE.search(before) and not _WARNS_AFTER.match(sentence, code.end()):
            yield code[1]


def _steps(lines: Sequence[str]) -> Iterator[Sequence[Line]]:
    """The lines of each script. A YAML parser would give no numbers for those inside a block of text."""
    script: list[tuple[int, str]] = []
    defaults: list[tuple[int, str]] = [(-1, "")]  # The folders that `defaults:` set, each with that key's indent.
    folder, script_indent, step_indent, defaults_indent = "", None, -1, None
    for number, line in enumerate([*lines, "end:"], 1):
        parts = _YAML_LINE.match(line)
        if not parts or not line.strip() or line.lstrip().startswith("#"):
            continue
        indent, dash, key, value = len(parts[1]), parts[2] or "", parts[3], parts[4].strip()
        is_in_script = script_indent is not None and (indent > script_indent or (indent == script_indent and dash))
        if is_in_script and key not in (*_SCRIPT_KEYS, "name"):
            script.append((number, _unquoted(line.strip().removeprefix("- "))))
            continue
        if dash or indent <= step_indent or not indent:
            yield [(at, text, folder or defaults[-1][1]) for at, text in script]
            script, folder, step_indent = [], "", indent if dash else -1
        while indent < defaults[-1][0]:
            defaults.pop()
        if defaults_indent is not None and indent <= defaults_indent:
            defaults_indent = None
        script_indent = None
        if key == "defaults":
            defaults_indent = indent
        elif key == "working-directory" and defaults_indent is not None:
            defaults.append((defaults_indent, _unquoted(value)))
        elif key == "working-directory":
            folder = _unquoted(value)
        elif key in _SCRIPT_KEYS and defaults_indent is None and not value.startswith(">"):
            script_indent = indent + len(dash)
            script.append((number, _unquoted(value)))


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else value
