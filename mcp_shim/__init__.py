"""The MCP server: it forwards the tools of tools_v1.json to the daemon."""
