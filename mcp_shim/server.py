"""Lists the manifest's tools and forwards their calls. The handshake never waits for the daemon."""

from importlib.resources import files
from typing import Any

import anyio.from_thread
import anyio.to_thread
import msgspec
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from libucks_client import __version__
from libucks_client.client import Client
from libucks_client.errors import LibucksError, printable
from libucks_client.protocol import DEFAULT_TOKENS
from libucks_client.report import note_place, status_text

# Publishing what is indexed so far takes a moment more, and an agent should wait about 10 s.
_PATIENCE_SECONDS = 8
_PROSE_SECONDS = 40
_DEADLINE_SECONDS = 55  # Hosts commonly give up after a minute.


class QueryTool(msgspec.Struct, forbid_unknown_fields=True):
    query: str
    top_k: int | None = None
    max_tokens: int = DEFAULT_TOKENS
    repo: str | list[str] | None = None
    path: str | None = None

    def run(self, client: Client) -> str:
        as_text = isinstance(self.repo, str) and self.repo.startswith('["')  # Some hosts send a list so.
        return client.query(
            self.query,
            msgspec.json.decode(str(self.repo), type=list[str]) if as_text else self.repo,
            max_tokens=self.max_tokens,
            top_k=self.top_k,
            path=self.path,
            patience_s=_PATIENCE_SECONDS,
            prose_patience_s=_PROSE_SECONDS,
        ).text


class StatusTool(msgspec.Struct, forbid_unknown_fields=True):
    repo: str | None = None

    def run(self, client: Client) -> str:
        return status_text(client.status(self.repo))


class RememberTool(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    on: str
    repo: str | None = None

    def run(self, client: Client) -> str:
        note = client.remember(self.text, self.on, self.repo)
        return printable(f"Added note {note.id} on {note_place(note)}")


TOOLS: dict[str, type[QueryTool | StatusTool | RememberTool]] = {
    "libucks_query": QueryTool,
    "libucks_status": StatusTool,
    "libucks_remember": RememberTool,
}


async def serve() -> None:
    manifest = msgspec.json.decode(files("mcp_shim").joinpath("tools_v1.json").read_bytes())
    tools = types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in manifest["tools"]])

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return tools

    server: Server[Any] = Server(
        "libucks",
        version=__version__,
        instructions=manifest["instructions"],
        on_list_tools=list_tools,
        on_call_tool=_call_tool,
    )
    async with stdio_server() as (read_stream, write_stream):
        await server.run(read_stream, write_stream, server.create_initialization_options())


async def _call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
    # When the host cancels, the next sign of life from the daemon raises here and cancels there.
    client = Client(
        on_progress=lambda _: anyio.from_thread.check_cancelled(), deadline_s=_DEADLINE_SECONDS, by_agent=True
    )
    try:
        if params.name not in TOOLS:
            raise LibucksError(f"there is no tool {params.name}; use {' or '.join(TOOLS)}")
        tool = msgspec.convert(params.arguments or {}, TOOLS[params.name], strict=False)
        text, failed = await anyio.to_thread.run_sync(tool.run, client), False
    except (LibucksError, msgspec.DecodeError) as error:
        text, failed = str(LibucksError(error)), True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)
