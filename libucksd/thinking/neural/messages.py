"""What passes between the daemon and the model worker."""

from pathlib import Path
from typing import NamedTuple

from libucksd.config import Model
from libucksd.index.postings import Floats
from libucksd.thinking.prompts import Listing


class ModelSpec(NamedTuple):
    name: str
    device: str
    quantization: str
    receiver: bool = False  # It gets LoRA layers, so it is not shared with a model that writes text.

    @property
    def modules(self) -> list[str]:
        """What running it imports from the extra."""
        modules = ["torch", "transformers"]
        if self.receiver:
            modules.append("peft")
        if self.quantization != "none":
            modules += ["accelerate", "bitsandbytes"]
        return modules


class Pair(NamedTuple):
    encoder: ModelSpec
    receiver: ModelSpec

    @classmethod
    def of(cls, model: Model) -> "Pair":
        how = (model.device, model.quantization)
        return cls(ModelSpec(model.local_model, *how), ModelSpec(model.base_model, *how, receiver=True))


class Channels(NamedTuple):
    """What an answer is written from. With both, the receiver quotes from latents and the encoder explains."""

    text: bool
    latent: bool


class Encoded(NamedTuple):
    """A passage as the encoder has read it."""

    code: str
    ids: list[int]
    states: Floats | None  # One hidden state a token, unless only the text is wanted.


class LatentHandover(NamedTuple):
    librarians: list[list[Encoded]]
    listings: list[Listing]  # The same passages, the best last.


class KvLimits(NamedTuple):
    folder: Path
    memory_bytes: int
    disk_bytes: int


class Handed(NamedTuple):
    """A passage for the cache strategy."""

    code: str
    cartridge: Path | None = None  # Its bucket's.
    score: float = 1  # The ranker's probability that it is needed.
