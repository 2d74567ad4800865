"""The reply to "what changed": the changed definitions, their lines if they are few, and what refers to them."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.changes.changed_lines import ChangedLines
from libucksd.changes.dangling import Dangling, dangling
from libucksd.changes.definitions import definition_at, definitions_in, short_name
from libucksd.changes.edits import Diff, FileEdits, Verb
from libucksd.changes.entries import entered_type
from libucksd.changes.reach import Walk, is_a_constructor
from libucksd.changes.receivers import likely_calls
from libucksd.changes.tags import tag_uses, tags_behind
from libucksd.changes.touched import Placer
from libucksd.changes.versions import OVER_THE_LIMIT
from libucksd.graph.links import Link, one_a_line
from libucksd.index.index import Index
from libucksd.index.symbols import Symbol
from libucksd.routes.table import routes_of
from libucksd.search.intents.changes.lines import Layout
from libucksd.search.intents.changes.spread import is_in_a_test, spread_of
from libucksd.search.intents.fields.folding import line_places, some_paths
from libucksd.search.intents.findings import Findings, Hit, Match
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN, Kind
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

# Shares of the budget.
_SHARE_FOR_TEXT, _SHARE_BESIDE_QUOTES = 0.9, 0.69  # The rest is for the opening line, and for quoted lines.
_LEAST_FOR_CALLERS, _MOST_FOR_CALLERS = 0.12, 0.4  # Between those, they get what the diff leaves.
_SHARE_FOR_UNCOMMITTED = 0.14
_MOST_FOLLOWED, _MOST_FURTHER, _SECOND_STEP = 30, 8, 2
_SIGNATURE, _FIELDS = "signature", "fields"
_MAY_REFER = "May still refer to"
_FEW_LINES, _FEW_QUOTED, _MOST_NAMED = 6, 3, 40
_MOST_GONE = 15
_COMMON_NAME = 100  # So many possible lines say nothing of one definition.
_TOKENS_FOR_A_HIT, _ROUND_TOKENS = 160, 500


class Changes(NamedTuple):
    title: str
    diff: Diff
    commits: Sequence[str] = ()
    is_applied: bool = True
    is_pasted: bool = False
    uncommitted: Diff | None = None  # What a comparison of commits leaves out.


class _Used(NamedTuple):
    """A changed definition, and the lines outside the change that refer to it."""

    symbol: Symbol
    reshaped: str  # What its callers must agree with, if that changed.
    links: list[Link]
    in_the_change: Sequence[Link] = ()


def report(search: Search, changes: Changes, *, is_for_tests: bool = False) -> Findings:
    """Beside a list of tests, the only uses that matter are those in tests which the change may have broken."""
    diff, budget = changes.diff, CHARS_PER_TOKEN * search.max_tokens
    placer = Placer(search.index, is_applied=changes.is_applied)
    layout = Layout(search.index, diff, placer)
    left_over = budget * (_SHARE_BESIDE_QUOTES - _LEAST_FOR_CALLERS) - layout.size - _size(changes.commits)
    pending = _uncommitted_lines(search, changes.uncommitted, int(max(budget * _SHARE_FOR_UNCOMMITTED, left_over)))
    if not layout.file_count:
        return Findings(f"{changes.title}: no changes", preface=[*changes.commits, *pending])
    loose = dangling(diff, search.index, search.corpus.tables, is_applied=changes.is_applied)
    walk = Walk(search.index, search.graph)
    used, unfollowed = _users(walk, diff, placer)
    most = max(search.max_tokens // _TOKENS_FOR_A_HIT, _FEW_LINES)
    # Where the diff needs all the room, only lines that are likely to be broken are quoted.
    is_large = not (is_for_tests or changes.is_pasted) and layout.size > budget * _SHARE_BESIDE_QUOTES
    hits = [*_loose_hits(search, loose, most, with_possible=not is_large)]
    hits += [hit for own in used for hit in _test_hits(search, own, most)]
    quoted = [own for own in used if own.reshaped and _sure_in_code(search, own.links)]
    quoted = [] if is_for_tests or is_large else quoted
    hits += [hit for own in quoted for hit in _user_hits(search, own, most)]

    share = _SHARE_BESIDE_QUOTES if hits else _SHARE_FOR_TEXT
    suspects = list(_loose_lines(loose)) if is_large else []
    room = int(budget * share) - _size([*changes.commits, *pending, *suspects])
    spare = room - (0 if changes.is_pasted else layout.size)
    uses: list[str] = []
    if not is_for_tests:
        for_uses = min(max(spare, budget * _LEAST_FOR_CALLERS), budget * _MOST_FOR_CALLERS)
        whole = [own for own in quoted if len(_sure_in_code(search, own.links)) <= most]
        others = [own for own in used if own not in whole and not _is_only_in_tests(search, own)]
        if spare < 0:
            uses = _users_of_cut_lines(search, diff, placer, used, for_uses / 2)
        uses = [*_named_users(search, others, unfollowed, for_uses - _size(uses), is_brief=spare < 0), *uses]
        uses += _likely_further(search, walk, used) if spare > 0 else []
        uses += _tag_lines(search, diff, placer)
        uses += _further(search, walk, used, spare - _size(uses))
    # Part of a diff that nobody asked for says less than its definitions' names.
    with_rows = not changes.is_pasted and not (is_for_tests and spare < 0)
    files = layout.lines(room - _size(uses), with_rows=with_rows)
    preface = [*changes.commits, *files.lines, *pending, *(["", *suspects, *uses] if suspects or uses else [])]

    remarks = [f"{changes.title}: {layout.totals()}", *_loose_remarks(loose, changes), *filter(None, [files.remark])]
    if with_rows and layout.size > room - _size(uses):
        size = layout.size + _size([*changes.commits, *suspects])
        for_diff = share - _LEAST_FOR_CALLERS - (_SHARE_FOR_UNCOMMITTED if pending else 0)
        remarks[-1] += f" (give a path, or max_tokens of about {_round_tokens(size / for_diff)})"
    if misread := [file.change.path for file in diff.files if file.is_misread]:
        remarks.append(f"some definitions in {some_paths(misread)} were not compared: a side may not parse")
    links = one_a_line(
        [*(link for own in loose.found for link in own.links), *(link for own in used for link in own.links)]
    )
    matches = [Match(link.file, link.line, link.is_sure) for link in links]
    return Findings(" | ".join(remarks), hits=hits, preface=preface, matches=matches)


def _size(lines: Sequence[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _round_tokens(size: float) -> int:
    return math.ceil(size / CHARS_PER_TOKEN / _ROUND_TOKENS) * _ROUND_TOKENS


def _uncommitted_lines(search: Search, diff: Diff | None, room: int) -> list[str]:
    if not diff or not diff.files:
        return []
    layout = Layout(search.index, diff, Placer(search.index, is_applied=True))
    has_rows = layout.size <= room
    title = f"Uncommitted too, and not counted above: {layout.totals()}"
    lines = layout.lines(room, with_rows=has_rows).lines
    return ["", title if has_rows else f"{title} (`what changed` gives the lines)", *lines]


def _users(walk: Walk, diff: Diff, placer: Placer) -> tuple[list[_Used], int]:
    """And how many definitions were not followed. What uses a new definition is part of the change."""
    edits: dict[Symbol, str] = {}
    for file in (own for own in diff.files if own.change.role is Role.SOURCE):
        for edit in file.edits:
            if edit.verb is Verb.CHANGED and (symbol := placer.symbol(file, edit)):
                if symbol.kind is Kind.TYPE and _has_other_fields(walk.index, file, symbol):
                    edits[symbol] = _FIELDS
                elif edit.is_altered:
                    edits[symbol] = _SIGNATURE if edit.is_signature else ""
    changed = ChangedLines(walk.index, diff, placer)
    used, unfollowed = [], max(len(edits) - _MOST_FOLLOWED, 0)
    for symbol in sorted(edits, key=lambda own: not edits[own])[:_MOST_FOLLOWED]:
        if (links := walk.users(symbol)) is None:
            unfollowed += 1
            continue
        links = [own for own in links if own.use is not Use.IMPORT]
        inside = [own for own in links if changed.has(own)]
        links = [own for own in links if not changed.has(own)]
        if edits[symbol] == _FIELDS:
            links = [own for own in links if own.use in (Use.CALL, Use.INHERIT)]
            # A type that is made in many places has defaults, and a few of those lines would say nothing.
            if links:
                used.append(_Used(symbol, _FIELDS if len(links) <= _FEW_LINES else "", links))
        elif symbol.kind is Kind.VARIABLE and sum(not own.is_sure for own in links) > _FEW_LINES:
            # So many lines that only may mean a variable say that its name is common, and no more.
            if sure := [own for own in links if own.is_sure]:
                used.append(_Used(symbol, "", sure))
        else:
            used.append(_Used(symbol, edits[symbol], links, inside))
    return used, unfollowed


def _has_other_fields(index: Index, file: FileEdits, symbol: Symbol) -> bool:
    """What constructs it may then have to give others, unless it has a constructor. A constant is no field."""
    members = (edit.new or edit.old for edit in file.edits if edit.verb is not Verb.CHANGED)
    fields = [own for own in members if own and own.scope == symbol.qualified_name and own.kind is Kind.VARIABLE]
    if all(own.name.isupper() for own in fields):
        return False
    inside = definitions_in(index, index.file(symbol.row).path).values()
    return not any(own.scope == symbol.qualified_name and is_a_constructor(index, own) for own in inside)


def _is_only_in_tests(search: Search, used: _Used) -> bool:
    return bool(used.reshaped and used.links) and all(own.is_sure and is_in_a_test(search, own) for own in used.links)


def _test_hits(search: Search, used: _Used, most: int) -> list[Hit]:
    links = [own for own in used.links if used.reshaped and own.is_sure and is_in_a_test(search, own)]
    # One line from each file comes before a second from any.
    firsts = {link.file: link for link in reversed(links)}
    shown = list(dict.fromkeys([*reversed(firsts.values()), *links]))[:most]
    count = f" ({len(shown)} of {len(links):,} lines)" if len(shown) < len(links) else ""
    return hits_of(search, shown, f"Unchanged tests of {used.symbol.short_name}, whose {used.reshaped} changed{count}:")


def _tag_lines(search: Search, diff: Diff, placer: Placer) -> Iterator[str]:
    """A change to any part of a component shows wherever its tag is."""
    paths = [placer.path(file) for file in diff.files if file.change.old_path and not file.change.unread]
    tags = {symbol: tag for path in paths[:_MOST_FOLLOWED] for symbol, tag in tags_behind(search.index, path).items()}
    for symbol, tag in list(tags.items())[:_FEW_LINES]:
        if links := tag_uses(search.index, symbol):
            more = [f"{len(links) - _FEW_LINES:,} more"] if links[_FEW_LINES:] else []
            yield f"<{tag}> is in {', '.join([*_places(search, links[:_FEW_LINES]), *more])}"


def _likely_further(search: Search, walk: Walk, used: Sequence[_Used]) -> Iterator[str]:
    """A method may be used only by another of its type, whose own callers got the object from a factory."""
    changed = {own.symbol for own in used}
    callers = walk.referrers(link for own in used for link in _sure_in_code(search, own.links))
    scopes = {symbol.scope for symbol in changed if symbol.scope}
    for caller in [own for own in callers if own.scope in scopes and own not in changed][:_FEW_QUOTED]:
        links = [own for own in walk.users(caller, is_asked_for=False) or () if not is_in_a_test(search, own)]
        if likely := likely_calls(caller, links):
            more = [f"{len(likely) - _FEW_LINES:,} more"] if likely[_FEW_LINES:] else []
            places = ", ".join([*_places(search, likely[:_FEW_LINES]), *more])
            yield f"{short_name(caller.qualified_name)}, in turn, is probably called at {places}"


def _further(search: Search, walk: Walk, used: Sequence[_Used], room: int) -> list[str]:
    """The definitions one step beyond the direct uses if they have room, and the routes at any distance."""
    spread = spread_of(search, walk, [own.symbol for own in used if own.symbol.kind is Kind.FUNCTION])
    symbols = [visit.node.symbol for visit in spread.visits if visit.node.depth == _SECOND_STEP]
    by_path: dict[str, list[str]] = {}
    for symbol in symbols[:_MOST_FURTHER]:
        by_path.setdefault(search.index.file(symbol.row).path, []).append(symbol.short_name)
    places = [f"{path} {', '.join(dict.fromkeys(names))}" for path, names in by_path.items()]
    places += [f"{len(symbols) - _MOST_FURTHER:,} more"] if symbols[_MOST_FURTHER:] else []
    lines, through = spread.route_lines(), f"Through those: {'; '.join(places)}"
    if places and _size([through, *lines]) <= room:
        lines.insert(0, through)
    if lines and spread.unfollowed:
        lines.append(f"There may be more: {counted(len(spread.unfollowed), 'definition')} on the way not followed")
    return lines


def _sure_in_code(search: Search, links: Sequence[Link]) -> list[Link]:
    return [own for own in links if own.is_sure and not is_in_a_test(search, own)]


def _others(search: Search, links: Sequence[Link], listed: int) -> list[str]:
    in_code, sure = len(_sure_in_code(search, links)), sum(link.is_sure for link in links)
    counts = {"more": in_code - listed, "in tests": sure - in_code, "possible": len(links) - sure}
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def _user_hits(search: Search, used: _Used, most: int) -> list[Hit]:
    """Too many to quote are named elsewhere, and get a sample here."""
    links = _sure_in_code(search, used.links)
    links = links[:_FEW_QUOTED] if links[most:] else links
    others = _others(search, used.links, len(links))
    section = f"Unchanged uses of {short_name(used.symbol.qualified_name)}"
    section += f", whose {used.reshaped} changed"
    return hits_of(search, links, f"{section} (and {', '.join(others)}):" if others else f"{section}:")


def _named_users(search: Search, used: Sequence[_Used], unfollowed: int, room: float, *, is_brief: bool) -> list[str]:
    """In brief, a definition with no sure use outside the tests is only counted."""
    lines = []
    for own in used:
        if is_brief and own.links and not own.reshaped and not _sure_in_code(search, own.links):
            unfollowed += 1
            continue
        is_an_entry = bool(entered_type(search.index, own.symbol))
        places = _named_places(search, own.symbol, own.links, with_possible=not is_an_entry)
        if not _sure_in_code(search, own.links) and places:
            served = routes_of(search.index, search.corpus.tables).served_by(own.symbol)
            places = [*(f"serves {route.label}" for route in served[:_FEW_QUOTED]), *places]
        how = " (or its type)" if is_an_entry else ""
        line = f"{short_name(own.symbol.qualified_name)}{how}: {', '.join(places)}"
        if places and len(line) < room:
            room -= len(line)
            lines.append(line)
        elif places:
            unfollowed += 1
    if lines:
        lines.insert(0, "Unchanged uses:")
    if unused := [short_name(own.symbol.qualified_name) for own in used if not own.links]:
        lines.append(f"No unchanged use found of {', '.join(unused)}")
    if unfollowed:
        lines.append(f"Uses not listed for {counted(unfollowed, 'definition')}: ask who calls one")
    return lines


def _named_places(search: Search, symbol: Symbol, links: Sequence[Link], *, with_possible: bool) -> list[str]:
    """The possible lines are named if they are few, as the calls through an interface are."""
    sure = _sure_in_code(search, links)[:_MOST_NAMED]
    possible = [own for own in links if not own.is_sure and not is_in_a_test(search, own)]
    if likely := likely_calls(symbol, possible)[:_FEW_LINES]:
        possible = likely
    elif not with_possible or max(len(possible), len(sure)) > _FEW_LINES:
        possible = []
    named = [f"{'probably' if likely else 'possibly'} {place}" for place in _places(search, possible)]
    rest = [own for own in links if own not in possible]
    if sum(not own.is_sure for own in rest) > _COMMON_NAME:
        rest = [own for own in rest if own.is_sure]
        named.append("others have the name too" if likely else "a name too common to list possible uses")
    places = [line_places(sure)] if sure[_FEW_LINES:] else _places(search, sure)
    return [*places, *named, *_others(search, rest, len(sure))]


def _users_of_cut_lines(search: Search, diff: Diff, placer: Placer, used: Sequence[_Used], room: float) -> list[str]:
    # A walk of their own, since one common name may have used up the other.
    new, left_out = _users_of_the_new(Walk(search.index, search.graph), diff, placer)
    reshaped = [(own.symbol, own.in_the_change) for own in used if own.reshaped]
    others = [(own.symbol, own.in_the_change) for own in used if not own.reshaped]
    return _users_in_the_change([*reshaped, *new, *others], left_out, room)


def _users_of_the_new(walk: Walk, diff: Diff, placer: Placer) -> tuple[list[tuple[Symbol, Sequence[Link]]], int]:
    """And how many were not followed."""
    files = [file for file in diff.files if file.change.role is Role.SOURCE]
    added = (placer.symbol(file, edit) for file in files for edit in file.edits if edit.verb is Verb.ADDED)
    functions = [own for own in added if own and own.kind is Kind.FUNCTION]
    found: list[tuple[Symbol, Sequence[Link]]] = []
    for symbol in functions[:_MOST_FOLLOWED]:
        if (links := walk.users(symbol, is_asked_for=False)) is not None:
            found.append((symbol, [own for own in links if own.use is not Use.IMPORT]))
    return found, len(functions) - len(found)


def _users_in_the_change(users: Sequence[tuple[Symbol, Sequence[Link]]], left_out: int, room: float) -> list[str]:
    """Those lines may have had no room in the diff. An interface and its implementation may share a name."""
    by_name = defaultdict[str, list[Link]](list)
    for symbol, links in users:
        by_name[symbol.short_name] += links
    every = [f"{name}: {_sure_then_possible(one_a_line(links))}" for name, links in by_name.items() if links]
    lines = []
    for line in every:
        if len(line) <= room:
            room -= len(line)
            lines.append(line)
    left_out += len(every) - len(lines)
    more = f" (not listed for {left_out:,} more)" if left_out else ""
    return [f"Uses on changed lines, and of new functions{more}:", *lines] if lines else []


def _sure_then_possible(links: Sequence[Link]) -> str:
    sure, possible = [own for own in links if own.is_sure], [own for own in links if not own.is_sure]
    parts = [line_places(sure)] if sure else []
    if possible:
        parts.append(f"{len(possible):,} possible" if possible[_FEW_LINES:] else f"possibly {line_places(possible)}")
    return ", ".join(parts)


def _places(search: Search, links: Sequence[Link]) -> list[str]:
    """A path is not repeated."""
    places, last = [], None
    for link in links:
        around = definition_at(search.index, link.file.path, link.line)
        places.append(
            f"{'' if link.file is last else link.file.path}:{link.line} {around.name if around else ''}".rstrip()
        )
        last = link.file
    return places


def _loose_hits(search: Search, loose: Dangling, most: int, *, with_possible: bool) -> Iterator[Hit]:
    """The sure lines of all come before the possible lines of any."""
    index, share = search.index, max(2 * most // max(len(loose.found), 1), 2)
    for is_sure, title in ((True, "Still refers to"), (False, _MAY_REFER))[: 2 if with_possible else 1]:
        for name, links, _ in loose.found:
            own = [link for link in links if link.is_sure == is_sure]
            own.sort(key=lambda link: index.roles[index.live[link.file.path]] == Role.TEST)
            shown = own[:share] if is_sure else _likeliest(own, name)[: (share + 1) // 2]
            count = f" ({len(shown)} of {len(own):,} lines)" if len(own) > len(shown) else ""
            yield from hits_of(search, shown, f"{title} {name}{count}:")


def _loose_lines(loose: Dangling) -> Iterator[str]:
    for name, links, _ in loose.found[:_FEW_LINES]:
        if possible := [link for link in links if not link.is_sure]:
            named = _likeliest(possible, name)[:_FEW_QUOTED]
            count = f" ({len(named)} of {len(possible):,} lines)" if len(named) < len(possible) else ""
            yield f"{_MAY_REFER} {name}{count}: {line_places(named)}"


def _likeliest(links: Sequence[Link], name: str) -> Sequence[Link]:
    """Of many lines that may mean a member, those in files that spell its type."""
    owner = name.rpartition(".")[0].encode()
    files = {file for file in {link.file for link in links} if owner in file.parsed.source()}
    if len(links) <= _FEW_QUOTED:
        return links
    return [link for link in links if link.file in files] or links[:1]


def _loose_remarks(loose: Dangling, changes: Changes) -> Iterator[str]:
    gone = "is gone" if changes.is_applied else "would be gone"
    is_partial = loose.is_partial or any(file.change.unread == OVER_THE_LIMIT for file in changes.diff.files)
    if loose.found:
        sure = [own.name for own in loose.found if any(link.is_sure for link in own.links)]
        possible = [own.name for own in loose.found if own.name not in sure]
        for lead_in, names in (("Still", sure), ("Possibly still", possible)):
            if names:
                more = f" and {len(names) - _FEW_LINES:,} more" if names[_FEW_LINES:] else ""
                yield f"{lead_in} referred to, though it {gone}: {', '.join(names[:_FEW_LINES])}{more}"
    if loose.unused and not is_partial:
        if names := [own.name for own in loose.unused if not own.has_namesakes]:
            yield f"no reference found to what {gone}: {_some(names)}"
        if names := [own.name for own in loose.unused if own.has_namesakes]:
            yield f"no sure reference to {_some(names)}, though other lines have the word"
    if is_partial:
        yield f"references to what {gone} were looked for only in part"


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_GONE:,} more" if names[_MOST_GONE:] else ""
    return ", ".join(names[:_MOST_GONE]) + more


def hits_of(search: Search, links: Sequence[Link], section: str) -> list[Hit]:
    rows = (search.index.row_at(link.file.path, link.line) for link in links)
    return [
        Hit(row, link.line, "sure" if link.is_sure else "possible", section=section)
        for row, link in zip(rows, links, strict=True)
    ]
