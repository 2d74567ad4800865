"""Quoted text, or a word that has no definition: the lines that spell it."""

import re
from collections.abc import Sequence

import numpy as np

from libucks_client.words import whole_word
from libucksd.index.postings import Ints
from libucksd.index.symbols import find_symbols, rows_that_may_hold
from libucksd.search.intents import messages
from libucksd.search.intents.findings import Backfill, Findings, Hit, Search
from libucksd.source.files.roles import Role

_QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"\n]{2,300}+)"|'([^'\n]{2,300}+)'|“([^“”\n]{2,300}+)”|`([^` \n]*+ [^`\n]*+)`)(?!\w)"""
)
_SPELLED = re.compile(
    r"(?<![\w.-])(?:--[a-z][\w-]++|\.[a-z]{4,}+|TODO|FIXME|\w[^\W_]*+_\w++|[a-z]++[A-Z]\w++)(?![\w-])"
)
_SHORT, _COMMON = 12, 20  # Words in a question, and lines with one of them.
_ALONE, _BRIEF = 1, 6  # Words beside the quoted text. Its own quotes count as one.


def quoted_text(text: str) -> list[str]:
    literal = max(("".join(groups) for groups in _QUOTED.findall(text)), key=len, default="")
    if not literal.strip():
        return []
    beside = _words_beside(literal, text)
    # In a longer question, a quoted word is only a word, or the part of a message that varies.
    if beside <= _ALONE or len(literal.split()) > 2 or (beside <= _BRIEF and messages.IS_A_QUESTION.match(text)):
        return [literal]
    return []


def lines_with_text(search: Search, subjects: Sequence[str]) -> Findings | None:
    (literal,) = subjects
    beside = _words_beside(literal, search.question.text)
    hits = _occurrences(search, literal)
    if not hits and beside <= _ALONE:  # Text that begins or ends inside a word is not in the index's words.
        hits = _lines_in(search, literal, np.flatnonzero(search.index.live_files))
    if hits:
        is_partial = len(hits) >= search.max_hits
        remark = f"Lines with the quoted text: {len(hits)}{'+' if is_partial else ''}"
        return Findings(remark, hits[:2], hits, Backfill.NONE if beside <= _BRIEF else Backfill.FULL, is_partial)
    if beside > _ALONE:
        return None
    as_message = messages.resolve(search, [literal]) if messages.recognize(literal) else None
    return as_message or Findings("No exact match; near matches follow", backfill=Backfill.SHORT)


def spelled_words(text: str) -> list[str]:
    """Flags, suffixes, variables of the environment and markers such as TODO, in a short question."""
    if len(text) >= 1000 or len(text.split()) > _SHORT:
        return []
    return _SPELLED.findall(text)[:_SHORT]


def lines_with_word(search: Search, words: Sequence[str]) -> Findings | None:
    index = search.index
    for word in words:
        if not find_symbols(index, word.lstrip(".")):
            hits = lines_that_spell(search, word)
            in_source = [hit for hit in hits if index.role_of[hit.row] == Role.SOURCE]
            is_marker = word.isupper() and word.isalpha()  # It is asked for wherever it is.
            if in_source and (is_marker or len(in_source) < _COMMON):
                return Findings(f"Lines with {word} come first", in_source[:1], hits if is_marker else in_source)
    return None


def lines_that_spell(search: Search, word: str) -> list[Hit]:
    whole, index = whole_word(word, r"\w-"), search.index
    return [hit for hit in _occurrences(search, word) if whole.search(index.excerpt(hit.row).lines[hit.line - 1])]


def _words_beside(literal: str, text: str) -> int:
    return len(text.replace(literal, "").split())


def _occurrences(search: Search, literal: str) -> list[Hit]:
    index = search.index
    return _lines_in(search, literal, np.unique(index.file_of[rows_that_may_hold(index, literal)]))


def _lines_in(search: Search, literal: str, files: Ints) -> list[Hit]:
    """As many as a reply has room for, the implementation first."""
    index, hits = search.index, []
    allowed = files[search.corpus.within[files]].tolist()
    for _, path, number in sorted((index.roles[n], index.files[n].path, n) for n in allowed):
        parsed = index.files[number].parsed
        for line, code in enumerate(parsed.lines() if literal.encode() in parsed.source() else (), 1):
            if literal in code:
                hits.append(Hit(index.row_at(path, line), line, "literal"))
                if len(hits) >= search.max_hits:
                    return hits
    return hits
