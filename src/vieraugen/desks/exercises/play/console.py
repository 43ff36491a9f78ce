"""The facilitator's pages: the console during a play, and the review after it."""

from functools import partial
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Form, Request, Response

from vieraugen.core.context import Context
from vieraugen.core.records import parse
from vieraugen.desks.exercises.dora.assessment import story_time
from vieraugen.desks.exercises.injects import offset_of
from vieraugen.desks.exercises.play import conduct, records, report, review
from vieraugen.desks.exercises.play.clock import StepKind
from vieraugen.desks.exercises.play.records import Improvement, Note, Person, Play, Rating
from vieraugen.desks.exercises.records import load_estate
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, Posted, redirect, render

router = APIRouter(prefix="/exercises/plays")
Typed = Annotated[str, Form()]


def shown_of(play: Play) -> dict[str, Any]:
    """What the console and the players' view both need."""
    clock = partial(story_time, play.exercise.starts_at)
    kinds = get_args(records.DecisionKind)
    return {"play": play, "clock": clock, "offset": offset_of, "kinds": kinds}


def _back(id: int, page: str = "") -> Response:
    return redirect(f"{router.prefix}/{id}{page}")


def _load(ctx: Context, id: int) -> Play:
    with ctx.store.read() as db:
        return records.load(db, id, ctx.now())


def _console(request: Request, ctx: Context, id: int, template: str) -> Response:
    with ctx.store.read() as db:
        play = records.load(db, id, ctx.now())
        found = review.review(play, load_estate(db, play.exercise.id))
    sent = {inject.inject_id: inject for inject in play.sent()}
    deadlines = report.deadlines(play, found)
    return render(request, template, **shown_of(play), sent=sent, deadlines=deadlines)


@router.post("")
def prepare(ctx: Ctx, exercise: Annotated[int, Form()]) -> Response:
    return _back(conduct.prepare(ctx, exercise), "/teams")


@router.get("/{id:int}")
def console(request: Request, ctx: Ctx, id: int) -> Response:
    return _console(request, ctx, id, "play_console.html")


@router.get("/{id:int}/live")
def live(request: Request, ctx: Ctx, id: int) -> Response:
    return _console(request, ctx, id, "play_live.html")


@router.post("/{id:int}/steps/{kind}")
def steer(
    ctx: Ctx, id: int, kind: StepKind, minutes: Annotated[int, Form()] = 0, inject: Typed = ""
) -> Response:
    conduct.steer(ctx, id, kind, minutes, inject)
    return _back(id, "/review" if kind == "end" else "")


@router.post("/{id:int}/decisions")
def decide(
    ctx: Ctx, id: int, team: Typed, kind: Typed, text: Typed = "", inject: Typed = ""
) -> Response:
    conduct.decide(ctx, id, team, parse(Note, {"kind": kind, "text": text, "inject_id": inject}))
    return _back(id)


@router.get("/{id:int}/teams")
def teams(request: Request, ctx: Ctx, id: int) -> Response:
    import segno

    play = _load(ctx, id)
    base = (ctx.settings.public_url or str(request.base_url)).rstrip("/")
    links = {team: f"{base}/join/{token}" for team, token in play.tokens.items()}
    codes = {team: segno.make(link).png_data_uri(scale=4) for team, link in links.items()}
    return render(request, "play_teams.html", play=play, links=links, codes=codes)


@router.post("/{id:int}/links")
def renew_link(ctx: Ctx, id: int, team: Typed) -> Response:
    conduct.renew_link(ctx, id, team)
    return _back(id, "/teams")


@router.post("/{id:int}/attendees")
def attend(ctx: Ctx, id: int, team: Typed, name: Typed = "") -> Response:
    conduct.attend(ctx, id, team, parse(Person, {"name": name}))
    return _back(id, "/teams")


@router.get("/{id:int}/review")
def review_page(request: Request, ctx: Ctx, id: int) -> Response:
    verdicts = get_args(records.Verdict)
    return render(request, "play_review.html", **shown_of(_load(ctx, id)), verdicts=verdicts)


@router.post("/{id:int}/ratings")
def rate(ctx: Ctx, id: int, posted: Posted) -> Response:
    columns = map(posted.getlist, ("inject", "verdict", "note"))
    given = [
        parse(Rating, {"inject_id": inject, "verdict": verdict or None, "note": note})
        for inject, verdict, note in zip(*columns, strict=False)
    ]
    review.rate(ctx, id, given)
    return _back(id, "/review#improvements")


@router.post("/{id:int}/improvements")
def add_improvement(
    ctx: Ctx, id: int, text: Typed = "", owner: Typed = "", due: Typed = ""
) -> Response:
    improvement = parse(Improvement, {"text": text, "owner": owner, "due": due or None})
    review.add_improvement(ctx, id, improvement)
    return _back(id, "/review#improvements")


@router.post("/{id:int}/improvements/{improvement:int}/remove")
def remove_improvement(ctx: Ctx, id: int, improvement: int) -> Response:
    review.remove_improvement(ctx, id, improvement)
    return _back(id, "/review#improvements")


@router.get("/{id:int}/report")
def report_page(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        play = records.load(db, id, ctx.now())
        document = report.report(db, play)
    return render(request, "play_report.html", play=play, document=document)


@router.get("/{id:int}/report.pdf")
def report_pdf(ctx: Ctx, id: int) -> Response:
    file = report.report_file(ctx, id)
    return file_response(file.name, file.media_type, file.content)


@router.post("/{id:int}/report")
def file_report(ctx: Ctx, id: int) -> Response:
    report.file_report(ctx, id)
    return _back(id, "/report")
