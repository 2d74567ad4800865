"""The questions "list the notes" and "notes on X"."""

from collections.abc import Sequence

from libucks_client.words import counted
from libucksd.base.patterns import lazy_regex
from libucksd.index.symbols import extent, find_symbols
from libucksd.notes.finder import Located
from libucksd.notes.lines import MIN_CHARS, note_line, path_words
from libucksd.search.intents.findings import Backfill, Findings
from libucksd.search.intents.phrasings import plain
from libucksd.search.search import Search
from libucksd.source.chunk import CHARS_PER_TOKEN
from libucksd.source.terms import count_terms

_ASK = (
    r"(?:(?:list|show|give|get|read|find)(?: me)? |(?:what|which)(?: are)? |(?:are there|do (?:i|we|you) have) )?"
    r"(?:(?:all|any)(?: of)? )?(?:(?:the|my|our|your) )?(?:(?:saved|stored|existing|libucks) )?"
)
_KEPT = r"(?: (?:are there|exist|(?:are|were|have been) (?:saved|stored|kept)|do (?:i|we|you) have))?"
_ABOUT = r"(?: (?:on|about|for|in|under|mentioning|that mention) (?:the )?`?(?P<about>[^`]{1,200})`?)?"
_PHRASINGS = [
    lazy_regex(rf"(?i){_ASK}(?:(?P<state>stale|orphaned) )?notes{_KEPT}{_ABOUT}"),
    lazy_regex(rf"(?i)(?:what|which) notes are (?P<state>stale|orphaned){_ABOUT}"),
    lazy_regex(rf"(?i)what (?:do you remember|have (?:i|we|you) noted){_ABOUT}"),
]
_BY_ID = lazy_regex(r"(?i)(?:(?:show|read|get)(?: me)? )?(?:the )?note (?=[a-z]*+\d|[a-f]{8}$)([\w-]{4,40})")
_THE_REPO = lazy_regex(r"(?i)(?:this |whole )?(?:repo|repository|project|code ?base)")
_ID = "id"
_OPENING_CHARS = 150


def recognize(text: str) -> list[str]:
    """The state that is asked for, and what the notes are to be about. Either may be empty."""
    text = plain(text)
    if by_id := _BY_ID.fullmatch(text):
        return [_ID, by_id[1]]
    asked = next(filter(None, (phrasing.fullmatch(text) for phrasing in _PHRASINGS)), None)
    if not asked:
        return []
    about = asked["about"] or ""
    return [(asked.groupdict().get("state") or "").lower(), "" if _THE_REPO.fullmatch(about) else about]


def resolve(search: Search, subjects: Sequence[str]) -> Findings | None:
    state, about = subjects
    every = list(search.corpus.notes.all())
    if state == _ID:
        notes = [note for note in every if note.placed.note.id.startswith(about)]
        return _listing(search, notes, counted(len(notes), "note") if notes else f"There is no note {about}")
    notes = [note for note in every if state in ("", note.placed.state) and _is_within(search, note)]
    notes = _about(search, notes, about) if about else notes
    # The repo may itself be about notes, and the question about its code.
    may_mean_code = any(find_symbols(search.index, name) for name in ("Note", "Notes", "note", "notes"))
    if plain(search.question.text).lower() == "notes" and may_mean_code:
        return None
    remark = counted(len(notes), f"{state or 'saved'} note") + (f" on {about}" if about else "")
    remark += f", of {len(every):,} in all" if len(every) > len(notes) else ""
    if not notes and may_mean_code:
        return Findings(f"{remark}; the leads are code", backfill=Backfill.LEADS)
    return _listing(search, notes, remark)


def _listing(search: Search, notes: Sequence[Located], remark: str) -> Findings:
    """Long notes are cut before any is left out."""
    notes = sorted(notes, key=lambda note: (note.prefix, note.placed.place))
    room = CHARS_PER_TOKEN * search.max_tokens - len(search.corpus.title) - len(remark) - _OPENING_CHARS
    lines = [note_line(note.placed, _place(note), max(room, MIN_CHARS)) for note in notes[: search.max_hits]]
    limit = _fair_limit([len(line) + 1 for line in lines], room)
    if any(len(line) > limit for line in lines):
        remark += ' | ask "note ID" for the whole of one that is cut'
        lines = [note_line(note.placed, _place(note), limit) for note in notes[: len(lines)]]
    return Findings(remark, preface=lines, is_partial=len(lines) < len(notes))


def _fair_limit(sizes: list[int], room: int) -> int:
    """The length to cut the longest lines to, so that all fit."""
    for at, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - at)
        if size > share:
            return max(share - 1, 3 * MIN_CHARS)
        room -= size
    return max(sizes, default=0)


def _place(note: Located) -> str:
    """As a question or another note would name it."""
    symbol = note.placed.place.symbol
    return note.prefix + path_words(note.placed) + (f":{symbol}" if symbol else "")


def _is_within(search: Search, note: Located) -> bool:
    if not search.corpus.narrowing:
        return True
    if note.rows:
        return search.corpus.allows(note.rows.start)
    own = note.prefix + note.placed.place.path
    return any(search.corpus.within[number] for path, number in search.index.live.items() if path.startswith(own))


def _about(search: Search, notes: Sequence[Located], about: str) -> list[Located]:
    """Those on a path or a definition, on what is in it or around it, and those that have all of its words."""
    index, path = search.index, about.removeprefix("./").rstrip("/")
    in_file, _, name = about.rpartition(":") if "/" in about else ("", "", about)
    symbols = [own for own in find_symbols(index, name) if index.file(own.row).relative.endswith(in_file)]
    rows = {row for symbol in symbols for row in extent(index, symbol)}
    paths = {path, *(index.file(symbol.row).relative for symbol in symbols)}
    terms = count_terms(about).keys()

    def is_about(note: Located) -> bool:
        place = note.placed.place
        is_around = place.path.endswith("/") and any(own.startswith(place.path) for own in paths)
        if is_around or f"/{path}/" in f"/{place.path}/" or not rows.isdisjoint(note.rows):
            return True
        # A note's code may be gone, and then only its name can be matched.
        text = note.placed.note.text if symbols else f"{place.symbol} {note.placed.note.text}"
        return bool(terms) and terms <= count_terms(text).keys()

    return list(filter(is_about, notes))
