"""Which frameworks a repo uses, which of its files may register routes, and which of their functions."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from libucksd.base.patterns import lazy_regex
from libucksd.graph.modules.layout import file_beside, folders_above, text_of
from libucksd.graph.spelling import spells
from libucksd.index.index import File, Index
from libucksd.index.symbols import rows_that_may_hold, symbols_named
from libucksd.routes.frameworks import FRAMEWORKS, URLCONF, Action, Framework, Habit, Setting
from libucksd.routes.paths import HOLE
from libucksd.routes.scanning import scan
from libucksd.routes.syntax.shapes import SHAPES
from libucksd.routes.syntax.tree import Assignment, Block, Class, Function, Node, spelling
from libucksd.routes.syntax.trees import Trees
from libucksd.source.files.roles import Role
from libucksd.source.syntax.languages import BY_NAME

_MOST_BYTES = 1_500_000  # Compressed, for each family of languages. That is about 6 MB of code.
_MAX_NAMESAKES, _MAX_CALLERS, _ROUNDS = 3, 12, 3  # Bounds on the search for who calls a function that registers.
_MAX_HEIGHT = 8
_MANIFESTS = ("package.json", "pom.xml", "build.gradle", "build.gradle.kts", "go.mod", "composer.json")
_RESOURCE = lazy_regex(r"""\b(?:resource|path): ["']?(\.\.?/[^\s"']*)""")
_PREFIX = lazy_regex(r"""(?m)^ +prefix: ["']?([^\s"']*)""")
_CONVENTIONS = ("MapControllerRoute", "MapDefaultControllerRoute")
_BY_SEGMENT: WeakKeyDictionary[Index, dict[str, Sequence[File]]] = WeakKeyDictionary()
KINS = list(dict.fromkeys(BY_NAME[language].kin for own in FRAMEWORKS for language in own.languages.split()))


def files_with(index: Index, words: str) -> list[File]:
    """Those that may have all of the words in one chunk."""
    return [index.files[number] for number in np.unique(index.file_of[rows_that_may_hold(index, words)]).tolist()]


def files_with_segment(index: Index, segment: str) -> Sequence[File]:
    """Those in which it stands as it would in a path, in any case of letters. Most have it only as a word."""
    known = _BY_SEGMENT.setdefault(index, {})
    if segment in known:
        return known[segment]
    word = re.escape(segment.lower())
    pattern = re.compile(rf"""{word}(?<=[/"'`^{{}}>)]{word})(?!\w)""")
    known[segment] = [own for own in files_with(index, segment) if pattern.search(text_of(own).lower())]
    return known[segment]


def _prefixes_for(controller: File, blocks: Sequence[tuple[File, str]]) -> set[str]:
    """Those of the innermost folder around it that a block imports."""
    by_folder: dict[str, set[str]] = {}
    for file, block in blocks:
        if resource := _RESOURCE.search(block):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), resource[1]))
            prefix = _PREFIX.search(block)
            if f"{controller.path}/".startswith(f"{folder}/"):
                by_folder.setdefault(folder, set()).add(prefix[1] if prefix else "")
    return by_folder[max(by_folder, key=len)] if by_folder else set()


class Candidates:
    def __init__(self, index: Index, trees: Trees, roles: Collection[Role], kin: str) -> None:
        """Only files and functions with one of the roles, in one family of languages, are looked through."""
        self.index, self.trees, self.kin, self._roles = index, trees, kin, roles
        self.files: dict[File, None] = {}
        self.searched: set[str] = set(_CONVENTIONS)
        self.settings: dict[Setting, list[tuple[File, str]]] = {}
        self._heights: dict[str, int] = {}  # How many calls lie between each function's name and a registration.
        self._namesakes: dict[str, int] = {}
        self._by_function: dict[Node, int] = {}
        self._has_role = np.isin(index.roles, list(roles)) & index.live_files
        self._in_use: dict[str, list[Framework]] = {}
        for framework in FRAMEWORKS:
            languages = framework.languages.split()
            if BY_NAME[languages[0]].kin == kin and self._is_in_use(framework):
                for language in languages:
                    self._in_use.setdefault(language, []).append(framework)
        self._room, self._left_out = _MOST_BYTES, set[File]()
        if self._in_use:
            self._add(self._that_may_route())
            self._add_callers()

    def _is_in_use(self, framework: Framework) -> bool:
        return any(framework in scan(file).frameworks for file in self._with_clues(framework))

    def _with_clues(self, framework: Framework) -> Iterator[File]:
        files = (file for clue in framework.clues.split("|") for file in files_with(self.index, clue))
        return (file for file in files if file.language in framework.languages.split() and self.has_role(file))

    def _that_may_route(self) -> list[File]:
        """Those that name a framework come first."""
        # Annotations must be imported, but a router can be handed to any file.
        with_routers = {language for language, _ in self._least_arguments}
        numbers = np.flatnonzero(self._has_role).tolist() if with_routers else []
        files = {file for file in map(self.index.files.__getitem__, numbers) if file.language in with_routers}
        files = {file for file in files if scan(file).has_their_words or scan(file).has_a_loose_call}
        for framework in (own for own in self.frameworks if own.annotations):
            files.update(own for own in self._with_clues(framework) if scan(own).has_their_words)
        return sorted(files, key=lambda file: (not scan(file).has_their_words, file.path))

    def _add(self, files: Sequence[File]) -> None:
        """As many as there is room for."""
        added = []
        for file in files:
            self._room -= len(file.parsed.text)
            if self._room < 0:
                self._left_out.add(file)
            else:
                added.append(file)
        # The order in which they are run must not depend on which name a framework.
        self.files |= dict.fromkeys(added if self.files else sorted(added, key=lambda file: file.path))

    @property
    def unread(self) -> int:
        return len(self._left_out)

    @property
    def frameworks(self) -> list[Framework]:
        return list(dict.fromkeys(own for frameworks in self._in_use.values() for own in frameworks))

    def in_use(self, file: File) -> Sequence[Framework]:
        """Those of its language anywhere in the repo, with its own first."""
        return [*self.used_by(file), *self._in_use.get(file.language, ())]

    def used_by(self, file: File) -> Sequence[Framework]:
        own = scan(file).frameworks
        # C# can import for a whole project at once.
        return self._in_use.get("csharp", ()) if file.language == "csharp" else own

    def is_code(self, file: File) -> bool:
        return file.language in SHAPES

    def is_wanted(self, file: File, line: int) -> bool:
        return self.index.role_at(file.path, line) in self._roles

    def router_type(self, file: File, name: str) -> tuple[Framework, bool] | None:
        """The framework whose router a type or a constructor is, and whether that may stand at the root."""
        for framework in self.used_by(file) if name else ():
            package, _, last = name.rpartition(".")
            may_be_qualified = file.language not in ("go", "csharp") and package.lower() in (
                *framework.clues.split("|"),
                "routers",
                "web",
                "routing",
            )
            for own in (
                name,
                *([last, ".".join(name.split(".")[-2:])] if may_be_qualified or name.count(".") > 1 else []),
            ):
                if own in framework.routers:
                    return framework, framework.routers[own]
        return None

    def is_routing(self, file: File, word: str, count: int) -> bool:
        """Whether a call of that name with that many arguments would do something to a router."""
        return count >= self._least_arguments.get((file.language, word), count + 1)

    def may_register(self, name: str) -> bool:
        return name in self._heights

    def height(self, function: Function) -> int:
        """How many calls lie between it and a registration, or -1 if it leads to none."""
        if function not in self._by_function:
            self._by_function[function] = self._height(function)
        return self._by_function[function]

    def project_of(self, file: File) -> str:
        folders = folders_above(file.relative)
        own = (
            one
            for one in folders
            if any(file_beside(self.index, file, posixpath.join(one, name)) for name in _MANIFESTS)
        )
        return f"{file.repo}/{next(own, '')}"

    def setting(self, setting: Setting, near: File) -> str | None:
        """In that file's project. Where profiles differ, it is not known."""
        project = self.project_of(near)
        found = [(file, value) for file, value in self._settings_of(setting) if self.project_of(file) == project]
        values = _prefixes_for(near, found) if setting.is_by_folder else {value for _, value in found}
        return HOLE if len(values) > 1 else next(iter(values), setting.default)

    def is_root_urlconf(self, file: File) -> bool:
        module = "." + file.relative.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
        return any(module.endswith(f".{name}") for _, name in self._settings_of(URLCONF))

    @cached_property
    def has_conventions(self) -> bool:
        """Whether ASP.NET maps controllers by their names."""
        return any(files_with(self.index, word) for word in _CONVENTIONS)

    @cached_property
    def _least_arguments(self) -> dict[tuple[str, str], int]:
        least: dict[tuple[str, str], int] = {}
        for language, frameworks in self._in_use.items():
            for framework in frameworks:
                for word, action in (*framework.actions.items(), *framework.free_actions.items()):
                    needs_two = action in (Action.VERB, Action.ROUTE) and Habit.PATHLESS not in framework.habits
                    if action not in (Action.METHODS, Action.NAME, Action.OPTION):
                        key, count = (language, word.rpartition(".")[2]), 2 if needs_two and word != "route" else 1
                        least[key] = min(least.get(key, count), count)
        return least

    @cached_property
    def _words(self) -> dict[str, int]:
        """What is called to make a router or to use one, with the fewest arguments that it takes."""
        words = {name: 0 for own in self.frameworks for name in own.routers}
        for (_, word), count in self._least_arguments.items():
            words[word] = min(words.get(word, count), count)
        # Such a verb only makes what another call registers, and any `map.get(key)` looks the same.
        pathless = [own for own in self.frameworks if Habit.PATHLESS in own.habits and Habit.AMBIENT not in own.habits]
        verbs = {word for own in pathless for word, action in own.actions.items() if action is Action.VERB}
        return {word: count for word, count in words.items() if word not in verbs}

    def has_role(self, file: File) -> bool:
        return bool(self._has_role[self.index.live[file.path]])

    def _settings_of(self, setting: Setting) -> list[tuple[File, str]]:
        if setting not in self.settings:
            files = files_with(self.index, setting.clue)
            own = [
                file
                for file in files
                if self.has_role(file) or self.index.roles[self.index.live[file.path]] == Role.CONFIG
            ]
            self.settings[setting] = [
                (file, value) for file in own for value in re.findall(setting.pattern, file.parsed.source().decode())
            ]
        return self.settings[setting]

    def _height(self, function: Function) -> int:
        called = (name for name in function.calls if name in self._heights and name != function.name)
        heights = [self._heights[name] + 1 for name in called if self._is_rare(name)]
        is_direct = any(count >= self._words.get(word, count + 1) for word, count in function.calls.items())
        return min(max(heights, default=0 if is_direct else -1), _MAX_HEIGHT)

    def _is_rare(self, name: str) -> bool:
        """A call of a name such as `New` is no sign of routes."""
        if name not in self._namesakes:
            self._namesakes[name] = len(symbols_named(self.index, name))
        return self._namesakes[name] <= _MAX_NAMESAKES

    def _add_callers(self) -> None:
        """A prefix may be given in a file that shows no sign of routes, to a function that has them."""
        for turn in range(_ROUNDS + 1):
            self.trees.load(self.files)
            functions = [own for file in self.files for own in _named_in(self.trees.of(file).body)]
            for _ in range(_MAX_HEIGHT):
                before = dict(self._heights)
                for function, name in functions:
                    if (height := self._height(function)) > self._heights.get(name, -1):
                        self._heights[name] = height
                if self._heights == before:
                    break
            wanted = sorted(self._heights.keys() - self.searched) if turn < _ROUNDS else []
            self.searched.update(wanted)
            callers = dict.fromkeys(file for name in wanted if self._is_rare(name) for file in self._callers(name))
            if not (new := [file for file in callers if file not in self.files]):
                return
            self._add(new)

    def _callers(self, name: str) -> list[File]:
        """None, if there are many."""
        index = self.index
        numbers = np.unique(index.file_of[rows_that_may_hold(index, name)])
        files = (index.files[number] for number in numbers[self._has_role[numbers]].tolist())
        callers = (file for file in files if file.language in self._in_use and spells(file, name))
        found = list(islice(callers, _MAX_CALLERS + 1))
        return sorted(found, key=lambda file: file.path) if len(found) <= _MAX_CALLERS else []


def _named_in(node: Node) -> list[tuple[Function, str]]:
    """The functions of a file or a class, each with the name that it is called by."""
    if isinstance(node, Function):
        return [(node, node.name)] if node.name else []
    if isinstance(node, Class):
        members = [own for member in node.members for own in _named_in(member)]
        return [(own, node.name if name in ("constructor", "__init__") else name) for own, name in members]
    if isinstance(node, Assignment) and isinstance(node.value, Function | Class):
        name = spelling(node.target).rpartition(".")[2]
        return _named_in(node.value) or ([(node.value, name)] if isinstance(node.value, Function) else [])
    return [own for child in node.statements for own in _named_in(child)] if isinstance(node, Block) else []
