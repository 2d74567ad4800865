import anyio

from mcp_shim.server import serve

anyio.run(serve, backend_options={"use_uvloop": True})
