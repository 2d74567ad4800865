"""Every kind of question, in the order that they are tried. To add one, write its two functions and add a row."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from libucksd.search.intents import (
    beyond,
    frames,
    importers,
    literals,
    messages,
    notes,
    outline,
    phrasings,
    places,
    symbols,
)
from libucksd.search.intents.changes import changes, impact
from libucksd.search.intents.fields import fields
from libucksd.search.intents.fields import wordings as field_phrasings
from libucksd.search.intents.findings import UNANSWERED, Findings
from libucksd.search.intents.history import history
from libucksd.search.intents.overview import overview
from libucksd.search.intents.routes import route_list, routes
from libucksd.search.intents.routes import wordings as route_wordings
from libucksd.search.intents.traces import call_paths, flows
from libucksd.search.intents.traces import wordings as trace_wordings
from libucksd.search.search import Search


class QuestionKind(NamedTuple):
    name: str
    # From the text alone: what it asks about, or nothing if it is not of this kind.
    recognize: Callable[[str], Sequence[str]]
    # None if the repo shows that the question was of another kind after all.
    resolve: Callable[[Search, Sequence[str]], Findings | None]
    ranks: bool = False  # It looks for code by its first subject, and wants that one's meaning.


KINDS = (
    QuestionKind("overview", overview.recognize, overview.resolve),
    QuestionKind("notes", notes.recognize, notes.resolve),
    QuestionKind("beyond", beyond.recognize, beyond.resolve),
    QuestionKind("route", route_wordings.handler, routes.handler),
    QuestionKind("route callers", route_wordings.callers, routes.callers),
    QuestionKind("route tests", route_wordings.tests, routes.tests),
    QuestionKind("routes to", route_wordings.TO_A_SYMBOL, route_list.leading_to),
    QuestionKind("guarded routes", route_wordings.guarded, route_list.by_guard),
    QuestionKind("routes", route_wordings.listing, route_list.resolve),
    QuestionKind("route by words", route_wordings.described, route_list.described),
    QuestionKind("changes", changes.recognize, changes.resolve),
    QuestionKind("history", history.recognize, history.resolve, ranks=True),
    QuestionKind("impact", impact.recognize, impact.resolve),
    QuestionKind("call path", trace_wordings.call_path, call_paths.resolve),
    QuestionKind("flow", trace_wordings.flow, flows.resolve, ranks=True),
    QuestionKind("places", places.recognize, places.resolve),
    QuestionKind("frames", frames.recognize, frames.resolve),
    QuestionKind("outline", outline.recognize, outline.resolve),
    QuestionKind("literal", literals.quoted_text, literals.lines_with_text),
    QuestionKind("field", field_phrasings.recognize, fields.resolve),
    QuestionKind("importers", importers.recognize, importers.resolve),
    QuestionKind("tests", phrasings.TESTS, symbols.tests),
    QuestionKind("callers", phrasings.CALLERS, symbols.callers),
    QuestionKind("uses", phrasings.USES, symbols.uses),
    QuestionKind("imports", phrasings.IMPORTS, symbols.imports),
    QuestionKind("callees", phrasings.CALLEES, symbols.callees),
    QuestionKind("implementations", phrasings.IMPLEMENTATIONS, symbols.implementations),
    QuestionKind("mention", literals.spelled_word, literals.lines_with_word),
    QuestionKind("definition", phrasings.DEFINITION, symbols.definition),
    QuestionKind("message", messages.recognize, messages.resolve),
)


class Intent(NamedTuple):
    """One reading of a question."""

    kind: QuestionKind
    subjects: Sequence[str]


def intents_of(text: str) -> Iterator[Intent]:
    for kind in KINDS:
        if subjects := kind.recognize(text):
            yield Intent(kind, subjects)


def described_in(text: str) -> str:
    """What an intent will look for by its meaning, if anything."""
    return next((subjects[0] for kind in KINDS if kind.ranks and (subjects := kind.recognize(text))), "")


def findings_of(search: Search) -> Findings:
    """Those of the first intent that the repo bears out. A question in plain words has none."""
    for kind, subjects in intents_of(search.question.text):
        if (findings := kind.resolve(search, subjects)) is not None:
            return findings
    return UNANSWERED
