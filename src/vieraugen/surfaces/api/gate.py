"""The bearer token check in front of everything that programs call."""

import re
import threading
from collections.abc import Callable
from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from vieraugen.core import actors
from vieraugen.core.context import Context
from vieraugen.errors import VieraugenError
from vieraugen.surfaces.api.problems import Unacceptable, error_response
from vieraugen.texts import LANGUAGES, say


class Gate:
    """Hands on the holder's context as `request.state.ctx`. A session cookie counts for nothing.

    The app behind it is built for the first caller with a valid token, so that an office which
    never uses it spends no memory on it.
    """

    def __init__(self, ctx: Context, build: Callable[[Context], ASGIApp]) -> None:
        self._ctx, self._build = ctx, cache(lambda: build(ctx))
        self._building = threading.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})
        app = await run_in_threadpool(self._admit, scope)
        return await app(scope, receive, send)

    def _admit(self, scope: Scope) -> ASGIApp:
        headers = Headers(scope=scope)
        wishes = re.findall(r"(?:^|,)\s*([a-z]{2})", headers.get("accept-language", ""))
        known = (language for wish in wishes for language in LANGUAGES if language == wish)
        ctx = self._ctx.speaking(next(known, self._ctx.language))
        scheme, _, token = headers.get("authorization", "").partition(" ")
        try:
            with ctx.store.read() as db:
                actor = actors.token_holder(db, token.strip(), "api", ctx.now())
        except VieraugenError as error:
            return error_response(error, ctx.language)
        if actor is None or scheme.lower() != "bearer":
            refusal = Unacceptable(401, say("api.no_token"))
            return error_response(refusal, ctx.language, {"WWW-Authenticate": "Bearer"})
        scope["state"] = {**scope.get("state", {}), "ctx": ctx.acting(actor)}
        with self._building:
            return self._build()
