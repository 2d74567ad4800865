"""Lists the lines that the graph finds: the sure ones, then the possible, and for each definition apart."""

from collections.abc import Callable, Iterable, Sequence

from libucks_client.words import counted
from libucksd.graph.links import Link, Target, one_a_line
from libucksd.index.symbols import Symbol
from libucksd.search.intents.changes.spread import is_in_a_test
from libucksd.search.intents.definitions import Named, symbol_lead
from libucksd.search.intents.findings import Backfill, Findings, Hit, Lead, Match
from libucksd.search.intents.literals import lines_that_spell
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.names import name_parts
from libucksd.source.references.table import Use

POSSIBLE = "Possible"
_FEW_POSSIBLE = 12  # More are only counted, unless the budget is raised or the path narrowed.
_TOKENS_FOR_A_POSSIBLE = 160
_MOST_APART = 8
_MOST_NAMESAKES = 4
_FEW_IN_TESTS = 5  # More are given by their numbers alone.
_TOKENS_FOR_A_TEST_FILE, _MOST_NUMBERS = 100, 12


def listing(
    search: Search, named: Named, what: str, links_of: Callable[[Target], Sequence[Link]], *, folds_tests: bool = False
) -> Findings:
    graph = search.graph
    meant = symbols_meant(search, named)
    targets = graph.targets(meant[: 4 * _MOST_APART])[:_MOST_APART]
    if not targets:
        return undefined(search, named.name, is_defined=True)
    found = [(graph.symbol(target.first) or meant[0], allowed(search, links_of(target))) for target in targets]
    answered = {(own.source.file.path, own.binding.line) for target in targets for own in target.declarations}
    others = [own for own in named.symbols if (search.index.file(own.row).path, own.line) not in answered]
    others = [own for own in others if own not in meant or len(targets) == _MOST_APART]
    findings = (
        of_links(search, f"{named.name}, {what}", found[0][1], folds_tests=folds_tests)
        if len(found) == 1
        else _apart(search, named, what, found)
    )
    leads = [symbol_lead(search.index, found[0][0], "Defined")] if len(found) == 1 else []
    leads += _namesakes(search, others)
    remarks = [
        findings.remark,
        *([f"{counted(len(others), 'other definition')} of that name not answered"] if others else []),
    ]
    return findings._replace(remark=" | ".join(remarks), leads=[own for own in leads if search.corpus.allows(own.row)])


def of_links(search: Search, title: str, links: Sequence[Link], *, folds_tests: bool = False) -> Findings:
    sure, possible = [link for link in links if link.is_sure], [link for link in links if not link.is_sure]
    listed = _worth_listing(search, possible, has_sure=bool(sure))
    remark = f"{title}: {_counts(len(sure), len(possible), len(listed))}{_unread(search)}"
    if preface := folded_tests(search, [*sure, *listed]) if folds_tests else []:
        sure = [link for link in sure if not is_in_a_test(search, link)]
    hits = _hits(search, sure, "") + _hits(search, listed, f"{POSSIBLE}:")
    is_partial = len(hits) < len(sure) + len(listed)
    return Findings(remark, hits=hits, is_partial=is_partial, preface=preface, matches=_matches(links))


def folded_tests(search: Search, links: Sequence[Link]) -> list[str]:
    """The sure lines in tests by their numbers alone, if they are many and the implementation has some too."""
    in_tests = [link for link in links if link.is_sure and is_in_a_test(search, link)]
    if search.corpus.narrowing or len(in_tests) <= _FEW_IN_TESTS or all(is_in_a_test(search, own) for own in links):
        return []
    return [f"{len(in_tests):,} are in tests (a `path` quotes them):", *_by_file(search, in_tests)]


def _by_file(search: Search, links: Sequence[Link]) -> list[str]:
    lines: dict[str, list[int]] = {}
    for link in links:
        lines.setdefault(link.file.path, []).append(link.line)
    most = max(search.max_tokens // _TOKENS_FOR_A_TEST_FILE, 1)
    rows = [f"{path}:{line_numbers(sorted(own), _MOST_NUMBERS)}" for path, own in lines.items()]
    return [*rows[:most], f"and {counted(len(rows) - most, 'more file')}"] if rows[most:] else rows


def line_numbers(lines: Sequence[int], most: int) -> str:
    return ",".join(map(str, lines[:most])) + (f" and {len(lines) - most:,} more" if lines[most:] else "")


def undefined(search: Search, name: str, use: Use | None = None, *, is_defined: bool = False) -> Findings:
    """With no definition to resolve to, a name is matched as it is spelled. It may be a library's."""
    links = allowed(search, one_a_line(link for link in search.graph.spellers(name) if use in (None, link.use)))
    if links or use is not None:
        hits, matches = _hits(search, links, ""), _matches(links)
        remark = f"{counted(len(links), 'line')} of code with that name{_unread(search)}"
    else:
        hits, spelled, _ = lines_that_spell(search, name)
        matches = [match._replace(is_sure=False) for match in spelled]
        remark = f"{counted(len(matches), 'line')} with that spelling" if hits else "no indexed line spells it"
    opening = f"{name} could not be resolved" if is_defined else f"No such symbol: no definition of {name} was found"
    backfill = Backfill.NONE if hits else Backfill.LEADS
    return Findings(
        f"{opening}; {remark}", hits=hits, backfill=backfill, is_partial=len(matches) > len(hits), matches=matches
    )


def symbols_meant(search: Search, named: Named) -> list[Symbol]:
    """A name that is all of a definition's means that one, and not the members that share it."""
    index, parts = search.index, name_parts(named.name)
    in_source = [own for own in named.symbols if index.role_of[own.row] == Role.SOURCE] or named.symbols
    whole = [own for own in in_source if own.qualified_name == ".".join(parts) and own.kind is in_source[0].kind]
    return whole or in_source


def _apart(search: Search, named: Named, what: str, found: Sequence[tuple[Symbol, Sequence[Link]]]) -> Findings:
    links = one_a_line(link for _, own in found for link in own)
    possible = [link for link in links if not link.is_sure]
    listed = _worth_listing(search, possible, has_sure=len(possible) < len(links))
    hits: list[Hit] = []
    later: list[Hit] = []
    for symbol, own in found:
        sure = [link for link in own if link.is_sure]
        place = f"{search.index.file(symbol.row).path}:{symbol.line}"
        section = f"{symbol.qualified_name} ({place}): {f'{len(sure):,} sure' if possible else len(sure) or 'none'}"
        # Each definition gets its first lines in before any gets the rest.
        own_hits = [Hit(symbol.row, symbol.line, "definition", section=section), *_hits(search, sure, section)]
        hits, later = hits + own_hits[:4], later + own_hits[4:]
    hits += later + _hits(search, listed, f"{POSSIBLE}, for any of them:")
    counts = _counts(len(links) - len(possible), len(possible), len(listed))
    remark = f"{named.name}, {what} of {len(found)} definitions, listed apart: {counts}{_unread(search)}"
    is_partial = any(len(own) > search.max_hits for _, own in found)
    return Findings(remark, hits=hits, is_partial=is_partial, matches=_matches(links))


def _worth_listing(search: Search, possible: Sequence[Link], *, has_sure: bool) -> Sequence[Link]:
    most = max(search.max_tokens // _TOKENS_FOR_A_POSSIBLE, _FEW_POSSIBLE)
    is_asked_for = search.max_tokens >= 50 * len(possible) + 2000 or search.corpus.narrowing
    return possible if len(possible) <= most or is_asked_for else possible[: 0 if has_sure else most]


def _counts(sure: int, possible: int, listed: int) -> str:
    if not possible:
        return f"{sure:,}" if sure else "none found"
    counts = f"{sure:,} sure and {possible:,} possible"
    return counts if listed == possible else f"{counts}, of which a `path` or a larger max_tokens lists more"


def _unread(search: Search) -> str:
    count = search.graph.unread_files
    return f" ({counted(count, 'more file')} with that name not read)" if count else ""


def allowed(search: Search, links: Iterable[Link]) -> list[Link]:
    """The implementation first."""
    index, within = search.index, search.corpus.within
    own = [link for link in links if within[index.live[link.file.path]]]
    return sorted(own, key=lambda link: (index.roles[index.live[link.file.path]], link.use is Use.IMPORT))


def _hits(search: Search, links: Sequence[Link], section: str) -> list[Hit]:
    """One line from each definition comes before a second from any."""
    why = "possible" if section.startswith(POSSIBLE) else "sure"
    hits = [Hit(search.index.row_at(link.file.path, link.line), link.line, why, section=section) for link in links]
    first: dict[int, Hit] = {}
    for hit in hits:
        first.setdefault(hit.row, hit)
    return list(dict.fromkeys([*first.values(), *hits]))[: search.max_hits]


def _matches(links: Iterable[Link]) -> list[Match]:
    return [Match(link.file, link.line, link.is_sure) for link in links]


def _namesakes(search: Search, symbols: Sequence[Symbol]) -> list[Lead]:
    return [symbol_lead(search.index, own, "Also defined") for own in symbols[:_MOST_NAMESAKES]]
