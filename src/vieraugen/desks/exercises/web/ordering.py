"""Ordering a new exercise, and stopping or resuming its generation."""

import secrets
from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response

from vieraugen.core.context import Context
from vieraugen.core.records import field_label, parse
from vieraugen.desks.exercises.estate import load_assets
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.profile import Profile
from vieraugen.desks.exercises.records import Order
from vieraugen.errors import BadInput
from vieraugen.surfaces.web.forms import Form
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.texts import Text, join

router = APIRouter(prefix="/exercises")
_FOR_DORA = ("entity", "home_state", "member_states", "services")


@router.get("/new")
def order_form(request: Request, ctx: Ctx) -> Response:
    return _page(request, ctx, {"language": ctx.language, "seed": secrets.randbelow(100_000)})


@router.post("/new")
def order(request: Request, ctx: Ctx, posted: Posted) -> Response:
    values = Form(ctx, Order).read(posted)
    try:
        exercise_id, _ = jobs.start(ctx, parse(Order, values))
    except BadInput as error:
        return _page(request, ctx, values, error.text)
    return redirect(f"/exercises/{exercise_id}")


@router.post("/{id:int}/stop")
def stop(ctx: Ctx, id: int) -> Response:
    jobs.stop(ctx, id)
    return redirect(f"/exercises/{id}")


@router.post("/{id:int}/resume")
def resume(ctx: Ctx, id: int) -> Response:
    jobs.resume(ctx, id)
    return redirect(f"/exercises/{id}")


def _page(
    request: Request, ctx: Context, values: Mapping[str, Any], problem: Text | None = None
) -> Response:
    with ctx.store.read() as db:
        assets, profile = load_assets(db), Profile.load(db)
    gaps = [field_label(name) for name in _FOR_DORA if not getattr(profile, name)]
    return render(
        request,
        "exercise_new.html",
        422 if problem else 200,
        fields=Form(ctx, Order).fields(values),
        assets=len(assets),
        gaps=join(gaps) if gaps else None,
        problem=problem,
    )
