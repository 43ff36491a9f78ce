"""The settings page: one form for each section that the desks and services declare."""

from collections.abc import Mapping
from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import SecretStr

from vieraugen.assistant import chat
from vieraugen.core import steps
from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.core.records import parse
from vieraugen.core.roles import OFFICE
from vieraugen.errors import BadInput, NotFound, Refused, VieraugenError
from vieraugen.models.loop import submit
from vieraugen.surfaces.web.forms import Form
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render
from vieraugen.texts import Text, say

router = APIRouter()


def _stored(ctx: Context, section: str) -> Preferences:
    if section not in ctx.registry.preferences:
        raise NotFound("web.error_404")
    ctx.require(ctx.registry.area_of_settings(section), "administer")
    with ctx.store.read() as db:
        return ctx.registry.preferences[section].load(db)


def _step_of(ctx: Context, section: str) -> steps.Step | None:
    return next((step for step in steps.of(ctx) if step.link == f"/settings/{section}"), None)


def _sections(ctx: Context) -> list[str]:
    """Those that a new firm needs come first."""
    return sorted(ctx.registry.visible_settings(ctx), key=lambda key: not _step_of(ctx, key))


@router.get("/settings")
def first_section(ctx: Ctx) -> Response:
    sections = _sections(ctx)
    return redirect(f"/settings/{sections[0]}" if sections else "/account")


@router.get("/settings/{section}")
def show(request: Request, ctx: Ctx, section: str) -> Response:
    return _page(request, ctx, section, _stored(ctx, section).model_dump(mode="json"))


@router.post("/settings/{section}")
def save(request: Request, ctx: Ctx, section: str, posted: Posted) -> Response:
    stored = _stored(ctx, section)
    # A secret is never sent to the browser, so an empty field means "keep it".
    kept = {k: v for k, v in stored if isinstance(v, SecretStr) and f"{k}.forget" not in posted}
    values = kept | Form(ctx, type(stored)).read(posted)
    try:
        parse(type(stored), values).save(ctx)
    except (BadInput, Refused) as error:
        return _page(request, ctx, section, values, error.text)
    if section == "model":
        submit(chat.warm(ctx))
    step = _step_of(ctx, section)
    if "try" not in posted or not step or not step.trial:
        return redirect(f"/settings/{section}?saved")
    ctx.require(OFFICE, "administer")
    saved = _stored(ctx, section).model_dump(mode="json")
    try:
        return _page(request, ctx, section, saved, outcome=step.trial(ctx))
    except VieraugenError as error:
        return _page(request, ctx, section, saved, say("web.saved_but", cause=error.text))


def _page(
    request: Request,
    ctx: Context,
    section: str,
    values: Mapping[str, Any],
    problem: Text | None = None,
    outcome: Text | None = None,
) -> Response:
    return render(
        request,
        "settings.html",
        422 if problem else 200,
        section=section,
        sections=_sections(ctx),
        step=_step_of(ctx, section),
        fields=Form(ctx, ctx.registry.preferences[section]).fields(values),
        problem=problem,
        outcome=outcome,
    )


@router.get("/model/status")
def model_status(request: Request, ctx: Ctx) -> Response:
    return render(request, "model_status.html")


@router.post("/model/retry")
def retry_model(ctx: Ctx, posted: Posted) -> Response:
    ctx.require(OFFICE, "administer")
    submit(chat.warm(ctx))
    return redirect(str(posted.get("back", "/")))
