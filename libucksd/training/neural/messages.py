"""What passes between the daemon and the model worker in training."""

from pathlib import Path
from typing import NamedTuple

from libucksd.thinking.neural.messages import Pair


class Example(NamedTuple):
    """Passages are given by number, in one list for each Librarian."""

    question: str
    answer: str  # As the passage has it.
    line: int | None  # Of the passage, from 0, if one line holds it.
    sentence: str
    source: int  # The passage that holds the answer.
    librarians: list[list[int]]
    wrong: list[list[int]]  # The same, with the source replaced by the next that the query finds.


class TrainingPlan(NamedTuple):
    pair: Pair
    folder: Path
    lora_rank: int
    adapter: bool
    receiver: bool
    epochs: int
    passages: list[str]
    examples: list[Example]
    held_out: list[Example]


class Outcome(NamedTuple):
    loss_before: float
    loss: float
    separation: float
    resumed: bool


class Study(NamedTuple):
    """One bucket, to be made into a cartridge."""

    file: Path
    chunks: list[str]


class Fitted(NamedTuple):
    loss_before: float
    loss: float
    resumed: bool
    trained: int
