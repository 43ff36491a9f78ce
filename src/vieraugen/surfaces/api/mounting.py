"""Puts the HTTP API and the MCP server into `serve`. Each is loaded when it is first called."""

import re
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

from vieraugen.core.context import Context
from vieraugen.surfaces.api import reference
from vieraugen.surfaces.api.gate import Gate
from vieraugen.surfaces.web.login import logged_in


def mount(app: FastAPI, ctx: Context) -> None:
    api = Mount("/api/v1", Gate(ctx, _api))
    # Otherwise a path with an encoded line break would get the pages' error, as HTML.
    api.path_regex = re.compile(api.path_regex.pattern, re.DOTALL)
    app.routes.extend([api, Route("/mcp", Gate(ctx, _mcp))])
    app.mount("/static/api", StaticFiles(directory=Path(__file__).with_name("static")))
    app.include_router(reference.router, dependencies=[Depends(logged_in)])


def _api(ctx: Context) -> ASGIApp:
    from vieraugen.surfaces.api.app import create_api

    return create_api(ctx.registry)


def _mcp(ctx: Context) -> ASGIApp:
    from vieraugen.surfaces.mcp.transports import over_http

    return over_http(ctx.registry)
