"""Lines with a name, by file. A few are quoted whole; of many, only those that show a new form."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from libucksd.base.patterns import lazy_regex
from libucksd.search.intents.fields.folding import folded, ranges
from libucksd.search.spellings import Occurrence

NO_ROOM = "No room to quote"
_BEFORE, _AFTER = 30, 36
_MOST_TEXTS = 4  # For one file.
_FEW_LINES, _WHOLE_CHARS = 40, 200
_PART = lazy_regex(r"[\w-]*+")


def rows(found: Sequence[Occurrence], room: int) -> list[str]:
    """The files that do not fit are counted."""
    by_path = defaultdict[str, list[Occurrence]](list)
    for own in found:
        by_path[own.file.path].append(own)
    for group in by_path.values():
        group.sort(key=lambda own: own.number)
    if len(found) <= _FEW_LINES:
        whole = [line for path, own in by_path.items() for line in _whole(path, own)]
        if sum(len(line) + 1 for line in whole) <= room:
            return whole
    seen = set[str]()
    every = [_row(path, own, seen) for path, own in by_path.items()]
    if sum(len(row) + 1 for row in every) <= room:
        return every
    left, kept = room - room // 3, list[str]()
    while (left := left - len(every[len(kept)]) - 1) >= 0:
        kept.append(every[len(kept)])
    rest = [own for group in list(by_path.values())[len(kept) :] for own in group]
    return [*kept, folded(NO_ROOM, rest, room // 3)]


def _whole(path: str, found: Sequence[Occurrence]) -> Iterator[str]:
    texts = [own.line.strip() if len(own.line.strip()) <= _WHOLE_CHARS else _text(own) for own in found]
    if len(found) == 1:
        yield f"{path}:{found[0].number} {texts[0]}"
        return
    yield f"{path}:"
    yield from (f" {own.number} {text}" for own, text in zip(found, texts, strict=True))


def _row(path: str, found: Sequence[Occurrence], seen: set[str]) -> str:
    """It adds the forms that it shows to `seen`."""
    texts, others = list[str](), list[int]()
    for own in found:
        if not texts or (_form(own) not in seen and len(texts) < _MOST_TEXTS):
            seen.add(_form(own))
            texts.append(f"{own.number} {_text(own)}")
        else:
            others.append(own.number)
    return f"{path}:{' | '.join(texts)}" + (f" | also {ranges(others)}" if others else "")


def _form(own: Occurrence) -> str:
    """The whole name that the match is part of."""
    before, after = _PART.match(own.line[: own.start][::-1]), _PART.match(own.line, own.end)
    return f"{before[0][::-1] if before else ''}{own.spelling}{after[0] if after else ''}"


def _text(own: Occurrence) -> str:
    before, after = own.line[: own.start].lstrip(), own.line[own.end :].rstrip()
    before = before if len(before) <= _BEFORE else f"…{before[-_BEFORE:]}"
    after = after if len(after) <= _AFTER else f"{after[:_AFTER]}…"
    return " ".join(f"{before}{own.spelling}{after}".split())
