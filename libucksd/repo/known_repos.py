"""What the user has said about repos. It is kept apart from the index, which may be thrown away."""

import json
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content


class Choices(Struct, frozen=True):
    view: bool = False
    watch: bool = False
    trusted: tuple[str, ...] = ()
    summary_tokens: int | None = None  # What is left to spend on model-written titles and prose, if they are on.


class _File(Struct):
    version: Literal[1] = 1
    active: str | None = None
    repos: dict[str, Choices] = {}


class KnownRepos:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            # The json module, unlike msgspec, carries names that are not UTF-8.
            self._file = msgspec.convert(json.loads(path.read_bytes()), _File)
        except FileNotFoundError:
            self._file = _File()
        except (OSError, ValueError) as error:
            raise LibucksError(f"cannot read {path} ({error}); repair it or move it away") from None

    @property
    def active(self) -> Path | None:
        return Path(self._file.active) if self._file.active else None

    def __contains__(self, root: Path) -> bool:
        return str(root) in self._file.repos

    def get(self, root: Path) -> Choices:
        return self._file.repos.get(str(root), Choices())

    def put(self, root: Path, choices: Choices) -> None:
        self._save(self._file.active, self._file.repos | {str(root): choices})

    def spend_summary_tokens(self, root: Path, tokens: int) -> bool:
        choices = self.get(root)
        if choices.summary_tokens is None or tokens > choices.summary_tokens:
            return False
        self.put(root, msgspec.structs.replace(choices, summary_tokens=choices.summary_tokens - tokens))
        return True

    def use(self, root: Path) -> None:
        self._save(str(root), self._file.repos)

    def forget(self, root: Path) -> None:
        active = None if self.active == root else self._file.active
        self._save(active, {path: choices for path, choices in self._file.repos.items() if path != str(root)})

    def _save(self, active: str | None, repos: dict[str, Choices]) -> None:
        file = _File(1, active, repos)
        if file == self._file:
            return
        try:
            replace_content(self._path, json.dumps(msgspec.to_builtins(file), indent=1).encode())
        except OSError as error:
            raise LibucksError(f"cannot write {self._path}: {error.strerror}") from None
        self._file = file
