"""The question "everywhere gift_wrap appears": each line in any spelling, with repeats folded into counts."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File
from libucksd.index.symbols import find_symbols
from libucksd.search.grep import may_hold
from libucksd.search.intents import symbols
from libucksd.search.intents.fields.folding import count_of, folded
from libucksd.search.intents.fields.near_names import near_names
from libucksd.search.intents.fields.near_prose import near_prose
from libucksd.search.intents.fields.rows import NO_ROOM, rows
from libucksd.search.intents.fields.unindexed import in_unindexed_text
from libucksd.search.intents.fields.wordings import USES
from libucksd.search.intents.findings import Findings, Hit, Match
from libucksd.search.intents.literals import files_to_search
from libucksd.search.search import Search
from libucksd.search.spellings import Fit, Occurrence, occurrences, paths_with
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.files.roles import Role
from libucksd.source.names import name_parts

_TRANSLATION = lazy_regex(r"(?i)(?:^|/)(?:locales?|i18n|l10n|lang|translations?|messages)/|\.(?:pot?|xli?ff?|arb)$")
# Messages that are kept as code go by the name of their language.
_ONE_LANGUAGE = lazy_regex(r"/[a-z]{2}(?:[_-]\w{2,8})?[/.]")
_ENGLISH = lazy_regex(r"(?i)(?:^|[/_.])en(?:[_-]US)?[/.]")
_MIGRATION = lazy_regex(r"(?i)(?:^|/)(?:migrat(?:e|ions?)|alembic)/(?:[^/]+/)?(?:v?\d|[0-9a-f]{12}_)")
_INSERT = lazy_regex(r"(?i)\s*insert ")
_SNAPSHOT = lazy_regex(r"(?i)snapshots?_*/|\.(?:snap|golden|ambr)$")
_BUNDLE = lazy_regex(r"/dist/(?:[^/]++/){0,8}[^/]+\.(?:[cm]?js|css|map)$")
_ASSET, _BUILT_LINE_CHARS = (".js", ".mjs", ".cjs", ".css", ".map"), 500
OPENAPI = lazy_regex(rb"""(?m)^\{?[ \t]{0,4}"?(?:openapi|swagger)"?: ?["']?\d\.""")
_ALL_SEARCHED = "searched every text file not ignored or excluded, in any case, joined by `_-.`, a space or nothing"
_TRANSLATIONS, _MIGRATIONS, _REPEATS = "Translations", "Migrations", "Like a quoted line"
_BY_ROLE = {
    Role.TEST: "Tests",
    Role.EXAMPLE: "Examples",
    Role.DOCS: "Docs",
    Role.HISTORY: "Docs",
    Role.DATA: "Data",
    Role.FOREIGN: "Generated or vendored",
}
_BY_FIT = {Fit.WORDS: "As separate words", Fit.INSIDE: "Inside other words"}
_WORTH_LISTING = ("Tests", "Examples", _REPEATS)  # They are edited line by line, so their numbers get room.

_FEW = 3  # To fold so few lines would save little.
_ALL_QUOTED = 12  # Nor would folding any of so few.
_LINE_CHARS, _AFTER_MATCH, _FAR_COLUMN = 200, 25, 140
_SHORTEST_LINE, _COUNT_CHARS, _OPENING_CHARS = 8, 200, 100
_MOST_SPELLINGS = 5
_FEW_FILES = 6  # A count names so few, since a pattern would only be asked about again.
_FEW_LINES = 15  # Likewise, in however many files.


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    written, *asked_for = subjects
    defined = find_symbols(search.index, written) if USES in asked_for else []
    if defined and all(symbol.kind > Kind.VARIABLE for symbol in defined):
        return symbols.uses(search, [written])  # The graph can tell a function from its namesakes.
    *owners, name = name_parts(written)
    files = files_to_search(search)
    found = list(occurrences(files, name))
    if " " in name and not any(own.fit is Fit.NAME for own in found):  # Those words were not a name after all.
        return None
    if owners:  # Other types may have a field of that name, so the files that name this one come first.
        with_owner = {file.path for file in may_hold({own.file for own in found}, owners[-1])}
        found.sort(key=lambda own: own.file.path not in with_owner)
    unindexed = in_unindexed_text(search, files, name)
    summary = _summary(found, has_more=bool(unindexed.lines))
    searched = unindexed.remarks or ([_ALL_SEARCHED] if unindexed.is_whole else [])
    remark = " | ".join([f"{name}{', of any owner' if owners else ''}: {summary}", *searched])
    matches = [Match(own.file, own.number, own.fit is Fit.NAME) for own in found]
    in_paths = [*_in_paths(files, name), *unindexed.lines, *near_names(search, name), *near_prose(search, name, found)]
    if not found:
        return Findings(f"No exact match for {remark}", preface=in_paths, matches=matches)

    room = CHARS_PER_TOKEN * search.max_tokens - len(search.corpus.title) - len(remark) - _OPENING_CHARS
    quoted, groups = _sorted_out(search, found)
    counts = [*_counts(groups, room), *in_paths]
    room -= sum(len(line) + 1 for line in counts)
    wants_each_line = asked_for or search.corpus.narrowing or search.max_tokens > DEFAULT_TOKENS
    if len(found) > _ALL_QUOTED and not wants_each_line:
        return Findings(remark, preface=[*rows(quoted, max(room, 0)), *counts], matches=matches)
    quoted, rest = _as_many_as_fit(quoted, room)
    near = [_hit(search, own) for own in quoted if own.end <= _FAR_COLUMN]
    far = [_cut_around(own) for own in quoted if own.end > _FAR_COLUMN]
    return Findings(remark, hits=near, preface=[*rest, *counts, *far], is_partial=bool(rest), matches=matches)


def _summary(found: Sequence[Occurrence], *, has_more: bool) -> str:
    if not found:
        return f"no {'indexed ' if has_more else ''}line has it in any spelling"
    spellings = Counter(own.spelling for own in found if own.fit is Fit.NAME)
    commonest = ", ".join(spelling for spelling, _ in spellings.most_common(_MOST_SPELLINGS))
    return count_of(found) + (f", as {commonest}" if 1 < len(spellings) <= _MOST_SPELLINGS else "")


def _in_paths(files: Sequence[File], name: str) -> list[str]:
    """A rename may have to move files too."""
    paths = list(paths_with(files, name))
    more = f" and {len(paths) - _FEW:,} more" if paths[_FEW:] else ""
    return [f"In paths: {', '.join(paths[:_FEW])}{more}"] if paths else []


def _sorted_out(search: Search, found: Sequence[Occurrence]) -> tuple[list[Occurrence], dict[str, list[Occurrence]]]:
    """The lines to quote, and the others by the title of their count."""
    if search.corpus.narrowing:
        return sorted(found, key=lambda own: own.fit is not Fit.NAME), {}
    written = [own for own in found if not _is_built(own)]
    if written and len(found) <= _ALL_QUOTED:
        built = {_BY_ROLE[Role.FOREIGN]: list(filter(_is_built, found))} if len(written) < len(found) else {}
        return sorted(written, key=lambda own: own.fit is not Fit.NAME), built
    kinds = {file: _kind(search, file) for file in {own.file for own in found}}
    groups: dict[str, list[Occurrence]] = defaultdict(list)
    for own in found:
        kind = _BY_ROLE[Role.FOREIGN] if _is_built(own) else kinds[own.file]
        groups[kind if kind in (_TRANSLATIONS, _BY_ROLE[Role.FOREIGN]) else _BY_FIT.get(own.fit, kind)].append(own)
    quoted, groups[_REPEATS] = _without_repeats(groups.pop("", []))
    for title, group in groups.items():
        samples = _samples(title, group)
        if title == _BY_FIT[Fit.WORDS] and len(group) <= _FEW:  # Such as a form's label, which a rename changes too.
            samples = [own for own in group if not kinds[own.file]]
        groups[title] = [own for own in group if own not in samples]
        quoted += samples
    # A name that only tests or docs have is about them.
    if not quoted:
        quoted = groups.pop(next(title for title in groups if groups[title]))
    return quoted, {title: group for title, group in groups.items() if group}


def _is_built(own: Occurrence) -> bool:
    """Nobody writes so long a line of a script or a style sheet by hand, whatever its folder is called."""
    return len(own.line) > _BUILT_LINE_CHARS and own.file.path.endswith(_ASSET)


def _kind(search: Search, file: File) -> str:
    """The title of the count that a file's lines go in, or nothing if they are to be quoted."""
    role, relative = Role(search.index.roles[search.index.live[file.path]]), file.relative
    messages = _TRANSLATION.search(relative)
    if messages and (role in (Role.DATA, Role.CONFIG) or _ONE_LANGUAGE.match(relative, messages.end() - 1)):
        return _TRANSLATIONS
    if _BUNDLE.search(relative):
        return _BY_ROLE[Role.FOREIGN]
    if relative.endswith((".json", ".yaml", ".yml")) and OPENAPI.search(file.parsed.source()):
        return "OpenAPI documents"
    if _MIGRATION.search(relative):
        return _MIGRATIONS
    return "Snapshots" if _SNAPSHOT.search(relative) else _BY_ROLE.get(role, "")


def _without_repeats(found: Sequence[Occurrence]) -> tuple[list[Occurrence], list[Occurrence]]:
    counts, seen = Counter(map(_gist, found)), set[str]()
    firsts, repeats = list[Occurrence](), list[Occurrence]()
    for own in found:
        gist = _gist(own)
        (repeats if gist in seen and counts[gist] > _FEW else firsts).append(own)
        seen.add(gist)
    return firsts, repeats


def _gist(own: Occurrence) -> str:
    """What the lines that repeat it have too. Rows of seed data differ only in their values."""
    return (own.line[: own.end] if _INSERT.match(own.line) else own.line).strip()


def _samples(title: str, group: list[Occurrence]) -> list[Occurrence]:
    """The lines of a group that are quoted all the same: the English, the newest migration's, or the only few."""
    if title == _TRANSLATIONS:
        english = [own for own in group if _ENGLISH.search(own.file.relative)]
        return [own for own in english if own.fit is Fit.NAME][:_FEW] or english[:_FEW]
    if title == _MIGRATIONS and len(group) > _FEW:
        newest = max((own.file.path for own in group), key=lambda path: list(map(int, re.findall(r"\d{1,20}", path))))
        return [own for own in group if own.file.path == newest][:_FEW]
    return group if title in (_MIGRATIONS, "Tests", _BY_FIT[Fit.INSIDE]) and len(group) <= _FEW else []


def _counts(groups: dict[str, list[Occurrence]], room: int) -> Iterator[str]:
    share = room // 3 // max(len(groups), 1)
    for title, group in groups.items():
        is_listed = title in _WORTH_LISTING or len({own.file for own in group}) <= _FEW_FILES
        is_listed = is_listed or (len(group) <= _FEW_LINES and title != _TRANSLATIONS)
        yield folded(title, group, max(share, room // 6) if is_listed else min(share, _COUNT_CHARS))


def _as_many_as_fit(found: Sequence[Occurrence], room: int) -> tuple[list[Occurrence], list[str]]:
    """The lines to quote, and a count of any others. Each file gets a line before any gets a second."""
    if _size(found) <= room:
        return list(found), []
    earlier, turns = Counter[str](), []
    for at, own in enumerate(found):
        turns.append((earlier[own.file.path], at))
        earlier[own.file.path] += 1
    order = [at for _, at in sorted(turns)]

    def split(count: int) -> tuple[list[Occurrence], list[str]]:
        quoted, rest = ([found[at] for at in sorted(part)] for part in (order[:count], order[count:]))
        return quoted, [folded(NO_ROOM, rest, room // 3)]

    def size(count: int) -> int:
        quoted, (rest,) = split(count)
        return _size(quoted) + len(rest) + 1

    most = min(len(found), room // _SHORTEST_LINE)
    return split(max(bisect_right(range(most), room, key=size) - 1, 0))


def _size(found: Sequence[Occurrence]) -> int:
    near = [own for own in found if own.end <= _FAR_COLUMN]
    headings = sum(len(f"\n## {path}\n") for path in {own.file.path for own in near})
    lines = sum(len(f"{own.number}\t\n") + min(len(own.line), _chars(own)) for own in near)
    return headings + lines + sum(len(_cut_around(own)) + 1 for own in found if own.end > _FAR_COLUMN)


def _hit(search: Search, own: Occurrence) -> Hit:
    return Hit(search.index.row_at(own.file.path, own.number), own.number, "literal", bare_chars=_chars(own))


def _chars(own: Occurrence) -> int:
    return max(own.end + _AFTER_MATCH, _LINE_CHARS)


def _cut_around(own: Occurrence) -> str:
    """It has lost its start, so it does not take the form of a citation."""
    end = own.end + _AFTER_MATCH
    text = own.line[max(own.start - 2 * _AFTER_MATCH, 0) : end].strip()
    return f"{own.file.path}:{own.number} …{text}{'…' if own.line[end:] else ''}"
