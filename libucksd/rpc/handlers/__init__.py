"""What each call does, one module a subject."""

from typing import Any

from libucks_client.calls import Call
from libucksd.base.job import Job
from libucksd.rpc.daemon import Daemon
from libucksd.rpc.handlers import buckets, checkup, models, notes, query, repos, status  # noqa: F401 (They add rows.)
from libucksd.rpc.handlers.table import HANDLERS


async def handle(daemon: Daemon, call: Call[Any], job: Job) -> object:
    if not daemon.upgraded.is_set():
        await daemon.upgraded.wait()
    return await HANDLERS[type(call)](call, daemon, job)
