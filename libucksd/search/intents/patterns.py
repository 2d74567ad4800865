"""Long patterns for questions. Each takes milliseconds to compile, so none is compiled before it is tried."""

import re
from functools import cache

_compiled = cache(re.compile)


def whole_match(pattern: str, text: str) -> re.Match[str] | None:
    """In any case of letters."""
    return _compiled(pattern, re.IGNORECASE).fullmatch(text)
