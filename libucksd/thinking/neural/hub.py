"""Finds a language model's files. Each is downloaded once, and then stays at that revision."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from huggingface_hub import snapshot_download, try_to_load_from_cache
from tqdm.auto import tqdm

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.paths import Home
from libucks_client.protocol import Progress
from libucksd.base.worker import emit

_FILES = ["*.json", "*.safetensors", "*.txt", "*.jinja", "*.model"]


def model_folder(name: str) -> Path:
    """`name` is a folder, or a model on the hub with an optional `@revision`."""
    if name.startswith(("/", "~")):
        if not (folder := Path(name).expanduser()).is_dir():
            raise LibucksError("there is no such folder")
        return folder
    # Trained weights and cartridges know a model by its name, so a name must always mean the same files.
    pin = Home().folder / "revisions" / quote(name, safe="")
    model, _, revision = name.partition("@")
    files: list[str] = []
    if pin.exists():
        revision, *files = pin.read_text().splitlines()
    cached = _cached(model, revision)
    if cached and files and all((cached / file).exists() for file in files):
        return cached
    # A copy that is there already may be incomplete, but anything trained so far was trained on it.
    folder = _download(model, cached.name if cached else revision)
    pin.parent.mkdir(parents=True, exist_ok=True)
    files = files or sorted(file.name for pattern in _FILES for file in folder.glob(pattern))
    replace_content(pin, "".join(f"{line}\n" for line in (folder.name, *files)).encode())
    return folder


def _cached(model: str, revision: str) -> Path | None:
    config = try_to_load_from_cache(model, "config.json", revision=revision or None)
    return Path(config).parent if isinstance(config, str) else None


def _download(model: str, revision: str) -> Path:
    """With no network this gives the cached copy. The folder's name is its revision."""

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False})

        def display(self, *args: Any, **options: Any) -> None:
            if self.unit == "B":
                emit(Progress(f"Downloading {model}", int(self.n), int(self.total or 0)))

    folder = snapshot_download(
        model, revision=revision or None, allow_patterns=_FILES, ignore_patterns=["*/*"], tqdm_class=Reporter
    )
    return Path(folder)
