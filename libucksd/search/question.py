"""A question, taken apart for ranking."""

import re
from dataclasses import dataclass
from itertools import islice, pairwise

from libucksd.source.files.roles import Role
from libucksd.source.names import looks_like_code
from libucksd.source.terms import IDENTIFIER, is_searchable, split, term

_MAX_TERMS = 100
_ASKS_FOR = {
    Role.TEST: re.compile(r"(?i:\b(?:tests?|specs|testing|tested)\b)|\btest_|Test"),
    Role.EXAMPLE: re.compile(r"(?i)\b(?:examples?|samples?|demos?|benchmarks?)\b"),
    Role.DOCS: re.compile(r"(?i)\b(?:docs|readme|guide|tutorial|documented|install)\b"),
    Role.DATA: re.compile(
        r"(?i)\b(?:licen[cs]e|dockerfile|toml|ya?ml|ci|versions? (?:is|are|does)|(?:its|project's) dependencies)\b"
    ),
    Role.HISTORY: re.compile(r"(?i)\b(?:changelog|release notes)\b"),
}


@dataclass(frozen=True)
class Question:
    text: str
    # Terms, with none in two lists:
    words: list[int]
    identifiers: list[int]
    word_pairs: list[int]
    abbreviations: dict[int, int]  # With each one's length.
    names: list[str]  # What it may name exactly.
    roles: frozenset[Role]  # The kinds of file that it asks for.

    @classmethod
    def parse(cls, text: str) -> "Question":
        words = [word for word in split(text) if is_searchable(word)]
        distinct = list(islice(dict.fromkeys(words), _MAX_TERMS))
        identifiers = list(islice(dict.fromkeys(IDENTIFIER.findall(text)), _MAX_TERMS))
        unpunctuated = text.rstrip(". ").replace(". ", " ")
        taken: set[int] = set()

        def unseen(terms: list[int]) -> list[int]:
            new = [term for term in dict.fromkeys(terms) if term not in taken]
            taken.update(new)
            return new

        prefixes = [word[:size] for word in distinct for size in range(3, min(len(word) - 1, 7))]
        sizes = {term(prefix): len(prefix) for prefix in prefixes if is_searchable(prefix)}
        return cls(
            text,
            unseen([term(word) for word in distinct]),
            unseen([term(*parts) for parts in map(split, identifiers) if len(parts) > 1]),
            unseen([term(*pair) for pair in pairwise(words[:_MAX_TERMS])]),
            {abbreviation: sizes[abbreviation] for abbreviation in unseen(list(sizes))},
            [name for name in identifiers if len(identifiers) == 1 or _is_written_as_code(name, text, unpunctuated)],
            frozenset(role for role, pattern in _ASKS_FOR.items() if pattern.search(text)),
        )


def _is_written_as_code(name: str, text: str, unpunctuated: str) -> bool:
    if looks_like_code(name) or (name[0].isupper() and not text.lstrip().startswith(name)):
        return True
    return any(f"{mark}{name}" in text for mark in ("`", ".", "::")) or any(
        f"{name}{mark}" in unpunctuated for mark in ("(", ".", "::")
    )
