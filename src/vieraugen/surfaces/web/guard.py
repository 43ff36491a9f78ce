"""What every request passes first: Host and Origin checks, a size limit, and strict headers."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_UPLOAD = 500 * 2**20
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """A page may set a stricter or different policy of its own; these headers fill the gaps."""

    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self._app = app
        self._hosts = {"127.0.0.1", "localhost", "::1"}
        if public_url:
            self._hosts.add(urlsplit(public_url).hostname or "")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > LARGEST_UPLOAD:
                raise HTTPException(413)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if scope["path"].startswith("/static/"):
                    headers["Cache-Control"] = "no-cache"
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        respond = self._refusal(scope["method"], Headers(scope=scope)) or self._app
        return await respond(scope, limited, with_headers)

    def _refusal(self, method: str, headers: Headers) -> PlainTextResponse | None:
        host = headers.get("host", "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name.lower() not in self._hosts:
            return PlainTextResponse("Unknown host. Set VIERAUGEN_PUBLIC_URL to allow it.", 400)
        origin = headers.get("origin")
        if method not in ("GET", "HEAD") and origin and origin.partition("://")[2] != host:
            return PlainTextResponse("This request comes from another site.", 403)
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > LARGEST_UPLOAD:
            return PlainTextResponse("An upload may have at most 500 MB.", 413)
        if length not in ("", "0") and not {"cookie", "authorization"} & {*headers}:
            return PlainTextResponse("Log in first.", 401)
        return None
