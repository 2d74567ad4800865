"""The question "what breaks if I change X"."""

from collections.abc import Sequence

from libucksd.search.intents.findings import Findings
from libucksd.search.intents.phrasings import Phrasings
from libucksd.search.intents.symbols import uses
from libucksd.search.search import Search

recognize = Phrasings(r"what (?:would |will )?breaks? if (?:i|we) (?:change|rename|remove|delete) X")


def resolve(search: Search, names: Sequence[str]) -> Findings | None:
    return uses(search, names)
