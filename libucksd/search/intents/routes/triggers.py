"""What leads to a client's request: the callers of the function that sends it, up to a component or a page."""

import posixpath
import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from libucksd.base.patterns import lazy_regex
from libucksd.graph.links import Link, one_a_line
from libucksd.index.index import File, lines_of
from libucksd.index.symbols import Symbol, definition_range, symbol_around, symbols_named
from libucksd.routes.blocks import openers
from libucksd.routes.candidates import files_with
from libucksd.routes.frameworks import SCRIPTS
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.references.table import Use
from libucksd.source.syntax.comments import is_comment
from libucksd.source.terms import split, term

MAX_WRAPPER_LINES, _MAX_LINE_CHARS = 40, 400
_MOST_GUESSED = 10  # More than these are mostly the callers of its namesakes.
_MOST_BESIDE, _MAX_DEPTH = 3, 4
FRONT_END = (*SCRIPTS.split(), "component")
_VAGUE = frozenset(map(term, ("api", "client", "service", "store", "index", "base")))
# A function, or what a hook makes of one: `const save = useMutation(…)`.
_DECLARES = lazy_regex(
    r"\s*+(?:export )?(?:(?:async )?function (\w++)"
    r"|(?:const|let) (\w++)[^=]{0,80}+= (?:async\b|function\b|use[A-Z]|.*=>))"
)
_METHOD = lazy_regex(r"\s*+(?:async )?(?!(?:if|for|while|switch|function)\b)(\w++)\([^()]*+\) ?\{\s*+$")
_EXPORTS = lazy_regex(r"\s*+(?:export default )?\w++[,;]?\s*+$")  # Or lists it among what is returned.
_STRING = lazy_regex(r"""["']([\w./@:-]{3,200})["']""")


@dataclass
class Trigger:
    link: Link
    name: str = ""  # What its line spells of the step below.
    is_shown: bool = False  # The step below is a component or a template, which this line puts on a page.
    above: list["Trigger"] = field(default_factory=list)
    left_out: Sequence[Link] = ()  # Those above that there was no room for.


def triggers_of(search: Search, links: Sequence[Link], room: int) -> list[Trigger]:
    """One for each line, with up to `room` steps above them in all, the nearest first."""
    roots, seen = [Trigger(own) for own in links], {(own.file, own.line) for own in links}
    waiting = deque((own, 0) for own in roots)
    while waiting:
        step, depth = waiting.popleft()
        found = [own for own in _above(search, step, depth) if (own.link.file, own.link.line) not in seen]
        step.above = found[: min(_MOST_BESIDE, room) if depth < _MAX_DEPTH else 0]
        room -= len(step.above)
        if step.above or not all(own.is_shown for own in found):  # In a component, it has gone far enough.
            step.left_out = [own.link for own in found[len(step.above) :]]
        seen.update((own.link.file, own.link.line) for own in step.above)
        waiting += [(own, depth + 1) for own in step.above if not own.is_shown]
    return roots


def _above(search: Search, step: Trigger, depth: int) -> list[Trigger]:
    file = step.link.file
    if search.index.role_at(file.path, step.link.line) is Role.TEMPLATE:
        return [Trigger(own, _stem(file), is_shown=True) for own in _includers(search, file)]
    if file.language == "bash" or (depth and file.language not in FRONT_END):
        return []
    for holder in _holders(search, step.link):
        if users := _without_reads(users_of(search, holder), holder.name):
            is_a_component = holder.name[0].isupper() and file.language in FRONT_END
            return [Trigger(own, holder.name, is_a_component) for own in users]
    if file.language != "component":
        return []
    users = search.graph.component_users(file, _stem(file))
    tags = [own for own in users if own.use is not Use.IMPORT and "<" in _text(own) and not is_in_a_test(search, own)]
    importers = {own.file for own in users if own.use is Use.IMPORT and own.is_sure}
    tags = [own._replace(is_sure=own.is_sure or own.file in importers) for own in tags]
    return [Trigger(own, _stem(file), is_shown=True) for own in tags]


def _without_reads(users: Sequence[Link], name: str) -> list[Link]:
    """`save.isPending` sets nothing off, where `save.mutate(…)` does."""
    reads = re.compile(rf"\b{re.escape(name)}\.\w++(?![(.])")
    return [own for own in users if re.search(rf"\b{re.escape(name)}\b", reads.sub("", _text(own)))] or list(users)


def _holders(search: Search, link: Link) -> Iterator[Symbol]:
    """The functions around a line, the innermost first. The index does not list local ones."""
    index, lines = search.index, lines_of(link.file.parsed.text)
    outer = symbol_around(index, link.file.path, link.line)
    for number in (link.line, *openers(lines, link.line)) if link.file.language in FRONT_END else ():
        text = lines[number - 1][:_MAX_LINE_CHARS]
        if declared := _DECLARES.match(text) or _METHOD.match(text):
            row = index.row_at(link.file.path, number)
            yield Symbol(row, number, declared[declared.lastindex or 1], "", Kind.FUNCTION, link.line)
    is_thin = len(definition_range(index, outer)) <= MAX_WRAPPER_LINES
    is_generated = index.role_at(link.file.path, link.line) is Role.FOREIGN
    if outer.kind is Kind.FUNCTION and (is_thin or is_generated or link.file.language in FRONT_END):
        yield outer


def users_of(search: Search, function: Symbol) -> list[Link]:
    """Tests aside. Where the graph is not sure, the receiver's name or the file must tell it from its namesakes."""
    graph, home = search.graph, search.index.file(function.row)
    users = one_a_line(own for target in graph.targets([function]) for own in graph.users(target))
    users = [own for own in users if own.use in (Use.CALL, Use.MENTION) and not is_in_a_test(search, own)]
    users = [own for own in users if own.is_sure or _is_kin(search, own, home)]
    users = [own for own in users if not _EXPORTS.match(_text(own))]
    # A component's template and its `this` have what the component defines.
    users = [own._replace(is_sure=True) if _is_its_own(own, home, function.name) else own for own in users]
    rivals = _rivals(search, function)
    likely = [own for own in users if own.is_sure or own.file is home or _points_to(search, own, function, rivals)]
    guessed = [own for own in users if own.use is Use.CALL and own not in likely]
    if not _is_alone(search, function):
        return likely
    if not users and home.language in FRONT_END:  # A generated index may export it on a line too long to read.
        calls = [own for own in graph.spellers(function.name) if own.use is Use.CALL and not is_in_a_test(search, own)]
        guessed = [own for own in calls if own.file.language in FRONT_END]
    return likely + guessed if len(guessed) <= _MOST_GUESSED else likely


def _owners(search: Search, function: Symbol) -> set[int]:
    return set(map(term, split(f"{function.scope} {_stem(search.index.file(function.row))}"))) - _VAGUE


def _namesakes(search: Search, function: Symbol) -> list[Symbol]:
    """On its side of the application, tests aside. It may be among them."""
    index = search.index
    is_in_front = index.file(function.row).language in FRONT_END
    named = [own for own in symbols_named(index, function.name) if index.role_of[own.row] != Role.TEST]
    return [own for own in named if (index.file(own.row).language in FRONT_END) == is_in_front]


def _rivals(search: Search, function: Symbol) -> list[set[int]]:
    """The other owners of its name."""
    owners, others = _owners(search, function), [_owners(search, own) for own in _namesakes(search, function)]
    return [own for own in others if own != owners]


def _points_to(search: Search, link: Link, function: Symbol, rivals: Sequence[set[int]]) -> bool:
    """`$viewModel` fits every view model, so then the line's own path must fit this one best."""
    receiver, place = receiver_terms(_text(link), function.name), set(map(term, split(link.file.relative)))

    def fit(owners: set[int]) -> tuple[int, int, int]:
        return len(owners & receiver), len(owners & place), -len(owners)

    ours = fit(_owners(search, function))
    return ours[0] > 0 and all(fit(own) < ours for own in rivals)


def _is_alone(search: Search, function: Symbol) -> bool:
    """Whether nothing else on its side of the application has its name, and a library is unlikely to."""
    rows = [own.row for own in _namesakes(search, function)]
    return looks_like_code(function.name) and rows == [function.row]


def _is_its_own(link: Link, home: File, name: str) -> bool:
    is_in_it = link.file is home and home.language == "component"
    return is_in_it and bool(re.search(rf"""(?:\bthis\.|=["']){re.escape(name)}\b""", _text(link)))


def _is_kin(search: Search, link: Link, home: File) -> bool:
    is_a_template = search.index.role_at(link.file.path, link.line) is Role.TEMPLATE
    return is_a_template or (link.file.language in FRONT_END) == (home.language in FRONT_END)


def receiver_terms(text: str, name: str) -> set[int]:
    """Those of what a line calls a method on."""
    found = re.search(rf"\b(\w++)(?:\(\))?(?:\??\.|->|::){re.escape(name)}\b", text)
    return set(map(term, split(found[1]))) if found else set()


def _includers(search: Search, template: File) -> list[Link]:
    """The lines with a string that names it by its folder and its name, with dots or with slashes."""
    index, stem = search.index, _stem(template)
    whole, bare = f"/{template.path}", f"/{posixpath.dirname(template.path)}/{stem}"

    def names_it(text: str) -> bool:
        is_its_path = "/" in text and whole.endswith(f"/{text}")
        return is_its_path or (text != stem and bare.endswith("/" + text.replace(".", "/")))

    files = [
        own for own in files_with(index, stem) if index.roles[index.live[own.path]] in (Role.SOURCE, Role.TEMPLATE)
    ]
    return [
        Link(file, number, Use.MENTION, True, is_parsed=False)
        for file in files
        for number, text in enumerate(lines_of(file.parsed.text), 1)
        if stem in text and not is_comment(text) and any(map(names_it, _STRING.findall(text)))
    ]


def _stem(file: File) -> str:
    return posixpath.basename(file.path).partition(".")[0]


def _text(link: Link) -> str:
    return lines_of(link.file.parsed.text)[link.line - 1][:_MAX_LINE_CHARS]
