"""The first steps in a new firm; and in the demo, the way to a firm of one's own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import APIRouter, FastAPI, Request, Response

from vieraugen.core import steps
from vieraugen.core.context import Context
from vieraugen.core.preferences import HomeMarks
from vieraugen.errors import NotFound, VieraugenError
from vieraugen.surfaces.operations import own_firm
from vieraugen.surfaces.web.shell import Ctx, redirect, render
from vieraugen.texts import Text


@asynccontextmanager
async def _lifespan(_app: FastAPI) -> AsyncIterator[None]:
    yield
    own_firm.stop()


router = APIRouter(prefix="/start", lifespan=_lifespan)


@router.get("")
def show(request: Request, ctx: Ctx) -> Response:
    return _page(request, ctx)


@router.post("/try/{name}")
def try_settings(request: Request, ctx: Ctx, name: str) -> Response:
    trial = next((step.trial for step in steps.of(ctx) if step.name == name), None)
    if trial is None:
        raise NotFound("web.error_404")
    try:
        return _page(request, ctx, name, trial(ctx))
    except VieraugenError as error:
        return _page(request, ctx, name, error.text, failed=True)


@router.post("/hide")
def hide(ctx: Ctx) -> Response:
    _marks(ctx).model_copy(update={"guide_hidden": True}).save(ctx)
    return redirect("/")


@router.post("/firm")
def start_own_firm(ctx: Ctx) -> Response:
    own_firm.start(ctx)
    # The content security policy lets no form lead to another port, so the page has a link.
    return redirect("/start")


def _marks(ctx: Context) -> HomeMarks:
    with ctx.store.read() as db:
        return HomeMarks.load(db)


def _page(
    request: Request,
    ctx: Context,
    tried: str | None = None,
    outcome: Text | None = None,
    failed: bool = False,
) -> Response:
    marks = _marks(ctx)
    if marks.demo:
        return render(request, "guide_demo.html", firm=own_firm.state(ctx))
    with ctx.store.read() as db:
        done = {step.name for step in steps.of(ctx) if step.done(ctx, db)}
    return render(
        request,
        "guide.html",
        steps=steps.of(ctx),
        done=done,
        hidden=marks.guide_hidden,
        command=own_firm.command_for(ctx.settings.home),
        tried=tried,
        outcome=outcome,
        failed=failed,
    )
