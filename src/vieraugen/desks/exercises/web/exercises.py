"""The list of exercises, and each one's timeline, release and exports."""

from functools import partial
from typing import get_args

from fastapi import APIRouter, Request, Response

from vieraugen.core import proposals
from vieraugen.core.context import Context
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.dora.assessment import assess, story_time
from vieraugen.desks.exercises.exports import Format, files, sections
from vieraugen.desks.exercises.play import records as plays
from vieraugen.desks.exercises.play.release import ReleaseExercise
from vieraugen.surfaces.web.files import file_response
from vieraugen.surfaces.web.shell import Ctx, redirect, render
from vieraugen.texts import Text

router = APIRouter(prefix="/exercises")


@router.get("")
def exercise_list(request: Request, ctx: Ctx) -> Response:
    with ctx.store.read() as db:
        return render(request, "exercises.html", exercises=records.listing(db))


@router.get("/{id:int}")
def timeline(request: Request, ctx: Ctx, id: int) -> Response:
    return timeline_page(request, ctx, id)


@router.get("/{id:int}/live")
def live(request: Request, ctx: Ctx, id: int) -> Response:
    return timeline_page(request, ctx, id, template="exercise_timeline.html")


@router.get("/{id:int}/dora")
def dora(request: Request, ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        exercise, estate = records.load(db, id), records.load_estate(db, id)
    assessment = assess(exercise.profile, estate, exercise.injects, exercise.starts_at)
    shown = [sections.dora(exercise, assessment), sections.duties(exercise.injects)]
    formats = get_args(Format)
    return render(request, "exercise_dora.html", exercise=exercise, sections=shown, formats=formats)


@router.get("/{id:int}/export/{format}")
def export(ctx: Ctx, id: int, format: Format) -> Response:
    file = files.export(ctx, id, format)
    return file_response(file.name, file.media_type, file.content)


@router.post("/{id:int}/release")
def release(ctx: Ctx, id: int) -> Response:
    proposal = proposals.propose(ctx, ReleaseExercise.name, {"exercise_id": id})
    return redirect(f"/proposals/{proposal.id}")


def timeline_page(
    request: Request,
    ctx: Context,
    id: int,
    problem: Text | None = None,
    template: str = "exercise.html",
) -> Response:
    with ctx.store.read() as db:
        exercise, played = records.load(db, id), plays.of_exercise(db, id, ctx.now())
    return render(
        request,
        template,
        422 if problem else 200,
        exercise=exercise,
        plays=played,
        clock=partial(story_time, exercise.starts_at),
        formats=get_args(Format),
        problem=problem,
    )
