"""Splits a question that asks two or three things."""

from libucksd.base.patterns import lazy_regex

_MAX_CHARS, _MAX_PARTS, _LEAST_WORDS = 400, 3, 4
_OPENING_WORDS = 2
_ASKING = r"(?:(?:in|on|to|from|for|with|at) )?(?:which|what|where|who|how|when|why)\b"
_BETWEEN = lazy_regex(rf"(?i)(?:[,;?]? and|[;?]) (?={_ASKING})")
_AND = lazy_regex(r",? and (?=\w)")
_ASKS = lazy_regex(rf"(?i)\b{_ASKING}")
_POINTS_BACK = lazy_regex(r"(?i)(?:\S+ ){1,4}?(?:it|its|they|them|their|that)\b|.*\b(?:this|these|those|such)\b")


def parts_of(question: str) -> list[str]:
    """None, unless several can be understood alone. "And how is it used?" is left with the part that it speaks of."""
    text = question.strip()
    if not _is_short(text):
        return []
    parts: list[str] = []
    for piece in _BETWEEN.split(" ".join(text.split())):
        if parts and not (_stands_alone(parts[-1]) and _stands_alone(piece) and not _POINTS_BACK.match(piece)):
            parts[-1] += f" and {piece}"
        else:
            parts.append(piece)
    return [part.rstrip("?.") + "?" for part in parts] if 1 < len(parts) <= _MAX_PARTS else []


def sides_of(question: str) -> list[str]:
    """The questions to look for lines with: its parts, or else itself and what follows its "and".

    Asked for two things, a model looks for the first. "Which keys hold the user and the session?" has the
    second side "Which keys the session?", which is good enough to look with.
    """
    if parts := parts_of(question):
        return parts
    halves = _AND.split(question, maxsplit=1) if _is_short(question.strip()) else [question]
    opening = halves[0].split()[:_OPENING_WORDS]
    if len(halves) == 1 or len(halves[0].split()) <= _OPENING_WORDS:
        return [question]
    return [question, halves[1] if _ASKS.match(halves[1]) else " ".join([*opening, halves[1]])]


def _is_short(text: str) -> bool:
    return len(text) <= _MAX_CHARS and "\n" not in text


def _stands_alone(piece: str) -> bool:
    return len(piece.split()) >= _LEAST_WORDS and bool(_ASKS.search(piece))
