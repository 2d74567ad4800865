"""Splits a question that asks two or three things, each of which can be understood alone."""

from libucksd.base.patterns import lazy_regex

_MAX_CHARS, _MAX_PARTS, _LEAST_WORDS = 400, 3, 4
_ASKING = r"(?:(?:in|on|to|from|for|with|at) )?(?:which|what|where|who|how|when|why)\b"
_BETWEEN = lazy_regex(rf"(?i)(?:[,;?]? and|[;?]) (?={_ASKING})")
_ASKS = lazy_regex(rf"(?i)\b{_ASKING}")
_POINTS_BACK = lazy_regex(r"(?i)(?:\S+ ){1,4}?(?:it|its|they|them|their|that)\b|.*\b(?:this|these|those|such)\b")


def parts_of(question: str) -> list[str]:
    """None, unless there are several. "And how is it used?" is left with the part that it speaks of."""
    text = question.strip()
    if len(text) > _MAX_CHARS or "\n" in text:
        return []
    parts: list[str] = []
    for piece in _BETWEEN.split(" ".join(text.split())):
        if parts and not (_stands_alone(parts[-1]) and _stands_alone(piece) and not _POINTS_BACK.match(piece)):
            parts[-1] += f" and {piece}"
        else:
            parts.append(piece)
    return [part.rstrip("?.") + "?" for part in parts] if 1 < len(parts) <= _MAX_PARTS else []


def _stands_alone(piece: str) -> bool:
    return len(piece.split()) >= _LEAST_WORDS and bool(_ASKS.search(piece))
