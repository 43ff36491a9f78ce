"""`/exercises`. To release one, propose `exercise.release`."""

from dataclasses import dataclass

from vieraugen.core.context import Context
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.exports import Format, files
from vieraugen.desks.exercises.generation import jobs
from vieraugen.desks.exercises.python import Exercises
from vieraugen.desks.exercises.records import Exercise, State
from vieraugen.surfaces.api import paging
from vieraugen.surfaces.api.arguments import ById
from vieraugen.surfaces.api.endpoints import Download, Endpoints
from vieraugen.surfaces.api.paging import Page, Paging

endpoints = Endpoints()
_NEWEST = paging.Order(records.exercises.c.id)


@dataclass(frozen=True)
class ExerciseLine:
    id: int
    title: str
    state: State
    injects: int


@endpoints.get("/exercises")
def exercises_list(ctx: Context, given: Paging) -> Page[ExerciseLine]:
    """List the crisis exercises, newest first."""
    with ctx.store.read() as db:
        found = _NEWEST.page(db, given, lambda these: (e for _, e in records.listing(db, these)))
    return found.each(lambda e: ExerciseLine(e.id, e.title, e.state, len(e.injects)))


@endpoints.post("/exercises", "propose", status=202)
def exercises_new(ctx: Context, given: records.Order) -> Exercise:
    """Order an exercise about the firm's assets.

    A worker generates it: ask for it again until its `state` is no longer `generating`. With
    `plain`, no model is needed.
    """
    if "language" not in given.model_fields_set:
        given = given.model_copy(update={"language": ctx.language})
    exercise_id, _ = jobs.start(ctx, given)
    return Exercises(ctx).get(exercise_id)


@endpoints.get("/exercises/{id}")
def exercises_show(ctx: Context, given: ById) -> Exercise:
    """Show an exercise with all its injects."""
    return Exercises(ctx).get(given.id)


@endpoints.post("/exercises/{id}/stop", "propose")
def exercises_stop(ctx: Context, given: ById) -> Exercise:
    """Stop generating. What has been written is kept."""
    jobs.stop(ctx, given.id)
    return exercises_show(ctx, given)


@endpoints.post("/exercises/{id}/resume", "propose", status=202)
def exercises_resume(ctx: Context, given: ById) -> Exercise:
    """Go on generating after a stop or a failure of the model."""
    jobs.resume(ctx, given.id)
    return exercises_show(ctx, given)


class ExportOf(ById):
    format: Format


@endpoints.get("/exercises/{id}/export/{format}", for_models=False)
def exercises_export(ctx: Context, given: ExportOf) -> Download:
    """Download an exercise as an event list, a handbook or in one of the other formats."""
    return Download(**vars(files.export(ctx, given.id, given.format)))
