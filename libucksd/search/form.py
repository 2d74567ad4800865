"""Whether a text reads as a question about code or as the report of a fault, which want different chunks."""

from libucksd.base.patterns import lazy_regex
from libucksd.search.question import Question

_LEAST_WORDS, _MAX_CHARS = 11, 600
_LEAST_KEYWORDS = 4
_KEYWORD = lazy_regex(r"[\w./$@-]*\w,?")
_SMALL_WORDS = frozenset(
    "a an the is are was be do does not no to of in on at by as for from with without when if after and or but "
    "how what why where which should cannot can".split()
)
_ASKS = lazy_regex(
    r"(?i)^\W*(?:how|what|why|where|which|who|does|is|are|explain|describe|when (?:is|are|do|does))\b|\?(?:\s|$)"
)
_CUES = {
    "question word": lazy_regex(r"(?i)^\W*(?:how|what|why|where|which|when|who|does|is|are|explain|describe)\b"),
    "question mark": lazy_regex(r"\?\s*$"),
    "complaint": lazy_regex(
        r"(?i)n't\b|\b(?:not|no|never|cannot|unable|fail(?:s|ed|ing)|bug|issue|problem|crash\w*|wrong\w*|incorrect\w*"
        r"|broken|breaks?|should|missing|unexpected\w*|regression|instead|slow|too)\b|\wError\b"
    ),
    "request": lazy_regex(r"(?i)^\W*(?:add|allow|fix|make|support|remove|improve|deprecate|update|use|feat\w*)\b"),
    "label": lazy_regex(r"^\s*(?:\[|[\w -]{1,30}: )"),
}


def form_features(title: str, text: str) -> dict[str, float]:
    cues = {name: float(bool(cue.search(title))) for name, cue in _CUES.items()}
    return {"bias": 1.0, "several lines": float("\n" in text.strip()), **cues}


def is_keywords(question: Question) -> bool:
    """Search words, with none of a sentence's small words or marks between them."""
    words = question.text.split() if len(question.text) <= _MAX_CHARS else []
    is_bare = all(_KEYWORD.fullmatch(word) and word.lower() not in _SMALL_WORDS for word in words)
    return len(words) >= _LEAST_KEYWORDS and is_bare and "\n" not in question.text.strip()


def is_a_description(question: Question) -> bool:
    """One line that asks nothing, and is longer than a title."""
    text = question.text.strip()
    is_one_statement = len(text) <= _MAX_CHARS and "\n" not in text and not _ASKS.search(text)
    return is_one_statement and len(question.words) >= _LEAST_WORDS
