"""A stack trace or `path:line`, and nothing else: the code around that line, and leads to the other frames."""

from collections.abc import Sequence

from libucksd.search.intents.findings import Backfill, Findings, Span, lead_to
from libucksd.search.mentions import Place, places_of_frames
from libucksd.search.paths import absence, paths_like
from libucksd.search.search import Search
from libucksd.search.traces import frames_in, is_only_a_trace

_MAX_LEADS = 8


def recognize(text: str) -> list[str]:
    frames = frames_in(text)
    return [f"{path}:{line}" for path, line, _ in frames] if frames and is_only_a_trace(text) else []


def resolve(search: Search, _frames: Sequence[str]) -> Findings | None:
    index, places = search.index, list(places_of_frames(search))
    if not places:
        remark = _why_none(search)
        return Findings(remark, backfill=Backfill.LEADS) if remark else None
    first = places[0]
    rows = dict.fromkeys(place.row for place in places if place.row != first.row)
    leads = [lead_to(index, row, "Other frames") for row in rows]
    return Findings(_remark(search, first), [Span(first.row, first.line, "place")], leads=leads[:_MAX_LEADS])


def _why_none(search: Search) -> str:
    frames = search.question.frames
    for written, line, _ in frames:
        if paths := paths_like(search.corpus, written):
            return f"No such line: {paths[0]} has no line {line}"
    return absence(search.corpus, frames[0].path) if len(frames) == 1 else ""


def _remark(search: Search, place: Place) -> str:
    if place.has_moved:
        return f"The frame's line is not in {search.index.chunk(place.row).name} here, so that is shown instead"
    remark = f"{search.index.file(place.row).path}:{place.line}"
    if name := search.index.chunk(place.row).qualified_name:
        remark += f" is in {name}"
    if place.written.startswith("/") and not search.corpus.exact_path(place.written):
        remark += " (the path is that of another copy, whose lines may differ)"
    return remark
