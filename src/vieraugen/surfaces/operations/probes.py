"""What monitoring asks. No person is logged in, so nothing here tells of any record."""

import hmac

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse

from vieraugen.store.backup.schema import current
from vieraugen.store.database import StoreError
from vieraugen.store.migrate import applied
from vieraugen.surfaces.web.shell import site_of

public = APIRouter()


@public.get("/health/live")
async def live() -> Response:
    """Needs no thread and no database, so it says only that the process answers."""
    return JSONResponse({"status": "ok"})


@public.get("/health/ready")
def ready(request: Request) -> Response:
    """The database answers, and no newer version has migrated it. Forms work without a model."""
    try:
        usable = applied(site_of(request).ctx.store) == set(current())
    except StoreError:
        usable = False
    return JSONResponse({"status": "ok" if usable else "unavailable"}, 200 if usable else 503)


@public.get("/metrics")
def metrics(request: Request) -> Response:
    """It has a token of its own, which opens nothing else."""
    ctx = site_of(request).ctx
    token, sent = ctx.settings.metrics_token, request.headers.get("authorization", "").encode()
    if not token or not hmac.compare_digest(sent, f"Bearer {token.get_secret_value()}".encode()):
        message = "Send the value of VIERAUGEN_METRICS_TOKEN as a bearer token."
        return PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})

    from vieraugen.surfaces.operations.metrics import MEDIA_TYPE, exposition

    try:
        return Response(exposition(ctx), media_type=MEDIA_TYPE)
    except StoreError:
        return PlainTextResponse("The database does not answer.", 503)
