"""The table from a call's type to its handler."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from libucks_client.calls import Call
from libucksd.base.job import Job
from libucksd.rpc.daemon import Daemon

Result = TypeVar("Result")
Handler = Callable[[Any, Daemon, Job], Awaitable[Result]]

HANDLERS: dict[type[Call[Any]], Handler[Any]] = {}


def handles(call: type[Call[Result]]) -> Callable[[Handler[Result]], Handler[Result]]:
    """Add a row. The type checker holds the handler to the result that the call declares."""

    def add(handler: Handler[Result]) -> Handler[Result]:
        HANDLERS[call] = handler
        return handler

    return add
