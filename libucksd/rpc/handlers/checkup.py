"""What the daemon can tell `libucks doctor` and `libucks config`."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import anyio
import msgspec

from libucks_client import calls
from libucks_client.errors import LibucksError, as_unicode
from libucks_client.protocol import Check, Setting
from libucks_client.report import git_fault, unclaimed_text
from libucksd import config
from libucksd.base.job import Job
from libucksd.config import Config, Settings
from libucksd.notes.keeper import unclaimed_notes
from libucksd.repo.repo import settings_of
from libucksd.repo.shared import Shared
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import handles
from libucksd.thinking.strategies import STRATEGIES

_LOW_DISK = 200 << 20


@handles(calls.GetConfig)
async def get_config(call: calls.GetConfig, daemon: Daemon, job: Job) -> list[Setting]:
    settings = _settings(await daemon.repos.locate_if_any(call.target), daemon.shared)
    sources, found = dict(settings.sources), []
    for table, values in msgspec.to_builtins(settings.config).items():
        for key, value in values.items():
            shown = "[redacted]" if key == "api_key" and value else value
            found.append(Setting(f"{table}.{key}", shown, as_unicode(sources.get(f"{table}.{key}", "default"))))
    return found


@handles(calls.Examine)
async def examine(call: calls.Examine, daemon: Daemon, job: Job) -> list[Check]:
    return await anyio.to_thread.run_sync(_checks, await daemon.repos.locate_if_any(call.target), daemon.shared)


def _checks(root: Path | None, shared: Shared) -> list[Check]:
    try:
        settings = _settings(root, shared)
    except LibucksError as error:
        return [Check("config", "fault", str(error), "correct that file"), *_storage(shared), *_notes(root, shared)]
    remarks = [Check("config", "off", as_unicode(warning)) for warning in settings.warnings]
    return [
        *(remarks or [Check("config", "ok", "valid")]),
        *_files(root, settings.config, shared),
        *_storage(shared),
        *_notes(root, shared),
        *_models(settings.config, root, shared),
    ]


def _settings(root: Path | None, shared: Shared) -> Settings:
    return settings_of(root, shared) if root else config.load(shared.home)


def _storage(shared: Shared) -> Iterator[Check]:
    size, free = shared.store.probe(), shutil.disk_usage(shared.home.folder).free
    if shared.store.unsaved or free < _LOW_DISK:
        problem = shared.store.unsaved or f"only {free >> 20} MB are free"
        yield Check("store", "fault", as_unicode(problem), "free some space, or drop repos with `libucks forget`")
    else:
        yield Check("store", "ok", as_unicode(shared.store.problem) or f"{size / 1e6:.1f} MB")


def _files(root: Path | None, settings: Config, shared: Shared) -> Iterator[Check]:
    if root:
        try:
            shared.pool.scan(root, settings.index)
            yield Check("repo", "ok", as_unicode(root))
        except LibucksError as error:
            yield git_fault("repo", error)


def _notes(root: Path | None, shared: Shared) -> Iterator[Check]:
    count, faults = 0, []
    with contextlib.suppress(LibucksError):  # Reading the notebooks will report it.
        for notes in unclaimed_notes(shared.notebooks, root):
            faults.append(Check("notes", "fault" if notes.may_be_ours else "off", *unclaimed_text(notes)))
    for book in shared.notebooks.books():
        try:
            count += len(book.read().notes)
        except LibucksError as error:
            faults.append(Check("notes", "fault", str(error), "repair it, or move it away and import a copy"))
    yield from faults or [Check("notes", "ok", f"{count:,} readable, for all repos")]


def _models(settings: Config, root: Path | None, shared: Shared) -> Iterator[Check]:
    model, embedder = settings.model, shared.embedder(settings.model)
    if not embedder:
        yield Check("embedding model", "off", "none is configured, so search is by words alone")
    elif (status := embedder.status()).state == "unavailable":
        remedy = "check the network and model.embedding_model, then run `libucks init --wait`"
        yield Check("embedding model", "fault", f"{status.name}: {status.reason}", remedy)
    else:
        yield Check("embedding model", "ok", f"{status.name}: {status.state}")
    for status in shared.models.statuses_of_failures():
        yield Check("language model", "fault", f"{status.name}: {status.reason}", "check [model] in `libucks config`")
    if strategy := STRATEGIES[model.strategy]:
        yield from strategy.checks(settings, shared.home, root)
