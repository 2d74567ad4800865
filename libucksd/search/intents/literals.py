"""Quoted text, or a word that has no definition: every line that spells it."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from libucks_client.words import counted, whole_word
from libucksd.base.patterns import lazy_regex
from libucksd.index.index import File
from libucksd.index.symbols import find_symbols, rows_that_may_hold
from libucksd.search.grep import lines_with, may_hold
from libucksd.search.intents import messages
from libucksd.search.intents.findings import Backfill, Findings, Hit, Match, Span
from libucksd.search.search import Search
from libucksd.source.files.roles import Role

_QUOTED = r"""(?:"([^\n]{1,300})"|'([^\n]{1,300})'|“([^\n]{1,300})”|`([^` \n]*+ [^`\n]*+)`)"""
_NOUN = r"(?:(?:the )?(?:string|text|literal|message|error(?: message)?|label|key) )?"
_BEFORE = (
    r"(?:where(?:'s| is| are| does| do we \w+)?|(?:who|what|which \w+) \w+s|find(?: all)?|grep(?: for)?|search(?: for)?"
    r"|(?:all )?(?:lines with|uses of|occurrences of|mentions of))"
)
_AFTER = r"(?: (?:\w+ed|set|read|thrown|shown|sent|written|do|come from|appear|occur))?(?: in (?:this|the) \w+)?"
_SPELLED = r"(--[a-z][\w-]++|\.[a-z]{4,}+|(?-i:TODO|FIXME|\w[^\W_]*+_\w++|[a-z]++[A-Z]\w++|[a-z]++(?:-[a-z]++)++))"
_ASKS_FOR_TEXT = lazy_regex(rf"(?i)(?:{_BEFORE} )?{_NOUN}{_QUOTED}{_AFTER}[?.]?")
_ASKS_FOR_WORD = lazy_regex(
    rf"(?i)(?:(?:{_BEFORE}|how is|what does) )?(?:the )?`?{_SPELLED}`?(?: flag| option)?{_AFTER}[?.]?"
)
_MAX_CHARS = 400
_INNER_WORDS = lazy_regex(r"(?<=[^\w\x80-\U0010ffff])\w.*(?=[^\w\x80-\U0010ffff])", re.ASCII)
_FEW = 2


class Occurrences(NamedTuple):
    hits: list[Hit]  # As many as a reply has room for, the implementation first.
    matches: list[Match]
    files: int


def quoted_text(text: str) -> list[str]:
    asked = _ASKS_FOR_TEXT.fullmatch(text.strip()) if len(text) <= _MAX_CHARS else None
    literal = "".join(asked.groups("")) if asked else ""
    return [literal] if literal.strip() else []


def lines_with_text(search: Search, subjects: Sequence[str]) -> Findings:
    (literal,) = subjects
    # Its first and last words may be parts of longer ones, which are other terms to the index.
    inner = _INNER_WORDS.search(literal)
    found = _occurrences(search, literal, inner[0] if inner else "", None)
    left_out = list(unsearched(search))
    listing = (
        _listing(found, left_out) if found.matches else Findings(" | ".join(["No exact match", *left_out]), matches=[])
    )
    if any(search.index.role_of[hit.row] == Role.SOURCE for hit in found.hits):
        return listing
    # A message may be put together from parts, and be spelled out only in tests and docs.
    message = messages.recognize(literal)
    if message and (printer := messages.resolve(search, message)):
        return listing._replace(remark=f"{listing.remark} | {printer.remark}", spans=printer.spans)
    return listing if found.matches else listing._replace(backfill=Backfill.LEADS)


def spelled_word(text: str) -> list[str]:
    """A flag, a suffix, a variable of the environment or a marker such as TODO."""
    asked = _ASKS_FOR_WORD.fullmatch(text.strip()) if len(text) <= _MAX_CHARS else None
    return [asked[1]] if asked else []


def lines_with_word(search: Search, subjects: Sequence[str]) -> Findings | None:
    index, (word,) = search.index, subjects
    if find_symbols(index, word.lstrip(".")) or not (found := lines_that_spell(search, word)).matches:
        return None
    in_source = {hit.row: hit for hit in reversed(found.hits) if index.role_of[hit.row] == Role.SOURCE}
    # In so few places, the code around them is what would be read next.
    spans = [Span(row, hit.line, "literal") for row, hit in reversed(in_source.items()) if len(in_source) <= _FEW]
    # Code often spells a flag without its dashes.
    return _listing(found, [])._replace(spans=spans, backfill=Backfill.LEADS if "-" in word else Backfill.NONE)


def lines_that_spell(search: Search, word: str) -> Occurrences:
    return _occurrences(search, word, word, whole_word(word, r"\w-" if word.startswith("-") else r"\w"))


def _listing(found: Occurrences, remarks: Sequence[str]) -> Findings:
    count = counted(len(found.matches), "line") + (f" in {found.files:,} files" if found.files > 1 else "")
    is_partial = len(found.matches) > len(found.hits)
    return Findings(" | ".join([count, *remarks]), hits=found.hits, is_partial=is_partial, matches=found.matches)


def _occurrences(search: Search, literal: str, whole_words: str, pattern: re.Pattern[str] | None) -> Occurrences:
    index, hits, matches, files = search.index, list[Hit](), list[Match](), 0
    spelled = re.compile(re.escape(literal))
    for file in may_hold(files_to_search(search, whole_words), literal):
        before, text = len(matches), file.parsed.source().decode()
        for line, found in lines_with(spelled, text):
            start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.start())
            if pattern and not pattern.search(text, start, len(text) if end < 0 else end):
                continue
            matches.append(Match(file, line, True))
            if len(hits) < search.max_hits:
                hits.append(Hit(index.row_at(file.path, line), line, "literal", found.end() - start))
        files += len(matches) > before
    return Occurrences(hits, matches, files)


def files_to_search(search: Search, whole_words: str = "") -> list[File]:
    """Those that may be quoted and have these words, the implementation first."""
    index = search.index
    numbers = np.unique(index.file_of[rows_that_may_hold(index, whole_words)])
    allowed = numbers[search.corpus.within[numbers]]
    files = [index.files[number] for number in allowed.tolist()]
    in_order = sorted(zip(index.roles[allowed].tolist(), files, strict=True), key=lambda own: (own[0], own[1].path))
    return [file for _, file in in_order]


def unsearched(search: Search) -> Iterator[str]:
    """What a search of the files themselves would also read."""
    skipped = [reason for _, own in search.corpus.repos for reason in own.registry.skipped.values()]
    if count := sum(reason != "binary" for reason in skipped):
        yield f"{counted(count, 'file')} not indexed"
