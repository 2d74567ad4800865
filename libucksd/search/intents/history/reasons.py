"""A "why" in plain words gets the lines that best match it, and the commits behind those."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.history.aspect import Aspect
from libucksd.history.checkout import Checkout, NoHistoryError
from libucksd.history.focus import OF_THE_ASKING, Focus, stems
from libucksd.history.lines import last_to_touch, line_history
from libucksd.history.report import Allowance, Report, report
from libucksd.history.searches import words_in_messages, words_said
from libucksd.history.story import Entry, Story
from libucksd.history.worker import in_worker
from libucksd.index.symbols import own_lines, parts_of
from libucksd.search.intents.findings import UNANSWERED, Findings, Lead, Span, lead_to
from libucksd.search.intents.history.comments import comment_start
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.files.roles import Role
from libucksd.source.syntax.comments import is_comment
from libucksd.source.syntax.imports import opens_an_import

_BLAME_SECONDS, _SECONDS = 1.0, 2.0  # It may have been about a fault, so git must not hold up the code for long.
_ALLOWANCE = Allowance(commits=2, reason_chars=250, chars=1800, is_brief=True)
_FEW_FILES, _FEW_PASSAGES, _FEW_PLACES = 3, 8, 6
_STRETCH_LINES, _PLACES_IN_A_PASSAGE = 4, 2
_LEAST_WORDS = 2  # With fewer, the commits would be a guess.
# Of the words. With fewer in the lines, their path and their commits' messages, the ranker's code comes too.
_SURE_SHARE, _SURE_OF_A_FAULT = 0.5, 0.66
_MESSAGE_SHARE, _MESSAGE_WORDS = 0.6, 3  # For a commit that is given for its message alone.
_GRAMMAR = stems("not no never only its their have has after before still always even")
_OF_THE_SCHEMA = stems("migration migrate schema table column index constraint trigger sql query")
_AROUND, _SHORT_LINES = 6, 36


class _Place(NamedTuple):
    row: int
    path: str
    numbers: range
    focus: Focus
    found: Set[int]  # The question's words that it or its path has.


def with_commit(search: Search, question: str, *, may_be_a_fault: bool = False) -> Findings | None:
    if search.max_tokens < DEFAULT_TOKENS // 2 or (ranking := rank(search, search.closeness)).is_weak:
        return None
    index, asked = search.index, stems(question) - OF_THE_ASKING - _GRAMMAR
    files = list(ranking.of_files)[: 2 * _FEW_FILES]
    if not asked & _OF_THE_SCHEMA:  # A migration spells a feature's words, but is not where it is done.
        files.sort(key=lambda file: bool(index.role_of[ranking.best_row(file)] == Role.SQL))
    del files[_FEW_FILES:]
    rows = [row for row in list(ranking.of_rows)[:_FEW_PASSAGES] if index.file_of[row] == files[0]]
    rows += [row for row in map(ranking.best_row, files) if index.role_of[row] == Role.SOURCE or not rows]
    places = [own for row in dict.fromkeys(rows) for own in _best_places(search, row, asked)]
    places = [own for own in places if len(own.found) >= min(_LEAST_WORDS, len(asked))]
    if not places:
        return None
    places.sort(key=lambda own: -len(own.found))
    leads = [lead_to(index, ranking.best_row(file)) for file in files]
    share = _SURE_OF_A_FAULT if may_be_a_fault else _SURE_SHARE
    return Findings(later=partial(_findings, search, places[:_FEW_PLACES], asked, leads, share))


def _best_places(search: Search, row: int, asked: Set[int]) -> list[_Place]:
    """The few lines of a passage that, with the comment above them, have most of the words."""
    path, chunk, lines = search.index.excerpt(row)
    words = set(asked) - stems(path)  # The file's name has done its part, and its words are on many lines.
    numbers = [number for number in range(chunk.start, chunk.end + 1) if not opens_an_import(lines[number - 1])]
    focus = Focus.of(words, {number: lines[number - 1] for number in numbers})
    counts = Counter(word for own in focus.lines.values() for word in own)
    statements = [number for number in numbers if lines[number - 1].strip() and not is_comment(lines[number - 1])]
    stretches = [
        range(comment_start(lines, first), last + 1)
        for at, first in enumerate(statements)
        for last in statements[at : at + _STRETCH_LINES]
        if last - first < _STRETCH_LINES
    ]
    found = {own: {word for number in own for word in focus.lines.get(number, ())} for own in stretches}
    weights = {own: sum(counts[word] ** -0.5 for word in sorted(found[own])) for own in stretches}
    # A declaration stands for all of its body, so a line in that says more.
    stretches.sort(key=lambda own: (-weights[own], chunk.line in own, len(own)))
    best = list[range]()
    for own in stretches:
        is_apart = all(own.stop <= other.start or other.stop <= own.start for other in best)
        if is_apart and len(best) < _PLACES_IN_A_PASSAGE and (found[own] or not words):
            best.append(own)
    focus = focus._replace(topic=frozenset(asked))
    return [_Place(row, path, own, focus, found[own] | (asked - words)) for own in best]


def _in_git(search: Search, place: _Place, seconds: float) -> tuple[Checkout, str]:
    prefix, snapshot = next(repo for repo in search.corpus.repos if place.path.startswith(repo[0]))
    relative = place.path.removeprefix(prefix)
    checkout = in_worker(Checkout.around, snapshot.root, relative, seconds)
    return checkout, checkout.path_of(snapshot.root, relative)


def _support(search: Search, asked: Set[int], place: _Place) -> int:
    """A word counts twice in the code, and once in the message of one of its commits."""
    checkout, path = _in_git(search, place, _BLAME_SECONDS)
    said = in_worker(words_said, checkout, asked, in_worker(last_to_touch, checkout, path, place.numbers))
    return 2 * len(place.found) + max(map(len, said.values()), default=0)


def _findings(
    search: Search, places: Sequence[_Place], asked: Set[int], leads: Sequence[Lead], share: float
) -> Findings:
    try:
        with ThreadPoolExecutor(len(places)) as pool:
            supports = list(pool.map(partial(_support, search, asked), places))
        place = places[supports.index(max(supports))]
        numbers = place.numbers
        checkout, path = _in_git(search, place, _SECONDS)
        story = in_worker(line_history, checkout, path, numbers)
        told = in_worker(report, story, Aspect.STORY, "", _ALLOWANCE, place.focus)
        said = in_worker(words_in_messages, checkout, asked, path)
        by_message = _by_message(story, said, told, asked)
    except NoHistoryError:
        return UNANSWERED
    if not told.listed:
        return UNANSWERED
    where = f"{place.path}:{numbers[0]}" + (f"-{numbers[-1]}" if numbers[1:] else "")
    heading = " | ".join([f"The commits behind {where}, taken as the best match for your words", *story.remarks])
    preface = [f"{heading}:", *told.lines, *by_message]
    found = set(place.found).union(*(said.get(entry.commit, ()) for entry in told.listed))
    if len(found) < share * len(asked):
        return UNANSWERED._replace(preface=preface)
    others = [own for own in leads if search.index.file(own.row).path != place.path]
    return Findings(spans=_spans(search, place), leads=others, preface=preface)


def _by_message(story: Story, said: Mapping[str, Set[int]], told: Report, asked: Set[int]) -> list[str]:
    """Another commit of the file, if its message has more of the words than those that were told."""
    best = max(said, key=lambda commit: len(said[commit]), default="")
    to_beat = max((len(said.get(entry.commit, ())) for entry in told.listed), default=0)
    if not best or len(said[best]) < max(to_beat + 1, _MESSAGE_SHARE * len(asked), _MESSAGE_WORDS):
        return []
    focus = Focus(frozenset(), {}, frozenset(asked))
    lines = in_worker(report, Story(story.checkout, [Entry(best)]), Aspect.LATEST, "", _ALLOWANCE, focus).lines
    return ["A commit of this file whose message has more of your words:", *lines]


def _spans(search: Search, place: _Place) -> list[Span]:
    """A short definition is whole. Of a longer one, the lines around those that matched."""
    whole, numbers = own_lines(search.index, parts_of(search.index, place.row)), place.numbers
    if len(whole) > _SHORT_LINES:
        whole = range(max(numbers.start - _AROUND, whole.start), min(numbers.stop + _AROUND, whole.stop))
    shown = range(min(whole.start, numbers.start), whole.stop)
    return [Span(place.row, numbers[-1], "history", shown, is_literal=True)]
