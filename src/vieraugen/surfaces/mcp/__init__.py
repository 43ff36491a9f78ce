"""The MCP server. Its client is a model: it reads and proposes, and never decides."""
