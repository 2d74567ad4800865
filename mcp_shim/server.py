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
from libucks_client.protocol import DEFAULT_TOKENS
from libucks_client.report import note_place, status_text
from mcp_shim.roots import host_roots

# Publishing what is indexed so far takes a moment more, and an agent should wait about 10 s.
_PATIENCE_SECONDS = 8
_PROSE_SECONDS = 40
_DEADLINE_SECONDS = 55  # Hosts commonly give up after a minute.
_ADDED_BY_HOSTS = ("wait_for_previous",)


class QueryTool(msgspec.Struct):
    query: str
    top_k: int | None = None
    max_tokens: int = DEFAULT_TOKENS
    repo: str | list[str] | None = None
    path: str | None = None

    def run(self, client: Client) -> str:
        as_text = isinstance(self.repo, str) and self.repo.startswith("[")  # The schema has no lists.
        return client.query(
            self.query,
            msgspec.json.decode(str(self.repo), type=list[str]) if as_text else self.repo,
            max_tokens=self.max_tokens,
            top_k=self.top_k,
            path=self.path,
            patience_s=_PATIENCE_SECONDS,
            prose_patience_s=_PROSE_SECONDS,
        ).text


class StatusTool(msgspec.Struct):
    repo: str | None = None

    def run(self, client: Client) -> str:
        return status_text(client.status(self.repo))


class RememberTool(msgspec.Struct):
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
        tool = msgspec.convert(arguments, TOOLS[params.name], strict=False)
        text, failed = await anyio.to_thread.run_sync(tool.run, client), False
        if unknown := sorted(arguments.keys() - {*tool.__struct_fields__, *_ADDED_BY_HOSTS}):
            text = printable(f"Unknown arguments were ignored: {', '.join(unknown)[:200]}") + f"\n{text}"
    except (LibucksError, msgspec.DecodeError) as error:
        text, failed = str(LibucksError(error)), True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)


def _knows_its_repo() -> bool:
    with contextlib.suppress(FileNotFoundError):
        return bool(preset_repo() or worktree_around(Path.cwd()))
    return False
