"""Puts the HTTP API and the MCP server into `serve`. Each is loaded when it is first called."""

from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.routing import Route
from starlette.types import ASGIApp

from vieraugen.core.context import Context
from vieraugen.surfaces.api import reference
from vieraugen.surfaces.api.gate import Gate
from vieraugen.surfaces.web.login import logged_in


def mount(app: FastAPI, ctx: Context) -> None:
    app.mount("/api/v1", Gate(ctx, _api))
    app.routes.append(Route("/mcp", Gate(ctx, _mcp)))
    app.mount("/static/api", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(reference.router, dependencies=[Depends(logged_in)])


def _api(ctx: Context) -> ASGIApp:
    from vieraugen.surfaces.api.app import create_api

    return create_api(ctx.registry)


def _mcp(ctx: Context) -> ASGIApp:
    from vieraugen.surfaces.mcp.transports import over_http

    return over_http(ctx.registry)
