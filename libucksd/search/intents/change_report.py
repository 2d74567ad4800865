"""The reply to "what changed": the changed definitions, their lines if they are few, and what refers to them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from libucks_client.words import counted
from libucksd.changes.dangling import Dangling, dangling
from libucksd.changes.definitions import definition_at, short_name
from libucksd.changes.edits import Diff, Verb
from libucksd.changes.reach import Walk
from libucksd.changes.touched import Placer
from libucksd.changes.versions import OVER_THE_LIMIT
from libucksd.graph.links import Link, one_a_line
from libucksd.index.symbols import Symbol
from libucksd.search.intents.change_lines import Layout
from libucksd.search.intents.findings import Findings, Hit, Match
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.files.roles import Role
from libucksd.source.references.table import Use

_SHARE_FOR_FILES, _SHARE_FOR_CALLERS = 0.58, 0.11  # Of the budget. The rest is for quoted lines.
_MOST_FOLLOWED = 30
_FEW_LINES, _FEW_NAMES = 6, 3
_TOKENS_FOR_A_HIT = 160


class Changes(NamedTuple):
    title: str
    diff: Diff
    commits: Sequence[str] = ()
    is_applied: bool = True
    is_pasted: bool = False


class _Used(NamedTuple):
    """A changed definition, and the lines outside the change that refer to it."""

    symbol: Symbol
    is_signature: bool
    links: list[Link]


def report(search: Search, changes: Changes) -> Findings:
    diff, budget = changes.diff, CHARS_PER_TOKEN * search.max_tokens
    placer = Placer(search.index, is_applied=changes.is_applied)
    layout = Layout(search.index, diff, placer)
    if not layout.file_count:
        return Findings(f"{changes.title}: no changes", preface=changes.commits)
    loose = dangling(diff, search.index, search.corpus.tables, is_applied=changes.is_applied)
    used, unfollowed = _users(search, diff, placer, is_applied=changes.is_applied)
    files = layout.lines(
        int(budget * _SHARE_FOR_FILES) - len("".join(changes.commits)), with_rows=not changes.is_pasted
    )

    most = max(search.max_tokens // _TOKENS_FOR_A_HIT, _FEW_LINES)
    are_few = sum(len(_sure_in_code(search, own.links)) for own in used) <= _FEW_LINES
    quoted = [own for own in used if (are_few or own.is_signature) and _sure_in_code(search, own.links)]
    hits = [*_loose_hits(search, loose, most), *(hit for own in quoted for hit in _user_hits(search, own, most))]
    named = _named_users(search, [own for own in used if own not in quoted], unfollowed, budget * _SHARE_FOR_CALLERS)

    remarks = [f"{changes.title}: {layout.totals()}", *_loose_remarks(loose, changes), *files.remarks]
    links = one_a_line(
        [*(link for own in loose.found for link in own.links), *(link for own in used for link in own.links)]
    )
    matches = [Match(link.file, link.line, link.is_sure) for link in links]
    return Findings(" | ".join(remarks), hits=hits, preface=[*changes.commits, *files.lines, *named], matches=matches)


def _users(search: Search, diff: Diff, placer: Placer, *, is_applied: bool) -> tuple[list[_Used], int]:
    """And how many definitions were not followed. What uses a new definition is part of the change."""
    edits = [
        (symbol, edit.is_signature)
        for file in diff.files
        for edit in file.edits
        if file.change.role is Role.SOURCE and edit.verb is Verb.CHANGED and edit.is_altered
        if (symbol := placer.symbol(file, edit))
    ]
    edits.sort(key=lambda own: not own[1])
    changed = {
        (placer.path(file), row.new if is_applied else row.old)
        for file in filter(placer.is_current, diff.files)
        for row in file.rows
        if row.sign == ("+" if is_applied else "-")
    }
    walk, used = Walk(search.index, search.graph), []
    for symbol, is_signature in edits[:_MOST_FOLLOWED]:
        if (links := walk.users(symbol)) is not None:
            links = [own for own in links if own.use is not Use.IMPORT and (own.file.path, own.line) not in changed]
            used.append(_Used(symbol, is_signature, links))
    return used, len(edits) - len(used)


def _sure_in_code(search: Search, links: Sequence[Link]) -> list[Link]:
    index = search.index
    return [own for own in links if own.is_sure and index.role_of[index.row_at(own.file.path, own.line)] != Role.TEST]


def _others(search: Search, links: Sequence[Link], listed: int) -> list[str]:
    in_code, sure = len(_sure_in_code(search, links)), sum(link.is_sure for link in links)
    counts = {"more": in_code - listed, "in tests": sure - in_code, "possible": len(links) - sure}
    return [f"{count:,} {what}" for what, count in counts.items() if count]


def _user_hits(search: Search, used: _Used, most: int) -> list[Hit]:
    links = _sure_in_code(search, used.links)[:most]
    others = _others(search, used.links, len(links))
    section = f"Unchanged uses of {short_name(used.symbol.qualified_name)}"
    section += ", whose signature changed" if used.is_signature else ""
    return hits_of(search, links, f"{section} (and {', '.join(others)}):" if others else f"{section}:")


def _named_users(search: Search, used: Sequence[_Used], unfollowed: int, room: float) -> list[str]:
    lines = []
    for own in used:
        links = _sure_in_code(search, own.links)[:_FEW_NAMES]
        places = _places(search, links) + _others(search, own.links, len(links))
        if len(own.links) <= _FEW_NAMES and not any(link.is_sure for link in own.links):
            places = [f"possibly {place}" for place in _places(search, own.links)]
        line = f"{short_name(own.symbol.qualified_name)}: {', '.join(places)}"
        if places and (room := room - len(line)) > 0:
            lines.append(line)
        elif places:
            unfollowed += 1
    if lines:
        lines.insert(0, "Unchanged uses:")
    if unused := [short_name(own.symbol.qualified_name) for own in used if not own.links]:
        lines.append(f"No unchanged use found of {', '.join(unused)}")
    if unfollowed:
        lines.append(f"Uses not listed for {counted(unfollowed, 'definition')}: ask who calls one")
    return ["", *lines] if lines else []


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


def _loose_hits(search: Search, loose: Dangling, most: int) -> Iterator[Hit]:
    """The sure lines of all come before the possible lines of any."""
    index, share = search.index, max(2 * most // max(len(loose.found), 1), 2)
    for is_sure, title in ((True, "Still refers to"), (False, "May still refer to")):
        for name, links in loose.found:
            own = [link for link in links if link.is_sure == is_sure]
            own.sort(key=lambda link: index.roles[index.live[link.file.path]] == Role.TEST)
            shown = own[: share if is_sure else (share + 1) // 2]
            count = f" ({len(shown)} of {len(own):,} lines)" if len(own) > len(shown) else ""
            yield from hits_of(search, shown, f"{title} {name}{count}:")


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
    elif loose.checked and not is_partial:
        yield f"no reference found to what {gone}"
    if is_partial:
        yield f"references to what {gone} were looked for only in part"


def hits_of(search: Search, links: Sequence[Link], section: str) -> list[Hit]:
    rows = (search.index.row_at(link.file.path, link.line) for link in links)
    return [
        Hit(row, link.line, "sure" if link.is_sure else "possible", section=section)
        for row, link in zip(rows, links, strict=True)
    ]
