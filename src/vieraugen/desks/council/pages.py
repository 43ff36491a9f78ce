"""Put a question, watch the votes arrive, recount and export; and the panel on proposal cards."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response

from vieraugen.core import proposals
from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.council import files, list_methods, recount
from vieraugen.desks.council import members, opinions, polls, views
from vieraugen.desks.council.sitting import Motion, Sitting
from vieraugen.errors import BadInput, NotFound, Refused
from vieraugen.services import charts
from vieraugen.surfaces.web import forms
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, Link, Page, Posted, redirect, render
from vieraugen.texts import Text, say

router = APIRouter(prefix="/council")
NAV = [Link("nav.council", "/council")]
CARD_PANELS = ["council_panel.html"]
PAGE = 20


@router.get("")
def overview(request: Request, ctx: Ctx, page: Page = 1) -> Response:
    return _overview(request, ctx, {}, page)


@router.post("")
def ask(request: Request, ctx: Ctx, posted: Posted) -> Response:
    typed = forms.Form(ctx, Motion).read(posted)
    try:
        sitting = Sitting(ctx, members.seated(ctx), parse(Motion, typed))
    except (BadInput, Refused) as error:
        return _overview(request, ctx, typed, 1, error.text)
    sitting.start()
    return redirect(f"/council/{sitting.id}")


def _overview(
    request: Request, ctx: Context, typed: Mapping[str, Any], page: int, problem: Text | None = None
) -> Response:
    found = polls.newest(ctx, PAGE + 1, (page - 1) * PAGE)
    return render(
        request,
        "council.html",
        422 if problem else 200,
        fields=forms.Form(ctx, Motion).fields(typed),
        names=[agent.name for agent in members.seated(ctx)],
        polls=found[:PAGE],
        page=page,
        more=len(found) > PAGE,
        problem=problem,
        views=views,
    )


@router.get("/{id}")
def poll(request: Request, ctx: Ctx, id: int, method: str | None = None) -> Response:
    """With `method`, the same ballots are counted another way. The stored vote stays as it is."""
    return render(request, "council_poll.html", **_shown(ctx, id, method))


@router.get("/{id}/votes")
def votes(request: Request, ctx: Ctx, id: int) -> Response:
    return render(request, "council_votes.html", **_shown(ctx, id, None))


def _shown(ctx: Context, id: int, method: str | None) -> dict[str, Any]:
    found = polls.load(ctx, id)
    decision = found.decision and recount(found.decision, method)
    chart = None
    if decision:
        scores = zip(decision["options"], decision["aggregation"]["scores"], strict=True)
        bars = [
            charts.Bar(name, score, views.figure(score)(ctx.language)) for name, score in scores
        ]
        chart = charts.rows(say("council.score")(ctx.language), bars)
    return {
        "poll": found,
        "decision": decision,
        "chart": chart,
        "methods": list_methods(),
        "views": views,
    }


@router.post("/{id}/stop")
def stop(ctx: Ctx, id: int) -> Response:
    polls.stop(ctx, id)
    return redirect(f"/council/{id}")


@router.get("/{id}/export.{kind}")
def export(ctx: Ctx, id: int, kind: Literal["csv", "jsonl"]) -> Response:
    decision = polls.load(ctx, id).decision
    if decision is None:
        raise NotFound("council.no_result", id=id)
    if kind == "csv":
        return file_response(f"vote-{id}.csv", "text/csv", files.as_csv([decision]))
    return file_response(f"vote-{id}.jsonl", "application/jsonl", files.as_json_lines([decision]))


@router.get("/opinions/{id}")
def opinion(request: Request, ctx: Ctx, id: int, back: str = "") -> Response:
    with ctx.store.read() as db:
        card = proposals.load(ctx, db, id)
    latest = polls.latest_about(ctx, card)
    return render(request, "council_panel.html", card=card, opinion=latest, back=back, views=views)


@router.post("/opinions/{id}")
def ask_for_opinion(
    ctx: Ctx, id: int, revision: Annotated[int, Form()], back: Annotated[str, Form()] = ""
) -> Response:
    opinions.open_sitting(ctx, id, revision).start()
    return redirect(back or f"/proposals/{id}")
