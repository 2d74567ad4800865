"""The files that a glob pattern names."""

import re
from collections.abc import Iterable

from libucks_client.errors import LibucksError
from libucksd.base.patterns import lazy_regex

_MAX_STARS = 6  # Each one multiplies the ways in which a path can fail to match.
_STARS = lazy_regex(r"\*+")


def paths_matching(pattern: str, paths: Iterable[str]) -> list[str]:
    """It counts from the root, unless it is one name with wildcards. A folder that matches brings its files."""
    from pathspec import GitIgnoreSpec  # Slow to import and seldom needed.

    if len(_STARS.findall(pattern)) > _MAX_STARS:
        raise LibucksError(f"a path may have up to {_MAX_STARS} wildcards; use a simpler pattern")
    # As in git's pathspecs, `src/*.py` reaches into subfolders.
    parts = [part if part == "**" else _STARS.sub("*", part) for part in pattern.split("/")]
    deep = "".join(f"/**/{part}" if part.startswith("*") else f"/{part}" for part in parts)
    if len(parts) == 1 and "*" in pattern:
        deep = f"/**/{parts[0]}"
    try:
        spec = GitIgnoreSpec.from_lines([deep])
    except (ValueError, re.error):
        return []
    return list(filter(spec.match_file, paths))
