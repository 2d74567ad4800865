"""Every kind of question, in the order that they are tried. To add one, write its two functions and add a row."""

import pkgutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from libucksd.search.intents import (
    beyond,
    frames,
    literals,
    messages,
    notes,
    outline,
    phrasings,
    places,
)
from libucksd.search.intents.changes import impact_wordings
from libucksd.search.intents.changes import wordings as changes_wordings
from libucksd.search.intents.fields import wordings as field_phrasings
from libucksd.search.intents.findings import UNANSWERED, Findings
from libucksd.search.intents.history import wordings as history_wordings
from libucksd.search.intents.overview import wordings as overview_wordings
from libucksd.search.intents.routes import wordings as route_wordings
from libucksd.search.intents.traces import wordings as trace_wordings
from libucksd.search.search import Search

Resolve = Callable[[Search, Sequence[str]], Findings | None]


class QuestionKind(NamedTuple):
    name: str
    # From the text alone: what it asks about, or nothing if it is not of this kind.
    recognize: Callable[[str], Sequence[str]]
    # None if the repo shows that the question was of another kind after all.
    resolve: Resolve
    ranks: bool = False  # It looks for code by its first subject, and wants that one's meaning.


@dataclass(frozen=True)
class Deferred:
    """A `resolve` that is imported when it is first needed. Together they would double the time to a first answer."""

    name: str

    @property
    def function(self) -> Resolve:
        resolve: Resolve = pkgutil.resolve_name(f"{__package__}.{self.name}")
        return resolve

    def __call__(self, search: Search, subjects: Sequence[str]) -> Findings | None:
        return self.function(search, subjects)


KINDS = (
    QuestionKind("overview", overview_wordings.recognize, Deferred("overview.overview:resolve")),
    QuestionKind("notes", notes.recognize, notes.resolve),
    QuestionKind("beyond", beyond.recognize, beyond.resolve),
    QuestionKind("route", route_wordings.handler, Deferred("routes.routes:handler")),
    QuestionKind("route callers", route_wordings.callers, Deferred("routes.routes:callers")),
    QuestionKind("route tests", route_wordings.tests, Deferred("routes.routes:tests")),
    QuestionKind("routes to", route_wordings.TO_A_SYMBOL, Deferred("routes.route_list:leading_to")),
    QuestionKind("guarded routes", route_wordings.guarded, Deferred("routes.route_list:by_guard")),
    QuestionKind("routes", route_wordings.listing, Deferred("routes.route_list:resolve")),
    QuestionKind("route by words", route_wordings.described, Deferred("routes.route_list:described")),
    QuestionKind("changes", changes_wordings.recognize, Deferred("changes.changes:resolve")),
    QuestionKind("history", history_wordings.recognize, Deferred("history.history:resolve"), ranks=True),
    QuestionKind("impact", impact_wordings.recognize, Deferred("changes.impact:resolve")),
    QuestionKind("call path", trace_wordings.call_path, Deferred("traces.call_paths:resolve")),
    QuestionKind("flow", trace_wordings.flow, Deferred("traces.flows:resolve"), ranks=True),
    QuestionKind("places", places.recognize, places.resolve),
    QuestionKind("frames", frames.recognize, frames.resolve),
    QuestionKind("outline", outline.recognize, outline.resolve),
    QuestionKind("literal", literals.quoted_text, literals.lines_with_text),
    QuestionKind("field", field_phrasings.recognize, Deferred("fields.fields:resolve")),
    QuestionKind("importers", phrasings.importers, Deferred("importers:resolve")),
    QuestionKind("tests", phrasings.TESTS, Deferred("symbols:tests")),
    QuestionKind("callers", phrasings.CALLERS, Deferred("symbols:callers")),
    QuestionKind("uses", phrasings.USES, Deferred("symbols:uses")),
    QuestionKind("imports", phrasings.IMPORTS, Deferred("symbols:imports")),
    QuestionKind("callees", phrasings.CALLEES, Deferred("symbols:callees")),
    QuestionKind("implementations", phrasings.IMPLEMENTATIONS, Deferred("symbols:implementations")),
    QuestionKind("mention", literals.spelled_word, literals.lines_with_word),
    QuestionKind("definition", phrasings.DEFINITION, Deferred("symbols:definition")),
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


def prepare_for(text: str) -> None:
    """Compile and import what the first reading of a question needs."""
    first = next(intents_of(text), None)
    if first and isinstance(first.kind.resolve, Deferred):
        _ = first.kind.resolve.function
    described_in(text)


def described_in(text: str) -> str:
    """What an intent will look for by its meaning, if anything."""
    return next((subjects[0] for kind in KINDS if kind.ranks and (subjects := kind.recognize(text))), "")


def findings_of(search: Search) -> Findings:
    """Those of the first intent that the repo bears out. A question in plain words has none."""
    for kind, subjects in intents_of(search.question.text):
        if (findings := kind.resolve(search, subjects)) is not None:
            return findings
    return UNANSWERED
