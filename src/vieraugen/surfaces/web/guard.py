"""What every request passes first: Host and Origin checks, size and rate limits, strict headers."""

from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from vieraugen.settings import Settings
from vieraugen.surfaces.api.problems import Unacceptable, error_response
from vieraugen.surfaces.web.rate import Allowance
from vieraugen.texts import verbatim

LARGEST_UPLOAD = 500 * 2**20
# Enough for a login form.
_LARGEST_FROM_A_STRANGER = 16 * 2**10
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

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._allowance = Allowance(settings.requests_per_minute)
        public = urlsplit((settings.public_url or "").lower())
        self._hosts = {"127.0.0.1", "localhost", "::1", public.hostname}
        self._public_origin = f"{public.scheme}://{public.netloc}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received = HTTPConnection(scope), 0
        largest = LARGEST_UPLOAD if _is_known(request) else _LARGEST_FROM_A_STRANGER

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > largest:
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

        # Probes come by IP address, must not be throttled, and learn nothing.
        is_probe = scope["path"] in ("/health/live", "/health/ready")
        refusal = None if is_probe else self._foreign(request) or self._too_much(request, largest)
        return await (refusal or self._app)(scope, limited, with_headers)

    def _foreign(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if name.lower() not in self._hosts:
            return _refusal(request, 400, "Unknown host. Set VIERAUGEN_PUBLIC_URL to allow it.")
        # A proxy may leave the port out of Host.
        is_ours = not origin or origin == self._public_origin or origin.partition("://")[2] == host
        if request.scope["method"] not in ("GET", "HEAD") and not is_ours:
            return _refusal(request, 403, "This request comes from another site.")
        return None

    def _too_much(self, request: HTTPConnection, largest: int) -> Response | None:
        if seconds := self._allowance.wait_for(request.client.host if request.client else ""):
            message = f"Too many requests. Try again in {seconds} seconds."
            return _refusal(request, 429, message, {"Retry-After": str(seconds)})
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or int(length) <= largest:
            return None
        if int(length) > LARGEST_UPLOAD:
            return _refusal(request, 413, "An upload may have at most 500 MB.")
        return _refusal(request, 401, "Log in first.")


def _refusal(
    request: HTTPConnection, status: int, message: str, headers: dict[str, str] | None = None
) -> Response:
    if request.scope["path"].startswith(("/api/v1/", "/mcp")):
        return error_response(Unacceptable(status, verbatim(message)), "en", headers)
    return PlainTextResponse(message, status, headers)


def _is_known(request: HTTPConnection) -> bool:
    """Claims to be; the route finds out whether it is true."""
    return "cookie" in request.headers or "authorization" in request.headers
