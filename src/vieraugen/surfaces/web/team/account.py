"""One's own roles, password and API tokens."""

from fastapi import APIRouter, Request, Response

from vieraugen.core import roles
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.team import api_tokens, passwords, people
from vieraugen.errors import BadInput, Refused
from vieraugen.surfaces.web import login
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.surfaces.web.team.role_fields import chosen_roles, typed_text
from vieraugen.texts import Text

router = APIRouter(prefix="/account")


@router.get("")
def show(request: Request, ctx: Ctx) -> Response:
    return _page(request, ctx)


@router.post("/password")
def change_password(request: Request, ctx: Ctx, posted: Posted) -> Response:
    current, *twice = typed_text(posted, "current", "password", "again").values()
    try:
        passwords.change(ctx, current, login.typed_twice(*twice), login.address_of(request))
    except (BadInput, Refused) as error:
        return _page(request, ctx, problem=error.text)
    return login.start_session(request, ctx.actor, "password", "/account?saved")


@router.post("/tokens")
def create_token(request: Request, ctx: Ctx, posted: Posted) -> Response:
    try:
        wish = parse(api_tokens.Wish, typed_text(posted, "name", "days"))
        _, secret = api_tokens.create(ctx, wish, chosen_roles(ctx, posted))
    except BadInput as error:
        return _page(request, ctx, problem=error.text)
    return _page(request, ctx, secret)


@router.post("/tokens/{token}/revoke")
def revoke_token(ctx: Ctx, token: str) -> Response:
    api_tokens.revoke(ctx, token)
    return redirect("/account")


def _page(
    request: Request, ctx: Context, secret: str = "", problem: Text | None = None
) -> Response:
    with ctx.store.read() as db:
        person, tokens = people.find(ctx, db, ctx.actor.id), api_tokens.listing(ctx, db)
    return render(
        request,
        "team_account.html",
        422 if problem else 200,
        person=person,
        tokens=tokens,
        secret=secret,
        problem=problem,
        roles=roles,
        shortest=passwords.SHORTEST,
    )
