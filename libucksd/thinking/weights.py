"""Where a repo's trained weights are kept, and what they were trained for."""

from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from libucks_client.errors import LibucksError
from libucks_client.paths import Home
from libucksd.config import Model
from libucksd.source.files.roots import lasting_name, main_worktree

MANIFEST = "manifest.json"
RETRAIN = "run `libucks train-adapter --train-receiver`"


class Manifest(msgspec.Struct, frozen=True):
    version: Literal[1]
    encoder: str
    receiver: str
    encoder_width: int
    receiver_width: int
    lora_rank: int
    file: str


class TrainedWeights(NamedTuple):
    folder: Path
    manifest: Manifest


def weights_folder(home: Home, root: Path) -> Path:
    """The worktrees of one repo share their weights."""
    return home.folder / "weights" / lasting_name(main_worktree(root))


def find_weights(folder: Path, model: Model) -> TrainedWeights:
    """A random or mismatched adapter would write confident nonsense, so neither is ever run."""
    try:
        manifest = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except FileNotFoundError:
        raise LibucksError(f"this repo has no trained weights; {RETRAIN}") from None
    except (OSError, msgspec.DecodeError) as error:
        raise LibucksError(f"cannot read {folder / MANIFEST} ({error}); {RETRAIN}") from None
    for key, trained, configured in (
        ("local_model", manifest.encoder, model.local_model),
        ("base_model", manifest.receiver, model.base_model),
        ("lora_rank", manifest.lora_rank, model.lora_rank),
    ):
        if trained != configured:
            raise LibucksError(f"the weights were trained with {key} {trained}, not {configured}; {RETRAIN}")
    return TrainedWeights(folder, manifest)
