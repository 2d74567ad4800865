"""Tells a question that a line of code answers from one that needs explaining."""

from libucksd.base.patterns import lazy_regex

_FACT = lazy_regex(r"(?i)\b(?:which|what|where|who|how (?:many|much|long|often|big|large))\b")
_EXPLANATION = lazy_regex(r"(?i)\b(?:why|explain|describe|happens|purpose|difference)\b|\b(?:do|for|mean|work)\W*+$")


def asks_for_a_fact(question: str) -> bool:
    title = question.strip().partition("\n")[0]
    return bool(_FACT.search(title)) and not _EXPLANATION.search(title)
