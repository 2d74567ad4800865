"""Which of the user's notes bear on a reply."""

from collections import defaultdict
from collections.abc import Iterator

from libucksd.base.patterns import lazy_regex
from libucksd.notes.finder import Located
from libucksd.notes.lines import Wanted
from libucksd.notes.subjects import WHOLE_REPO
from libucksd.notes.tracker import Placed
from libucksd.reply.page import Page
from libucksd.search.intents.findings import Backfill, Findings
from libucksd.search.intents.overview import wordings as overview_wordings
from libucksd.search.question import Question
from libucksd.search.search import Search
from libucksd.source.chunk import Kind
from libucksd.source.names import last_part, looks_like_code
from libucksd.source.terms import IDENTIFIER, count_terms, name_term

# The reasons for quoting a line that only spells what was asked about. Its function is not the subject.
_MENTIONS = ("sure", "possible", "literal", "callee", "call", "test")
_HUNK = lazy_regex(r"@@ ([^\s,]+)")  # In a list of changes, it names the definition that was changed.
_MOST_MENTIONING = 3  # A name that more notes spell singles out none of them.


def notes_for(search: Search, findings: Findings, page: Page, preface: str) -> list[Wanted]:
    """Those that the question asks about, and then those on the code that answers it."""
    finder = search.corpus.notes
    if not finder.has_any:
        return []
    # Notes are told apart as objects, since two repos that are asked together may have the same one.
    asked = {id(placed): placed for placed in _asked_about(search, findings)}
    order = {row: at for at, row in enumerate(page.rows)}
    on_page = sorted(finder.beside(order), key=lambda pair: order[pair[1]])
    rows_of = defaultdict(list)
    for placed, row in on_page:
        rows_of[id(placed)].append(row)
    passages = _passages(search, page)
    read = {} if findings.is_overview else {id(p): p for p, row in on_page if _is_read(search, p, row, passages)}
    wanted = [Wanted(placed, rows_of[key], key in asked) for key, placed in (asked | read).items()]
    return [own for own in wanted if not preface or f"NOTE {own.placed.note.id} " not in preface]


def _asked_about(search: Search, findings: Findings) -> Iterator[Placed]:
    finder, corpus, question = search.corpus.notes, search.corpus, search.question
    if findings.is_overview:
        yield from (note.placed for note in finder.on_whole_repo())
    elif overview_wordings.recognize(question.text):  # Such as how to build it, in words too common to match.
        words = set(question.words)
        yield from (
            own.placed for own in finder.on_whole_repo() if not words.isdisjoint(count_terms(own.placed.note.text))
        )
    named = [*_on_named_code(search, findings), *_on_changed_code(search, findings)]
    if findings.backfill is Backfill.NONE:
        # The words of an exact question only say what kind it is, so just the names in it count.
        named += _mentioning_names(search)
        matches = [own for own in search.notes if own.placed.subject is WHOLE_REPO]
    elif question.title != question.text.strip():
        matches = [*finder.matching(Question.parse(question.title).words), *search.notes]
    else:
        matches = search.notes
    yield from (note.placed for note in named if not note.rows or corpus.allows(note.rows.start))
    yield from (own.placed for own in matches if own.row is None or corpus.allows(own.row))


def _on_named_code(search: Search, findings: Findings) -> Iterator[Located]:
    """A plain word, such as `send`, names a definition only if the exact answer has that definition."""
    finder, question = search.corpus.notes, search.question
    found = {own.row for places in (findings.spans, findings.hits, findings.leads) for own in places}
    for name in dict.fromkeys([*question.names, *IDENTIFIER.findall(question.title)]):
        owners = question.owners.get(name, ())
        for note in finder.on_name(name):
            scope = last_part(note.placed.place.symbol.rpartition(".")[0])
            is_spelled_out = scope in owners if owners and scope else looks_like_code(name)
            if is_spelled_out or not found.isdisjoint(note.rows[:1]):
                yield note
    for written in question.paths or [question.title]:
        path = written.removeprefix("./")
        yield from finder.on_path(path if written in question.paths else f"{path.rstrip('/')}/")


def _on_changed_code(search: Search, findings: Findings) -> Iterator[Located]:
    for name in dict.fromkeys(hunk[1] for hunk in map(_HUNK.match, findings.preface) if hunk):
        for note in search.corpus.notes.on_name(last_part(name)):
            place = note.placed.place
            if f".{place.symbol}".endswith(f".{name}") and any(place.path in line for line in findings.preface):
                yield note


def _mentioning_names(search: Search) -> Iterator[Located]:
    for name in search.question.names:
        if looks_like_code(name) and (term := name_term(name)):
            notes = list(search.corpus.notes.with_term(term))
            yield from notes if len(notes) <= _MOST_MENTIONING else ()


def _passages(search: Search, page: Page) -> dict[str, set[int]]:
    """The lines that are quoted for their own sake, by path, the best file first."""
    lines = defaultdict[str, set[int]](set)
    for quote in page.quotes:
        if quote.why not in _MENTIONS or len(quote.numbers) > 1:
            lines[search.index.file(quote.row).path].update(quote.numbers)
    return dict(lines)


def _is_read(search: Search, note: Placed, row: int, passages: dict[str, set[int]]) -> bool:
    """A note on a folder, a file or the rest of a class goes only with the best file, or it would be in every reply."""
    path, chunk = search.index.file(row).path, search.index.chunk(row)
    lines = passages.get(path, set())
    if note.subject is None or lines.isdisjoint(range(chunk.start, chunk.end + 1)):
        return False
    if note.subject.line in lines or (note.subject.line == chunk.line and chunk.kind is Kind.FUNCTION):
        return True
    is_elsewhere_in_chunk = note.subject.line != chunk.line and chunk.start <= note.subject.line <= chunk.end
    return path == next(iter(passages)) and not is_elsewhere_in_chunk
