"""How much each signal counts. docs/benchmarks.md says what each is worth."""

from msgspec import Struct, field

# Log odds that an answer needs a definition, by logistic regression. `tests.bench.signals --fit` fits it again.
_SIGNATURE = {
    "bias": -5.08,
    "match": 1.53,
    "encloses": 0.92,
    "used": 2.16,
    "uses": 0.88,
    "neighbour": 0.22,
    "sibling": 0.47,
    "score": 0.9,
    "name": 1.24,
    "best file": 0.22,
    "rarity": 0.48,
    "test": 0.41,
}


class RankingWeights(Struct, frozen=True):
    # A question's terms, against one of its words.
    spelled_identifier: float = 0.8
    word_pair: float = 0.45  # "blueprint setup" may mean `blueprint_setup`.
    abbreviation: float = 0.4  # "configuration" may mean `config`.
    never_a_name: float = 0.3  # Taken off a word that the repo uses only in prose.
    # Where a term matches.
    text: float = 1.0
    name: float = 0.5
    scope: float = 0.4
    file_name: float = 0.72
    whole_file_name: float = 0.6
    folder: float = 0.6
    whole_file: float = 0.35
    definition: float = 1.0
    meaning: float = 0.35
    file_meaning: float = 0.4
    # What a file is, against the implementation.
    test: float = 0.5
    example: float = 0.5
    docs: float = 0.3
    data: float = 0.3
    history: float = 0.2
    foreign: float = 0.25
    declarations: float = 0.5
    asked_for: float = 1.1
    mentioned: float = 0.8  # In a long question, "test" is often not what it is about.
    # How the budget is spent.
    body_share: float = 0.58
    body_floor: float = 0.4  # Of the best score.
    first_body: float = 0.35  # Of the bodies' share.
    further_chunks: float = 0.12  # In the order of files.
    listed_files: int = 8  # The best files each get a line at least.
    listed_chunks: int = 6  # So do the best chunks.
    signature: dict[str, float] = field(default_factory=_SIGNATURE.copy)
    shown_already: float = 0.15  # A name that the bodies show is less news than one that they do not.


DEFAULT_WEIGHTS = RankingWeights()
