"""A "why" in plain words may be about a fault or about a design. It gets the ranker's code, and one commit."""

from collections import Counter
from functools import partial

from libucks_client.protocol import DEFAULT_TOKENS
from libucksd.history.checkout import Checkout, NoHistoryError
from libucksd.history.focus import OF_THE_ASKING, Focus, stems
from libucksd.history.lines import line_history
from libucksd.history.report import Allowance, Aspect, report
from libucksd.search.intents.findings import UNANSWERED, Findings
from libucksd.search.intents.history.comments import comment_start
from libucksd.search.ranking import rank
from libucksd.search.search import Search
from libucksd.source.syntax.comments import is_comment

_SECONDS = 1.5  # Nobody asked for history outright, so it must not hold up the code.
_LEAST_SHARE = 0.5  # Of the words. With fewer, the commit would be a guess.
_ALLOWANCE = Allowance(commits=1, reason_chars=200, chars=1200, is_brief=True)


def with_commit(search: Search, question: str) -> Findings | None:
    """The commit behind the line of the best passage that, with its comment, has most of the question's words."""
    if search.max_tokens < DEFAULT_TOKENS // 2 or (ranking := rank(search, search.closeness)).is_weak:
        return None
    path, chunk, lines = search.index.excerpt(ranking.best_row(next(iter(ranking.of_files))))
    asked = stems(question) - OF_THE_ASKING
    words = asked - stems(path)  # The file's name has done its part, and its words are on many lines.
    focus = Focus.of(words, {number: lines[number - 1] for number in range(chunk.start, chunk.end + 1)})
    statements = [number for number in range(chunk.start, chunk.end + 1) if not is_comment(lines[number - 1])]
    places = [range(comment_start(lines, number), number + 1) for number in statements]
    found = {own: {word for number in own for word in focus.lines.get(number, ())} for own in places}
    counts = Counter(word for own in focus.lines.values() for word in own)
    weights = {own: sum(counts[word] ** -0.5 for word in sorted(found[own])) for own in places}
    # A declaration stands for all of its body, so a line in that says more.
    best = max(found, key=lambda own: (weights[own], chunk.line not in own), default=None)
    if not best or not found[best] or len(asked - words) + len(found[best]) < _LEAST_SHARE * len(asked):
        return None
    return Findings(later=partial(_findings, search, path, best, focus._replace(topic=focus.words)))


def _findings(search: Search, path: str, numbers: range, focus: Focus) -> Findings:
    prefix, snapshot = next(repo for repo in search.corpus.repos if path.startswith(repo[0]))
    relative = path.removeprefix(prefix)
    try:
        checkout = Checkout.around(snapshot.root, relative, _SECONDS)
        story = line_history(checkout, checkout.path_of(snapshot.root, relative), numbers)
        told = report(story, Aspect.ORIGIN, "", _ALLOWANCE, focus)
    except NoHistoryError:
        return UNANSWERED
    if not told.is_focused or story.remarks:
        return UNANSWERED
    place = f"{path}:{numbers[0]}" + (f"-{numbers[-1]}" if numbers[1:] else "")
    heading = f"The commit behind {place}, which has most of your words:"
    return UNANSWERED._replace(preface=[heading, *told.lines])
