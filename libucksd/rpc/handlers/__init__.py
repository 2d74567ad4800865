"""What each call does, one module a subject."""

import importlib
from typing import Any

from libucks_client.calls import Call
from libucksd.base.job import Job
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers.table import HANDLERS

# Each adds its rows when it is imported. They are tried in this order, so that a query waits for no other's imports.
MODULES = ("query", "repos", "status", "notes", "buckets", "checkup", "models")


async def handle(daemon: Daemon, call: Call[Any], job: Job) -> object:
    if not daemon.upgraded.is_set():
        await daemon.upgraded.wait()
    for module in MODULES:
        if type(call) not in HANDLERS:
            importlib.import_module(f"{__name__}.{module}")
    return await HANDLERS[type(call)](call, daemon, job)
