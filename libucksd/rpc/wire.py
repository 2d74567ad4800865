"""Decodes what arrives on the socket, which may be anything."""

import operator
import re
from functools import reduce
from typing import Any, NamedTuple

import msgspec

from libucks_client import __version__
from libucks_client.calls import Call
from libucks_client.protocol import PROTOCOL_VERSION, Reply, Request

_request = msgspec.msgpack.Decoder(Request).decode
_call = msgspec.msgpack.Decoder(reduce(operator.or_, Call.__subclasses__())).decode


class Accepted(NamedTuple):
    id: int
    call: Call[Any]
    deadline_s: float | None


def decode(frame: bytes) -> Accepted | Reply:
    """A request to serve, or the reply that refuses it."""
    request_id = 0
    try:
        request = _request(frame)
        request_id = request.id
        if (request.protocol, _release(request.version)) > (PROTOCOL_VERSION, _release(__version__)):
            return Reply(request_id, final=True, error="the daemon is older than this client", outdated=True)
        if request.protocol != PROTOCOL_VERSION:
            return Reply(request_id, final=True, error="libucks has been upgraded; restart this client or its agent")
        return Accepted(request_id, _call(request.call), request.deadline_s)
    except (ValueError, RecursionError) as error:
        return Reply(request_id, final=True, error=f"malformed request: {str(error)[:200]!a}")


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,9}", version)[:3]]
