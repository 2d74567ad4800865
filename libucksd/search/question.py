"""A question, taken apart for ranking. A long one has a title, which is its first line."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from libucksd.base.patterns import lazy_regex
from libucksd.base.question_parts import parts_of
from libucksd.search.file_kinds import WantedKinds, asks_for_a_command, wanted_kinds
from libucksd.search.traces import Frame, frames_in, without_frames
from libucksd.source.names import looks_like_code
from libucksd.source.terms import IDENTIFIER, is_searchable, split, term

_MAX_CHARS = 12_000  # What follows is nearly always a log, and only its frames are read.
_MAX_TERMS, _MAX_NAMES, _MAX_PAIRS = 700, 200, 100
# How far a term is trusted to mean what was asked, against a word. "blueprint setup" may mean `blueprint_setup`.
_IDENTIFIER, _WORD_PAIR = 0.8, 0.45
# What a tracker's form puts in every report: comments, checklists, headings, pictures and hosts.
_FORM = lazy_regex(
    r"(?m)<!--(?s:.*?)(?:-->|\Z)|^[ \t]*+[-*] \[[ xX]\].*|!\[[^\]\n]{0,200}+\]\([^)\n]{0,500}+\)|^#{2,6} .*"
    r"|^\*\*[^\n*]++\*\*:?[ \t\r]*$|https?://[^/\s]+"
)
_IN_A_MANIFEST = "scripts commands"  # What it calls the ways to run things.
_PATH = lazy_regex(r"(?<![\w./\\@-])[\w./\\@-]{1,300}\.[A-Za-z]\w{0,9}\b(?![/\\])")
_OWNED = lazy_regex(r"\b(\w++)(?:\.|::|#)(?=(\w+))")
_STARTS_A_SENTENCE = lazy_regex(r"[.!?:] $|\n$")
_AFTER_CODE = lazy_regex(r"\(|\.\w|::|`")


@dataclass(frozen=True)
class Question:
    text: str
    title: str
    prose: str  # The title and the rest, without a report's form.
    words: list[int]  # The terms of its distinct words, in order.
    terms: Mapping[int, float]  # With each one's weight, which grows if it is repeated.
    title_terms: Mapping[int, float]
    abbreviations: Mapping[int, float]  # "configuration" may mean `config`.
    names: Mapping[str, float]  # What it may name exactly.
    owners: Mapping[str, set[str]]  # For a name, what is written before it, as in `Session.send`.
    frames: Sequence[Frame]
    paths: Sequence[str]  # What may be the path of a file.
    kinds: WantedKinds
    parts: Sequence[str]  # None, unless it asks several things.

    @classmethod
    def parse(cls, text: str) -> "Question":
        prose, kinds = prose_of(text), wanted_kinds(text)
        title, _, rest = prose.partition("\n")
        terms = _weighted_terms(f"{prose} {_IN_A_MANIFEST}" if asks_for_a_command(text, kinds) else prose)
        names, owners = Counter(_names(prose)), dict[str, set[str]]()
        for owner, name in _OWNED.findall(prose):
            owners.setdefault(name, set()).add(owner)
        return cls(
            text,
            title,
            prose,
            list(islice(dict.fromkeys(map(term, _words(prose))), _MAX_TERMS)),
            terms,
            _weighted_terms(title) if rest else terms,
            {key: trust for key, trust in _abbreviations(title).items() if key not in terms},
            {name: _saturated(names[name]) for name in islice(names, _MAX_NAMES)},
            owners,
            frames_in(text),
            list(islice(dict.fromkeys(_PATH.findall(without_frames(prose))), _MAX_NAMES)),
            kinds,
            parts_of(text),
        )


def prose_of(text: str) -> str:
    title, _, rest = text.strip().partition("\n")
    return f"{title}\n{_FORM.sub(' ', rest[: 2 * _MAX_CHARS])}"[:_MAX_CHARS]


def _words(text: str) -> list[str]:
    return [word for word in split(text) if is_searchable(word)]


def _weighted_terms(text: str) -> dict[int, float]:
    words, counts, trust = _words(text), Counter[int](), dict[int, float]()
    spelled = [([word], count, 1.0) for word, count in Counter(words).items()]
    for identifier, count in Counter(IDENTIFIER.findall(text)).items():
        if len(parts := split(identifier)) > 1:
            spelled.append((parts, count, _IDENTIFIER))
    for parts, count, own_trust in spelled:
        key = term(*parts)
        counts[key] += count
        trust.setdefault(key, own_trust)
    weights = {key: trust[key] * _saturated(count) for key, count in counts.items()}
    for pair in pairwise(words[:_MAX_PAIRS]):
        weights.setdefault(term(*pair), _WORD_PAIR)
    return dict(islice(weights.items(), _MAX_TERMS))


def _abbreviations(title: str) -> dict[int, float]:
    """Three letters begin a word by chance more often than more do."""
    prefixes = [word[:size] for word in _words(title)[:_MAX_PAIRS] for size in range(3, min(len(word) - 1, 7))]
    return {term(prefix): 0.5 if len(prefix) == 3 else 1 for prefix in prefixes if is_searchable(prefix)}


def _saturated(count: int) -> float:
    """1 for once, and never above 4."""
    return 4 * count / (count + 3)


def _names(text: str) -> Iterator[str]:
    """The words that are written as code is. A word alone is taken to be."""
    matches = list(IDENTIFIER.finditer(text))
    for match in matches:
        name, before = match[0], text[max(match.start() - 2, 0) : match.start()]
        is_proper = name[0].isupper() and before and not _STARTS_A_SENTENCE.search(before)
        is_marked = before.endswith(("`", ".", "::")) or _AFTER_CODE.match(text, match.end())
        if len(matches) == 1 or looks_like_code(name) or is_proper or is_marked:
            yield name
