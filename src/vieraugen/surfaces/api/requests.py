"""Reads an endpoint's arguments from the path, and from the query, a JSON body or a form."""

from collections.abc import Iterable
from typing import Any, get_origin

from pydantic_core import from_json
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.types import Message

from vieraugen.services.documents import safe_name
from vieraugen.services.tables import Upload
from vieraugen.surfaces.api.arguments import BadArguments, Fault
from vieraugen.surfaces.api.endpoints import Endpoint, Stream
from vieraugen.surfaces.api.problems import Unacceptable
from vieraugen.texts import say

LARGEST_JSON_MB = 4
LARGEST_UPLOAD_MB = 50


async def values_of(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    if endpoint.method == "GET":
        values = _gathered(endpoint, request.query_params.multi_items())
    elif request.query_params:
        raise BadArguments([Fault.at([name], say("api.in_body")) for name in request.query_params])
    elif endpoint.takes_file:
        values = await _form(_limited(request, LARGEST_UPLOAD_MB), endpoint)
    else:
        values = await _json(_limited(request, LARGEST_JSON_MB))
    if endpoint.result is Stream and "last-event-id" in request.headers:
        values["after"] = request.headers["last-event-id"]
    if twice := values.keys() & request.path_params.keys():
        raise BadArguments([Fault(name, say("api.given_twice")) for name in twice])
    return values | request.path_params


def _gathered(endpoint: Endpoint, pairs: Iterable[tuple[str, object]]) -> dict[str, Any]:
    """A field that holds several values is given once for each."""
    values: dict[str, Any] = {}
    for name, value in pairs:
        field = endpoint.arguments.model_fields.get(name)
        if field and get_origin(field.annotation) is tuple:
            values.setdefault(name, []).append(value)
        elif name in values:
            raise BadArguments([Fault.at([name], say("api.given_twice"))])
        else:
            values[name] = value
    return values


async def _json(request: Request) -> dict[str, Any]:
    """The Content-Type is not looked at: without cookies, no other site can forge a request."""
    try:
        values = from_json(await request.body() or b"{}", allow_inf_nan=False)
    except ValueError as error:
        raise Unacceptable(400, say("api.bad_json", cause=error)) from None
    if not isinstance(values, dict):
        raise Unacceptable(400, say("api.no_object"))
    return values


async def _form(request: Request, endpoint: Endpoint) -> dict[str, Any]:
    async with request.form(max_files=1, max_fields=100) as form:
        pairs = [
            (name, await _upload(value) if isinstance(value, UploadFile) else value)
            for name, value in form.multi_items()
        ]
    values = _gathered(endpoint, pairs)
    if not isinstance(values.get("file"), Upload):
        raise BadArguments([Fault("file", say("api.no_file"))])
    return values


async def _upload(file: UploadFile) -> Upload:
    return Upload(safe_name(file.filename or ""), await file.read())


def _limited(request: Request, megabytes: int) -> Request:
    """Refuses a body that says it is too large at once, and any other when it turns out to be."""
    refusal = Unacceptable(413, say("api.too_large", limit=megabytes))
    room = megabytes * 2**20
    if int(request.headers.get("content-length", 0)) > room:
        raise refusal

    async def receive() -> Message:
        nonlocal room
        message = await request.receive()
        room -= len(message.get("body", b""))
        if room < 0:
            raise refusal
        return message

    return Request(request.scope, receive)
