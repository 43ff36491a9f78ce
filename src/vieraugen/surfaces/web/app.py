"""Puts the shell's pages and the desks' pages together, behind the login."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from vieraugen.core.context import Context
from vieraugen.core.roles import OFFICE
from vieraugen.errors import BadInput, Forbidden, NotFound, VieraugenError
from vieraugen.store.database import StoreError
from vieraugen.surfaces.api import mounting
from vieraugen.surfaces.operations import pages as operations
from vieraugen.surfaces.web import cards, chat, files, login, oidc, progress, settings
from vieraugen.surfaces.web.access import needs
from vieraugen.surfaces.web.audit import log, person
from vieraugen.surfaces.web.guard import Guard
from vieraugen.surfaces.web.inbox import pages as inbox
from vieraugen.surfaces.web.shell import Link, Site, render
from vieraugen.surfaces.web.team import account, people, policies
from vieraugen.texts import Text, say


def create_app(ctx: Context, desk_pages: Sequence[ModuleType]) -> FastAPI:
    """A desk's `pages` has a `router`; and may have `NAV`, `CARD_PANELS` and a `static` folder.

    Its optional `public` router is for people without a login, and must check a token of its own.
    """
    app = FastAPI(openapi_url=None)
    links = [Link("nav.inbox", "/"), Link("nav.chat", "/chat")]
    panels: dict[str, str] = {}
    styles: list[str] = []
    for module in desk_pages:
        links += [replace(link, area=_desk_of(module)) for link in getattr(module, "NAV", [])]
        panels |= dict.fromkeys(getattr(module, "CARD_PANELS", []), _desk_of(module))
        static = Path(str(module.__file__)).with_name("static")
        if static.exists():
            app.mount(f"/static/{static.parent.name}", StaticFiles(directory=static))
            styles += [f"/static/{static.parent.name}/{f.name}" for f in static.glob("*.css")]
    mounting.mount(app, ctx)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    links += [
        Link("nav.team", "/people", "nav.office", OFFICE),
        Link("nav.audit", "/audit", "nav.office", OFFICE),
        Link("nav.operations", "/operations", "nav.office", OFFICE),
        Link("nav.settings", "/settings", "nav.office"),
    ]
    app.state.site = Site(ctx, links, panels, styles)

    for module in (login, oidc, operations, *desk_pages):
        if hasattr(module, "public"):
            app.include_router(module.public)
    logged_in = [Depends(login.logged_in), Depends(progress.follow)]
    # These serve all areas, and check the role for each record that they show.
    for module in (login, account, inbox, cards, chat, files, settings, progress):
        app.include_router(module.router, dependencies=logged_in)
    for module in (people, policies, log, person, operations):
        app.include_router(module.router, dependencies=[*logged_in, needs(OFFICE, "administer")])
    for module in desk_pages:
        app.include_router(module.router, dependencies=[*logged_in, needs(_desk_of(module))])
    app.add_middleware(Guard, settings=ctx.settings)
    for kind in (VieraugenError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    return app


def _desk_of(pages: ModuleType) -> str:
    return Path(str(pages.__file__)).parent.name


def _way_back(request: Request) -> str:
    here = request.url
    return "/" if request.method != "GET" else here.path + (here.query and f"?{here.query}")


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case VieraugenError():
            statuses = {Forbidden: 403, NotFound: 404, BadInput: 422, StoreError: 503}
            status = next((s for kind, s in statuses.items() if isinstance(error, kind)), 409)
            text: Text = error.text
        case HTTPException(status_code=401):
            return login.login_page(request, 401, back=_way_back(request))
        case HTTPException(status_code=status):
            text = say(f"web.error_{status if status in (403, 404, 413) else 400}")
        case _:
            status, text = 422, say("web.error_400")
    return render(request, "error.html", status=status, message=text)
