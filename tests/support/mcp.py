"""The official MCP client, with blocking calls."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, types

from vieraugen.surfaces.mcp.server import create_server


class Connection:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        listed = self._portal.call(self._client.list_tools)
        return {tool.name: tool for tool in listed.tools}

    def call(self, tool, /, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error == ("error" in result.structured_content)
        return result.structured_content


@contextmanager
def connected_to(server, **options):
    who = types.Implementation(name="test-client", version="1")
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, client_info=who, **options)) as client,
    ):
        yield Connection(portal, client)


def connected(ctx):
    """To a server in this process, working for the context's actor."""
    return connected_to(create_server(ctx.registry, lambda _: ctx))
