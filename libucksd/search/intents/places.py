"""Ranges of lines, such as `app.py:500-560`, and lists of ranges and symbols: those lines and no others."""

import re
from collections.abc import Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.index.symbols import find_symbols
from libucksd.search.intents.definitions import definition_findings, look_up
from libucksd.search.intents.findings import Findings, Lead, Span
from libucksd.search.intents.literals import lines_that_spell
from libucksd.search.intents.phrasings import NAME
from libucksd.search.paths import absence, paths_like
from libucksd.search.search import Search
from libucksd.source.names import looks_like_code, name_parts

_MAX_CHARS, _MAX_ITEMS = 4000, 40
_RANGE = r"L?\d{1,8}(?: ?(?:[-\u2013]|\.\.| to ) ?L?\d{1,8})?"
_RANGES = rf"(?P<ranges>{_RANGE}(?:, ?{_RANGE}(?![\w./-]))*)"
_MARK = r"(?::|#| lines? )"
_PATH = r"(?P<path>(?:\[[^\]\n]{1,200}\] )?[^\s,;:#`]{1,300})"
_IN_FILE = lazy_regex(rf"(?P<path>[^\s,;:`]{{1,300}}[./]\w{{1,20}})::?(?P<name>{NAME})(?:\(\))?")
_RANGED = lazy_regex(_PATH + _MARK + _RANGES)
_SPACED = lazy_regex(rf"(?P<path>[^:\n]{{0,300}} [^:\n]{{0,300}}):{_RANGES}(?: [^\n]{{1,100}})?")
_ITEM = lazy_regex(rf"`?(?P<item>{_RANGED.pattern}|[^\s,;`]+)`?(?:[\s,;]+(?:and )?|$)")
_SYMBOL = lazy_regex(rf"{NAME}(?:\(\))?")
_OPENING = lazy_regex(r"(?i)\s*(?:(?:show|read|give|print)(?: me)? |(?:the )?(?:definitions|source|code) of )*")
_LINES_OF = lazy_regex(rf"(?i)lines? {_RANGES} (?:of|in|from) (?P<path>\S+)")


def recognize(text: str) -> list[str]:
    if len(text) > _MAX_CHARS:
        return []
    text = _LINES_OF.sub(r"\g<path>:\g<ranges>", _OPENING.sub("", text, 1).strip())
    spaced = _SPACED.fullmatch(text)
    return _items(text) or ([text] if spaced and "-" in spaced["ranges"] else [])


def _items(text: str) -> list[str]:
    items = [match["item"] for match in _ITEM.finditer(text)]
    ranged = [match for item in items if (match := _RANGED.fullmatch(item))]
    names = [item for item in items if not _RANGED.fullmatch(item) and not _IN_FILE.fullmatch(item)]
    # Plain words are a list of names only if commas part them all.
    is_listed = len(re.findall(r",|\band\b", text)) >= len(items) - 1 > 0 and "," in text
    plain = [name for name in names if not _is_code(name) and f"`{name}`" not in text]
    has_range = any(not match["ranges"].removeprefix("L").isdigit() for match in ranged)
    are_captions = has_range and len(plain) <= len(ranged)
    if not all(map(_SYMBOL.fullmatch, names)) or (plain and not is_listed and not are_captions):
        return []
    is_a_frame = len(ranged) == 1 and not has_range and len(items) == len(names) + 1
    return items[:_MAX_ITEMS] if not is_a_frame and (len(items) > 1 or not names) else []


def resolve(search: Search, items: Sequence[str]) -> Findings | None:
    spaced = _SPACED.fullmatch(search.question.text.strip())
    written = spaced["path"] if spaced else ""
    if spaced and any(path.endswith(written) for path in paths_like(search.corpus, written)):
        return _ranges(search, written, spaced["ranges"])
    if _SPACED.fullmatch(items[0]) and not _RANGED.fullmatch(items[0]):
        return None
    is_a_pair = len(items) == 2 and "," not in search.question.text and all(map(_SYMBOL.fullmatch, items))
    if is_a_pair and find_symbols(search.index, ".".join(items)):
        items = [".".join(items)]  # A class, and then its method.
    found: list[Findings] = []
    for at, item in enumerate(items):
        if ranged := _RANGED.fullmatch(item):
            findings = _ranges(search, ranged["path"], ranged["ranges"])
        elif at and _RANGED.fullmatch(items[at - 1]) and _is_caption(search, item, found[-1]):
            continue
        else:
            findings = _symbol(search, item)
        if findings is None:
            return None
        found.append(findings)
    spans = [span for findings in found for span in findings.spans]
    if not spans and not any(_RANGED.fullmatch(item) or _IN_FILE.fullmatch(item) for item in items):
        return None
    remarks = dict.fromkeys(findings.remark for findings in found if findings.remark)
    hits = [hit for findings in found for hit in findings.hits]
    return Findings(" | ".join(remarks), spans, hits, [lead for findings in found for lead in findings.leads])


def _is_code(item: str) -> bool:
    return looks_like_code(item) or item[0].isupper() or len(name_parts(item)) > 1


def _is_caption(search: Search, item: str, before: Findings) -> bool:
    """A lead is a range and a name, and may be asked as it stands."""
    return any(search.index.chunk(span.row).qualified_name.endswith(item) for span in before.spans)


def _ranges(search: Search, written: str, ranges: str) -> Findings | None:
    index = search.index
    paths = sorted(paths_like(search.corpus, written), key=lambda path: index.roles[index.live[path]])
    if not paths:
        remark = absence(search.corpus, written)
        return Findings(remark) if remark else None
    path, spans, remark = paths[0], [], ""
    count = len(index.excerpt(int(index.rows_of(path)[0])).lines)
    for part in ranges.split(","):
        numbers = sorted(map(int, re.findall(r"\d+", part)))
        lines = range(max(numbers[0], 1), min(numbers[-1], count) + 1)
        if lines:
            spans.append(Span(index.row_at(path, lines.start), lines.start, "place", lines, is_literal=True))
        if not lines or numbers[-1] > count:
            remark = f"{'' if lines else 'No such line: '}{path} has {count:,} lines"
    if paths[1:]:
        remark = f"{len(paths)} files fit {written}, such as {paths[1]}" + (f" | {remark}" if remark else "")
    return Findings(remark, spans)


def _symbol(search: Search, item: str) -> Findings | None:
    """None for a plain word, which shows that the question is no list."""
    index, name = search.index, item.removesuffix("()")
    in_file = _IN_FILE.fullmatch(item)
    if in_file and (paths := paths_like(search.corpus, in_file["path"])):
        named = look_up(search, in_file["name"])
        own = [symbol for symbol in named.symbols if index.file(symbol.row).path in paths]
        if not own:
            hits = [hit for hit in lines_that_spell(search, named.name).hits if index.file(hit.row).path in paths]
            return Findings(f"No such symbol: no definition of {named.name} was found in {paths[0]}", hits=hits)
        return _without_uses(definition_findings(search, named._replace(symbols=own)))
    named = look_up(search, name)
    if not named.symbols and (in_file or not looks_like_code(item)):
        return None
    if not any(search.corpus.allows(symbol.row) for symbol in named.symbols):
        return Findings(f"No such symbol: no definition of {name} was found")
    return _without_uses(definition_findings(search, named))


def _without_uses(findings: Findings) -> Findings:
    leads: list[Lead] = [lead for lead in findings.leads if lead.depth is not None or lead.title == "Also defined"]
    return findings._replace(leads=leads)
