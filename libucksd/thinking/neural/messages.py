"""What passes between the daemon and the model worker."""

from pathlib import Path
from typing import NamedTuple

from libucksd.config import Model
from libucksd.index.postings import Floats


class ModelSpec(NamedTuple):
    name: str
    device: str
    quantization: str
    receiver: bool = False  # It gets LoRA layers, so it is not shared with a model that writes text.


class Pair(NamedTuple):
    encoder: ModelSpec
    receiver: ModelSpec

    @classmethod
    def of(cls, model: Model) -> "Pair":
        how = (model.device, model.quantization)
        return cls(ModelSpec(model.local_model, *how), ModelSpec(model.base_model, *how, receiver=True))


class Channels(NamedTuple):
    """What the receiver is given besides the question."""

    text: bool
    latent: bool


class Encoded(NamedTuple):
    """A passage as the encoder has read it."""

    ids: list[int]
    states: Floats | None  # One hidden state a token, unless only the text is wanted.


class Example(NamedTuple):
    """Passages are given by number, in one list for each Librarian."""

    question: str
    answer: str
    source: int  # The passage that holds the answer.
    librarians: list[list[int]]
    wrong: list[list[int]]  # The same, with the source replaced by a passage from the nearest other bucket.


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


class KvLimits(NamedTuple):
    folder: Path
    memory_bytes: int
    disk_bytes: int


class Handover(NamedTuple):
    passages: list[str]  # Best first.
    sure: bool  # Whether the ranking leaves no doubt that these are the ones.
    cartridges: list[Path]


class StudyQuestion(NamedTuple):
    chunk: int  # The one that answers it.
    question: str
    answer: str = ""  # Without one, the model writes its own.


class Study(NamedTuple):
    """One bucket, to be made into a cartridge."""

    file: Path
    chunks: list[str]
    questions: list[StudyQuestion]  # The first is never trained on.


class Distilled(NamedTuple):
    loss_before: float
    loss: float
    resumed: bool
    trained: int
