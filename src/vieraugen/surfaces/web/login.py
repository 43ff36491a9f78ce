"""Logging in by link, the session cookie, and the token that ties forms to it."""

import hashlib
import hmac
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from vieraugen.core import actors, audit
from vieraugen.surfaces.web.shell import Ctx, form_of, language_for, redirect, site_of
from vieraugen.texts import Language

public = APIRouter()
router = APIRouter()


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, so a demo and a real home on one machine need different names."""
    database = str(site_of(request).ctx.store.url)
    return f"vieraugen_{hashlib.sha256(database.encode()).hexdigest()[:8]}"


async def logged_in(request: Request) -> None:
    ctx, session = site_of(request).ctx, request.cookies.get(_cookie_name(request), "")

    def holder() -> actors.Actor | None:
        with ctx.store.read() as db:
            return actors.token_holder(db, session, "session", ctx.now())

    actor = await run_in_threadpool(holder)
    if actor is None:
        raise HTTPException(401)
    request.state.ctx = ctx.acting(actor).speaking(language_for(request))
    request.state.csrf = hmac.new(session.encode(), b"csrf", "sha256").hexdigest()
    if request.method not in ("GET", "HEAD"):
        sent = request.headers.get("x-csrf-token") or (await form_of(request)).get("csrf", "")
        if not hmac.compare_digest(str(sent).encode(), request.state.csrf.encode()):
            raise HTTPException(403)


@public.get("/login")
def log_in(request: Request, token: str = "") -> Response:
    ctx = site_of(request).ctx
    with ctx.store.read() as db:
        actor = actors.token_holder(db, token, "link", ctx.now())
    if actor is None:
        raise HTTPException(401)
    with ctx.store.write() as db:
        session = actors.issue_token(db, actor, "session", ctx.now())
        audit.record(ctx.acting(actor), db, "user.logged_in", f"user {actor.id}")
    response = redirect("/")
    response.set_cookie(
        _cookie_name(request),
        session,
        max_age=int(actors.LIFETIME["session"].total_seconds()),
        httponly=True,
        samesite="lax",
        secure=(ctx.settings.public_url or "").startswith("https:"),
    )
    return response


@router.post("/logout")
def log_out(request: Request, ctx: Ctx) -> Response:
    with ctx.store.write() as db:
        actors.revoke_token(db, request.cookies[_cookie_name(request)])
    response = redirect("/")
    response.delete_cookie(_cookie_name(request))
    return response


@router.post("/language")
def choose_language(
    language: Annotated[Language, Form()], back: Annotated[str, Form()]
) -> Response:
    response = redirect(back)
    response.set_cookie("language", language, max_age=400 * 86400, httponly=True, samesite="lax")
    return response
