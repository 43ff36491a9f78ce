"""The HTTP API. Its endpoints are also the MCP server's tools."""
