"""Asks the host which folders it has open. Some start their servers in the home folder, and say only this way."""

import contextlib
import os
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

_KEY = "roots"
_PATIENCE_SECONDS = 3


async def host_roots(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> list[str] | types.InputRequiredResult:
    """They are asked for at each call, since they may change. Newer hosts are asked by a reply, and call again."""
    capabilities = context.session.client_capabilities
    if not capabilities or capabilities.roots is None:
        return []
    answer: object = None
    if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
        with anyio.move_on_after(_PATIENCE_SECONDS), contextlib.suppress(MCPError, ValueError):
            answer = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    elif params.input_responses is None:
        return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()})
    else:
        answer = params.input_responses.get(_KEY)
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    return [os.fsdecode(unquote_to_bytes(urlsplit(str(root.uri)).path)) for root in roots]
