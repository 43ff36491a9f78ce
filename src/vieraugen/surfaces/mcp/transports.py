"""MCP over standard input and output, and over streamable HTTP."""

from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from vieraugen.core.context import Context
from vieraugen.core.desk import Registry
from vieraugen.surfaces.mcp.server import Call, create_server


async def over_stdio(ctx: Context) -> None:
    server = create_server(ctx.registry, lambda _: ctx)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def over_http(registry: Registry) -> ASGIApp:
    """Without sessions, so any process can take any request. `Gate` has checked the token."""
    server = create_server(registry, _token_holder)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return app


def _token_holder(call: Call) -> Context:
    assert call.request
    ctx: Context = call.request.state.ctx
    return ctx
