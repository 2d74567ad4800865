"""A stack trace, or `path:line`: those lines, with the code around them."""

import re
from collections.abc import Sequence

from libucksd.index.index import Index
from libucksd.search.intents.findings import Backfill, Findings, Hit, Search
from libucksd.search.intents.paths import absence, paths_like

_FRAME = re.compile(
    r'File "(?P<quoted>[^"\n]+)", line (\d{1,8})'
    r"|(?:(?<![^\s(\"'`=<\[*])|(?<=\w:)(?=\.?/[^/]))"
    # A folder's name may be in brackets, as a web framework's routes are.
    r"(?P<path>(?:[A-Za-z]:)?(?:[^\s:()\"'`=<>\[\]*]|(?<=/)[(\[]{1,2}[\w.-]{1,60}+[)\]]{1,2}){1,300})"
    r"(?::(?:line )?|\(|#L|,? (?:on )?line )(\d{1,8})"
)
_MAX_FRAMES = 50


def recognize(text: str) -> list[str]:
    """Each frame as `path:line`, the innermost first."""
    frames = [f"{match['quoted'] or match['path']}:{int(match[2] or match[4])}" for match in _FRAME.finditer(text)]
    # Python prints the innermost frame last, and the others print it first.
    return frames[::-1] if 'File "' in text else frames


def resolve(search: Search, frames: Sequence[str]) -> Findings | None:
    corpus, index, text = search.corpus, search.index, search.question.text
    hits, remark, is_foreign = [], "", False
    for frame in list(dict.fromkeys(frames))[:_MAX_FRAMES]:
        written, _, number = frame.rpartition(":")
        line, paths = int(number), paths_like(corpus, written)
        fitting = [path for path in paths if 0 < line <= index.chunk(int(index.rows_of(path)[-1])).end]
        if fitting:
            # Java's frames give no folder, but they name the package beside it.
            path = max(fitting, key=lambda path: sum(folder in text for folder in path.split("/")))
            hits.append(Hit(index.row_at(path, line), line, "place"))
            if written.startswith("/") and not corpus.exact_path(written):
                is_foreign = True
        elif paths:
            remark = remark or f"No such line: {paths[0]} has no line {line}"
        elif len(frames) == 1:
            remark = absence(corpus, written)
    if not hits:
        return Findings(remark, backfill=Backfill.SHORT) if remark else None
    asks_more = len(frames) == 1 and len(_FRAME.sub("", text).split()) > 2
    return Findings(_remark(index, hits, is_foreign), hits, hits, Backfill.FULL if asks_more else Backfill.NONE)


def _remark(index: Index, hits: list[Hit], is_foreign: bool) -> str:
    remark = f"{index.file(hits[0].row).path}:{hits[0].line}"
    if name := index.chunk(hits[0].row).qualified_name:
        remark += f" is in {name}"
    if len(hits) > 1:
        remark += ", then the other frames"
    if is_foreign:
        remark += " (the path is that of another copy, whose lines may differ)"
    return remark
