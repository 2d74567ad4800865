"""A path alone: the file's start, and its definitions."""

import re
from collections.abc import Sequence

from libucksd.search.intents.findings import Backfill, Findings, Hit, Search
from libucksd.search.intents.paths import absence, paths_like

_MAX_PATH_CHARS = 300


def recognize(text: str) -> list[str]:
    written = text.strip(" \n`\"'")
    return [written] if len(written) <= _MAX_PATH_CHARS and re.search(r"[./]", written) else []


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    corpus, index, (written,) = search.corpus, search.index, subjects
    if " " in written and written not in index.live:
        return None
    paths = paths_like(corpus, written)
    if not paths:
        # `response.json` may be a method.
        remark = absence(corpus, written) if "/" in written or corpus.why_absent(written) else ""
        return Findings(remark, backfill=Backfill.NONE) if remark else None
    rows = [row for path in paths for row in index.rows_of(path).tolist()]
    bodies = [Hit(row, 0, "place") for row in rows]
    declarations = [Hit(row, line, "outline") for row in rows if (line := index.chunk(row).line)]
    return Findings(f"Outline of {', '.join(paths[:3])}", bodies, declarations, Backfill.NONE)
