"""Lists the manifest's tools and forwards their calls. The handshake never waits for the daemon."""

import contextlib
from importlib.resources import files
from pathlib import Path
from typing import Any

import anyio.from_thread
import anyio.to_thread
import msgspec
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from libucks_client import __version__
from libucks_client.client import Client
from libucks_client.errors import LibucksError, printable
from libucks_client.paths import preset_repo, worktree_around
from mcp_shim.roots import host_roots
from mcp_shim.tools import TOOLS

_DEADLINE_SECONDS = 55  # Hosts commonly give up after a minute.
_ADDED_BY_HOSTS = ("wait_for_previous",)
_MANIFEST = msgspec.json.decode(files("mcp_shim").joinpath("tools_v1.json").read_bytes())
_PARAMETERS = {tool["name"]: tool["inputSchema"]["properties"].keys() for tool in _MANIFEST["tools"]}


class _Output(anyio.AsyncFile[str]):
    """Writes at once. The host is waiting to read, and the SDK would change threads twice for each reply."""

    async def write(self, b: Any) -> int:
        return self.wrapped.write(b)

    async def flush(self) -> None:
        self.wrapped.flush()


async def serve() -> None:
    tools = types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in _MANIFEST["tools"]])

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return tools

    server: Server[Any] = Server(
        "libucks",
        version=__version__,
        instructions=_MANIFEST["instructions"],
        on_list_tools=list_tools,
        on_call_tool=_call_tool,
    )
    server.middleware.clear()  # It only makes telemetry.
    async with stdio_server(stdout=_Output(open(1, "w", encoding="utf-8", closefd=False))) as (
        read_stream,
        write_stream,
    ):
        await server.run(read_stream, write_stream, server.create_initialization_options())


async def _call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult | types.InputRequiredResult:
    # Hosts send null or "" for an argument that is left out.
    arguments = {name: value for name, value in (params.arguments or {}).items() if value not in (None, "", [])}
    roots = [] if "repo" in arguments or _knows_its_repo() else await host_roots(context, params)
    if isinstance(roots, types.InputRequiredResult):
        return roots
    client = Client(
        # When the host cancels, the next sign of life from the daemon raises here and cancels there.
        on_progress=lambda _: anyio.from_thread.check_cancelled(),
        deadline_s=_DEADLINE_SECONDS,
        by_agent=True,
        host_roots=roots,
    )
    try:
        if params.name not in TOOLS:
            raise LibucksError(f"there is no tool {params.name}; use {' or '.join(TOOLS)}")
        known = {name: value for name, value in arguments.items() if name in _PARAMETERS[params.name]}
        text, failed = await anyio.to_thread.run_sync(TOOLS[params.name], client, known), False
        if unknown := sorted(arguments.keys() - {*known, *_ADDED_BY_HOSTS}):
            text = printable(f"Unknown arguments were ignored: {', '.join(unknown)[:200]}") + f"\n{text}"
    except (LibucksError, msgspec.DecodeError) as error:
        text, failed = str(LibucksError(error)), True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


def _knows_its_repo() -> bool:
    with contextlib.suppress(FileNotFoundError):
        return bool(preset_repo() or worktree_around(Path.cwd()))
    return False
