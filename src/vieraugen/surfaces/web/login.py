"""Logging in, the session cookie, and the token that ties forms to it."""

import hashlib
import hmac
import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from vieraugen.core import actors, audit, steps
from vieraugen.core.actors import Actor
from vieraugen.core.context import Context
from vieraugen.core.team import passwords, people
from vieraugen.errors import BadInput
from vieraugen.surfaces.web.shell import Ctx, form_of, language_for, redirect, render, site_of
from vieraugen.texts import Language, Text, say

public = APIRouter()
router = APIRouter()
# Ties the forms that come before a login to the browser that was shown them.
_FORM_COOKIE = "vieraugen_form"


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, so a demo and a real home on one machine need different names."""
    database = str(site_of(request).ctx.store.url)
    return f"vieraugen_{hashlib.sha256(database.encode()).hexdigest()[:8]}"


def _csrf_token(cookie: str) -> str:
    return hmac.new(cookie.encode(), b"csrf", "sha256").hexdigest()


def _require_csrf(sent: object, cookie: str) -> None:
    if not (cookie and hmac.compare_digest(str(sent).encode(), _csrf_token(cookie).encode())):
        raise HTTPException(403)


async def logged_in(request: Request) -> None:
    ctx, session = site_of(request).ctx, request.cookies.get(_cookie_name(request), "")

    def holder() -> Actor | None:
        with ctx.store.read() as db:
            return actors.token_holder(db, session, "session", ctx.now())

    actor = await run_in_threadpool(holder)
    if actor is None:
        raise HTTPException(401)
    request.state.ctx = ctx.acting(actor).speaking(language_for(request))
    request.state.csrf = _csrf_token(session)
    if request.method not in ("GET", "HEAD"):
        sent = request.headers.get("x-csrf-token") or (await form_of(request)).get("csrf", "")
        _require_csrf(sent, session)


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    secure = (site_of(request).ctx.settings.public_url or "").startswith("https:")
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=secure)


def start_session(request: Request, actor: Actor, how: str, back: str = "/") -> Response:
    ctx = site_of(request).ctx
    with ctx.store.write() as db:
        session = actors.issue_token(db, actor, "session", ctx.now())
        audit.record(ctx.acting(actor), db, "user.logged_in", f"user {actor.id}", how=how)
    response, seconds = redirect(back), int(actors.LIFETIME["session"].total_seconds())
    set_cookie(request, response, _cookie_name(request), session, seconds)
    return response


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def typed_twice(password: object, again: object) -> str:
    if password != again:
        raise BadInput("login.passwords_differ")
    return str(password)


def login_page(
    request: Request, status: int, problem: Text | None = None, back: str = "/", email: str = ""
) -> Response:
    return _before_login(request, "login.html", status, problem=problem, back=back, email=email)


def _before_login(request: Request, template: str, status: int, **values: object) -> Response:
    cookie = request.cookies.get(_FORM_COOKIE, "")
    if not (cookie.isascii() and cookie.isalnum()):
        cookie = secrets.token_hex(16)
    request.state.csrf = _csrf_token(cookie)
    response = render(request, template, status, shortest=passwords.SHORTEST, **values)
    set_cookie(request, response, _FORM_COOKIE, cookie, 86400)
    return response


async def _typed(request: Request) -> dict[str, str]:
    form = await request.form(max_files=0, max_fields=5)
    _require_csrf(form.get("csrf", ""), request.cookies.get(_FORM_COOKIE, ""))
    return {name: str(value) for name, value in form.items()}


Typed = Annotated[dict[str, str], Depends(_typed)]


@public.get("/login")
def log_in_by_link(request: Request, token: str = "") -> Response:
    if not token:
        return login_page(request, 200)
    ctx = site_of(request).ctx
    with ctx.store.read() as db:
        actor = actors.token_holder(db, token, "link", ctx.now())
    if actor is None:
        return login_page(request, 401, say("login.link_ended"))
    return start_session(request, actor, "link", _first_page(ctx.acting(actor)))


def _first_page(ctx: Context) -> str:
    """A firm that has not taken its first step begins with the list of them."""
    with ctx.store.read() as db:
        step = steps.reminder(ctx, db, "/")
    return "/start" if step and step is steps.of(ctx)[0] else "/"


@public.post("/login")
def log_in_by_password(request: Request, typed: Typed) -> Response:
    email, password, back = (typed.get(name, "") for name in ("email", "password", "back"))
    try:
        actor = passwords.holder(site_of(request).ctx, email, password, address_of(request))
    except passwords.Throttled as error:
        return login_page(request, 429, error.text, back, email)
    if actor is None:
        return login_page(request, 401, say("login.wrong"), back, email)
    return start_session(request, actor, "password", back)


@public.get("/invitation")
def invitation(request: Request, token: str = "") -> Response:
    """Looking does not use the link up: mail scanners open every link."""
    return _invitation_page(request, token)


@public.post("/invitation")
def accept(request: Request, typed: Typed) -> Response:
    token = typed.get("token", "")
    try:
        password = typed_twice(typed.get("password", ""), typed.get("again", ""))
        actor = passwords.accept(site_of(request).ctx, token, password)
    except BadInput as error:
        return _invitation_page(request, token, error.text)
    return start_session(request, actor, "invitation")


def _invitation_page(request: Request, token: str, problem: Text | None = None) -> Response:
    ctx = site_of(request).ctx
    with ctx.store.read() as db:
        actor = passwords.invited(ctx, db, token)
        person = people.find(ctx.acting(actor), db, actor.id)
    shown = {"person": person, "token": token, "problem": problem}
    return _before_login(request, "invitation.html", 422 if problem else 200, **shown)


@router.post("/logout")
def log_out(request: Request, ctx: Ctx) -> Response:
    with ctx.store.write() as db:
        actors.revoke_token(db, request.cookies[_cookie_name(request)])
    response = redirect("/login")
    response.delete_cookie(_cookie_name(request))
    return response


@router.post("/language")
def choose_language(
    language: Annotated[Language, Form()], back: Annotated[str, Form()]
) -> Response:
    response = redirect(back)
    response.set_cookie("language", language, max_age=400 * 86400, httponly=True, samesite="lax")
    return response
