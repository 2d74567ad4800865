"""How much each signal counts. docs/benchmarks.md says what each is worth."""

from msgspec import Struct


class Weights(Struct, frozen=True):
    # A question's terms, against one of its words.
    spelled_identifier: float = 1.0
    word_pair: float = 0.45  # "blueprint setup" may mean `blueprint_setup`.
    abbreviation: float = 0.4  # "configuration" may mean `config`.
    never_a_name: float = 0.3  # Taken off a word that the repo uses only in prose.
    # Where a term matches, against the chunk's text.
    name: float = 0.5
    scope: float = 0.2
    file_name: float = 1.0
    folder: float = 0.3
    whole_file: float = 0.3
    definition: float = 1.0
    meaning: float = 0.3
    # What a chunk is, against a definition in the implementation.
    test: float = 0.5
    example: float = 0.5
    docs: float = 0.3
    data: float = 0.3
    history: float = 0.2
    foreign: float = 0.25
    asked_for: float = 1.1
    module_level: float = 0.8
    # Which signatures follow the bodies, against a good match's own.
    enclosing: float = 0.3
    used: float = 0.4
    user: float = 0.75
    neighbour: float = 0.2
