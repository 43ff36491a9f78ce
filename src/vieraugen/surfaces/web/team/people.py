"""The list of people, and each one's roles, invitation and tokens."""

from fastapi import APIRouter, Request, Response

from vieraugen.core import roles
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.core.team import api_tokens, passwords, people
from vieraugen.errors import BadInput, Refused
from vieraugen.surfaces.web.shell import Ctx, Posted, absolute, redirect, render
from vieraugen.surfaces.web.team.role_fields import chosen_roles, typed_text
from vieraugen.texts import Text

router = APIRouter(prefix="/people")


@router.get("")
def listing(request: Request, ctx: Ctx) -> Response:
    return _list_page(request, ctx, {}, {})


@router.post("")
def add(request: Request, ctx: Ctx, posted: Posted) -> Response:
    typed, held = typed_text(posted, "name", "email"), chosen_roles(ctx, posted)
    try:
        person = people.add(ctx, parse(people.Details, typed), held)
    except (BadInput, Refused) as error:
        return _list_page(request, ctx, typed, held, error.text)
    return invite(request, ctx, person.id)


@router.get("/{id}")
def show(request: Request, ctx: Ctx, id: int) -> Response:
    return _person_page(request, ctx, id)


@router.post("/{id}")
def save(request: Request, ctx: Ctx, id: int, posted: Posted) -> Response:
    with ctx.store.read() as db:
        held = chosen_roles(ctx, posted, people.find(ctx, db, id).roles)
    try:
        people.change(ctx, id, parse(people.Details, typed_text(posted, "name", "email")), held)
    except (BadInput, Refused) as error:
        return _person_page(request, ctx, id, problem=error.text)
    return redirect(f"/people/{id}?saved")


@router.post("/{id}/invite")
def invite(request: Request, ctx: Ctx, id: int) -> Response:
    return _person_page(request, ctx, id, link=absolute(request, passwords.invite(ctx, id)))


@router.post("/{id}/disable")
def disable(request: Request, ctx: Ctx, id: int) -> Response:
    try:
        people.set_disabled(ctx, id, True)
    except Refused as error:
        return _person_page(request, ctx, id, problem=error.text)
    return redirect(f"/people/{id}")


@router.post("/{id}/enable")
def enable(ctx: Ctx, id: int) -> Response:
    people.set_disabled(ctx, id, False)
    return redirect(f"/people/{id}")


@router.post("/{id}/tokens/{token}/revoke")
def revoke(ctx: Ctx, id: int, token: str) -> Response:
    api_tokens.revoke(ctx, token, id)
    return redirect(f"/people/{id}")


def _list_page(
    request: Request,
    ctx: Context,
    typed: dict[str, str],
    held: roles.Roles,
    problem: Text | None = None,
) -> Response:
    shown = {"people": people.listing(ctx), "typed": typed, "held": held, "problem": problem}
    return render(request, "team_people.html", 422 if problem else 200, roles=roles, **shown)


def _person_page(
    request: Request, ctx: Context, id: int, link: str = "", problem: Text | None = None
) -> Response:
    with ctx.store.read() as db:
        person, tokens = people.find(ctx, db, id), api_tokens.listing(ctx, db, id)
    shown = {"person": person, "tokens": tokens, "link": link, "problem": problem}
    return render(request, "team_person.html", 422 if problem else 200, roles=roles, **shown)
