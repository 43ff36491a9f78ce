"""A route for each endpoint. `gate.py` has let the caller in."""

from collections import defaultdict
from collections.abc import Mapping
from http import HTTPMethod
from typing import Any

from sse_starlette import EventSourceResponse
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from vieraugen.core.context import Context
from vieraugen.core.desk import Registry
from vieraugen.errors import VieraugenError
from vieraugen.surfaces.api import catalog, openapi
from vieraugen.surfaces.api.arguments import require_storable
from vieraugen.surfaces.api.endpoints import Download, Endpoint, Stream
from vieraugen.surfaces.api.idempotency import Claim
from vieraugen.surfaces.api.problems import CODES, Unacceptable, error_response, json_response
from vieraugen.surfaces.api.requests import values_of
from vieraugen.surfaces.web.files import file_response
from vieraugen.texts import say


def create_api(registry: Registry) -> Starlette:
    by_path: dict[str, dict[str, Endpoint]] = defaultdict(dict)
    for endpoint in catalog.of(registry):
        by_path[endpoint.path][endpoint.method] = endpoint
    # `/contacts/import` goes before `/contacts/{id}`.
    paths = sorted(by_path, key=lambda path: path.count("{"))

    def description(request: Request) -> Response:
        return json_response(openapi.document(registry))

    routes = [Route("/openapi.json", description), *(_route(p, by_path[p]) for p in paths)]
    handled = (VieraugenError, HTTPException, ClientDisconnect, Exception)
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys(handled, _explain))
    app.router.redirect_slashes = False
    return app


def _route(path: str, endpoints: Mapping[str, Endpoint]) -> Route:
    async def respond(request: Request) -> Response:
        if request.method not in endpoints:
            raise HTTPException(405, headers={"Allow": ", ".join(endpoints)})
        return await _serve(request, endpoints[request.method])

    # Every method, so that a path's own route refuses one, and none falls through to another.
    return Route(path, respond, methods=[*HTTPMethod, "QUERY"])


async def _serve(request: Request, endpoint: Endpoint) -> Response:
    ctx: Context = request.state.ctx
    endpoint.admit(ctx)  # before a large body is read
    values = await values_of(request, endpoint)

    async def respond() -> Response:
        return await run_in_threadpool(_response, endpoint, await endpoint.call(ctx, values))

    key = request.headers.get("idempotency-key")
    if key is None or not endpoint.writes:
        return await respond()
    await run_in_threadpool(require_storable, values)
    claim = await run_in_threadpool(Claim, ctx, key, endpoint.name, values)
    return await claim.answer(respond)


def _response(endpoint: Endpoint, result: Any) -> Response:
    match result:
        case Download():
            return file_response(result.name, result.media_type, result.content)
        case Stream():
            return EventSourceResponse(result.events, sep="\n")
        case _:
            return json_response(result, endpoint.status)


def _explain(request: Request, error: Exception) -> Response:
    language = request.state.ctx.language
    match error:
        case VieraugenError():
            return error_response(error, language)
        case HTTPException(status_code=status):
            refusal = Unacceptable(status, say(f"api.http.{CODES[status]}", cause=error.detail))
            return error_response(refusal, language, error.headers)
        case ClientDisconnect():
            return Response(status_code=400)
        case _:
            text = say("api.crashed", cause=type(error).__name__)
            return error_response(Unacceptable(500, text), language)
