"""Offers the endpoints that are meant for models as MCP tools."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError
from pydantic_core import from_json, to_json
from starlette.concurrency import run_in_threadpool

from vieraugen.core.context import Context
from vieraugen.core.desk import Registry
from vieraugen.core.prompts import prompts_beside
from vieraugen.errors import VieraugenError
from vieraugen.surfaces.api import catalog
from vieraugen.surfaces.api.endpoints import Endpoint
from vieraugen.surfaces.api.openapi import Described
from vieraugen.surfaces.api.problems import problem_of

Call = ServerRequestContext[Any, Any]


def create_server(registry: Registry, person: Callable[[Call], Context]) -> Server[Any]:
    """`person` gives the context of the one for whom the client works."""
    endpoints = {e.name: e for e in catalog.of(registry) if e.for_models}

    def acting(call: Call) -> Context:
        # With a model in the actor, the core refuses every decision and import on its own.
        ctx = person(call)
        with ctx.store.read() as db:
            ctx = ctx.confirmed(db)
        return ctx.acting(replace(ctx.actor, model=_client_name(call)))

    def offered(call: Call) -> list[types.Tool]:
        ctx = acting(call)
        has_model = ctx.models.for_agent().readiness().state != "off"
        usable = (e for e in endpoints.values() if has_model or not e.needs_model)
        return [_tool(endpoint) for endpoint in usable if endpoint.open_to(ctx)]

    async def list_tools(call: Call, _: object) -> types.ListToolsResult:
        try:
            return types.ListToolsResult(tools=await run_in_threadpool(offered, call))
        except VieraugenError as error:
            raise MCPError(types.INVALID_REQUEST, error.text(person(call).language)) from None

    async def call_tool(call: Call, asked: types.CallToolRequestParams) -> types.CallToolResult:
        if asked.name not in endpoints:
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {asked.name[:100]!a}")
        try:
            ctx = await run_in_threadpool(acting, call)
            return _result(await endpoints[asked.name].call(ctx, asked.arguments or {}))
        except VieraugenError as error:
            return _result(problem_of(error, person(call).language)[1], failed=True)

    server = Server(
        "vieraugen",
        version=version("vieraugen"),
        instructions=prompts_beside(__file__)["instructions"].strip(),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
    server.middleware.clear()  # the SDK's own is OpenTelemetry tracing
    return server


def _client_name(call: Call) -> str:
    """What cards and the audit log name as the model. The part after the colon is its own word."""
    client = call.session.client_params
    name = re.sub(r"[^\w .-]", "", client.client_info.name)[:60].strip() if client else ""
    return f"mcp:{name or 'client'}"


def _tool(endpoint: Endpoint) -> types.Tool:
    return types.Tool(
        name=endpoint.name,
        description=endpoint.description,
        input_schema=endpoint.arguments.model_json_schema(schema_generator=Described),
        annotations=types.ToolAnnotations(
            read_only_hint=not endpoint.writes, destructive_hint=False, open_world_hint=False
        ),
    )


def _result(answer: object, failed: bool = False) -> types.CallToolResult:
    text = to_json(answer, inf_nan_mode="null").decode()
    return types.CallToolResult(
        content=[types.TextContent(text=text)], structured_content=from_json(text), is_error=failed
    )
