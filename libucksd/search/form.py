"""Whether a text reads as a question about code or as the report of a fault, which want different chunks."""

import re

_MAX_CHARS = 400
_CUES = {
    "question word": re.compile(r"(?i)^\W*(?:how|what|why|where|which|when|who|does|is|are|explain|describe)\b"),
    "question mark": re.compile(r"\?\s*$"),
    "complaint": re.compile(
        r"(?i)n't\b|\b(?:not|no|never|cannot|unable|fail(?:s|ed|ing)|bug|issue|problem|crash\w*|wrong\w*|incorrect\w*"
        r"|broken|breaks?|should|missing|unexpected\w*|regression|instead|slow|too)\b|\wError\b"
    ),
    "request": re.compile(r"(?i)^\W*(?:add|allow|fix|make|support|remove|improve|deprecate|update|use|feat\w*)\b"),
    "label": re.compile(r"^\s*(?:\[|[\w -]{1,30}: )"),
}


def form_features(title: str, text: str) -> dict[str, float]:
    cues = {name: float(bool(cue.search(title))) for name, cue in _CUES.items()}
    return {"bias": 1.0, "several lines": float("\n" in text.strip()), **cues}


def is_a_description(text: str) -> bool:
    """One line that asks nothing."""
    cues = form_features(text.strip()[:_MAX_CHARS], text)
    return len(text) <= _MAX_CHARS and not (cues["several lines"] or cues["question word"] or "?" in text)
