"""Adds our entry to a file and takes it out again. A receipt of each edit lets removal restore the bytes."""

import contextlib
import json
import operator
import os
import re
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from libucks_client.errors import LibucksError
from libucks_client.files import replace_content
from libucks_client.installers.formats import Format
from libucks_client.paths import Home


class _Receipt(msgspec.Struct):
    at: int
    old: str
    new: str
    created: list[str]  # The file, and any folders.


class Edit(NamedTuple):
    home: Home
    path: Path
    format: Format
    entry: Any

    def present(self) -> Any:
        """The entry that the file has now."""
        return self._read()[1]

    def install(self, *, dry_run: bool) -> str:
        text, present = self._read()
        wanted = _merged(present, self.entry)
        if present == wanted:
            return "already set up"
        receipts = self._receipts()
        earlier = receipts.get(str(self.path))
        base = self._undone(text, earlier)
        base = text if base is None else base
        mark, body = base[: base.startswith("\ufeff")], base.removeprefix("\ufeff")
        edited = mark + self.format.put(body, wanted)
        if "\r\n" in body and not re.search("(?<!\r)\n", body):
            edited = re.sub("\r?\n", "\r\n", edited)
        if self._parsed(edited) != (wanted, self.format.read(body)[1]):
            raise LibucksError(f"{self.path} was left alone: it cannot be edited safely; add libucks by hand")
        start = _shared_start(base, edited)
        same = _shared_start(base[start:][::-1], edited[start:][::-1])
        if dry_run:
            return f"would add {json.dumps(self.entry)}"
        created = [str(path) for path in (self.path, *self.path.parents) if not os.path.lexists(path)]
        old, new = base[start : len(base) - same], edited[start : len(edited) - same]
        if earlier and present is not None and base == text:
            old = new = ""  # The entry was ours before the user edited it, so removal must not bring that back.
        self._keep(
            receipts | {str(self.path): _Receipt(start, old, new, created or (earlier.created if earlier else []))}
        )
        replace_content(self.path, edited.encode())
        return "set up"

    def remove(self, *, dry_run: bool) -> str:
        text, present = self._read()
        if present is None:
            return "not set up"
        if dry_run:
            return "would be removed"
        receipts = self._receipts()
        receipt = receipts.pop(str(self.path), None)
        if (rest := self._undone(text, receipt)) is None:
            rest = text[: text.startswith("\ufeff")] + self.format.drop(text.removeprefix("\ufeff"))
            if self._parsed(rest) != (None, self.format.read(text.removeprefix("\ufeff"))[1]):
                raise LibucksError(f"{self.path} was left alone: it cannot be edited safely; remove libucks by hand")
        if receipt and receipt.created and not rest:
            self.path.unlink()
            for folder in receipt.created[1:]:
                with contextlib.suppress(OSError):
                    os.rmdir(folder)
        else:
            replace_content(self.path, rest.encode())
        if receipt:
            self._keep(receipts)
        return "removed"

    def _read(self) -> tuple[str, Any]:
        try:
            text = self.path.read_bytes().decode() if self.path.exists() else ""
            return text, self.format.read(text.removeprefix("\ufeff"))[0]
        except (OSError, ValueError, RecursionError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise LibucksError(
                f"{self.path} cannot be read ({reason}), so it was left alone; repair it first"
            ) from None

    def _parsed(self, text: str) -> tuple[Any, Any] | None:
        try:
            return self.format.read(text.removeprefix("\ufeff"))
        except ValueError:
            return None

    def _undone(self, text: str, receipt: _Receipt | None) -> str | None:
        """The text without our edit, unless the file has since changed so that this would undo more."""
        if receipt:
            at = receipt.at if text.startswith(receipt.new, receipt.at) else text.find(receipt.new)
            undone = text[:at] + receipt.old + text[at + len(receipt.new) :]
            before, now = self._parsed(undone), self._parsed(text)
            if at >= 0 and before and now and before[1] == now[1] and before[0] != now[0]:
                return undone
        return None

    def _receipts(self) -> dict[str, _Receipt]:
        try:
            return msgspec.convert(json.loads(self.home.receipts.read_bytes()), dict[str, _Receipt])
        except (OSError, ValueError):  # Removal works without them, and only leaves an empty table behind.
            return {}

    def _keep(self, receipts: dict[str, _Receipt]) -> None:
        self.home.create()
        replace_content(self.home.receipts, json.dumps(msgspec.to_builtins(receipts), indent=1).encode(), 0o600)


def _shared_start(one: str, other: str) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, one, other)))


def _merged(present: Any, wanted: Any) -> Any:
    """What the user has added to our entry stays."""
    if isinstance(present, dict) and isinstance(wanted, dict):
        return present | {key: _merged(present.get(key), value) for key, value in wanted.items()}
    return wanted
