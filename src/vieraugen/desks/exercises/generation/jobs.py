"""Generation as a durable job. Every inject is saved as it is written, so any process can watch."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime, time, timedelta

import sqlalchemy as sa

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.core.team.behalf import of_whoever
from vieraugen.core.usage import Metered
from vieraugen.desks.exercises import demo_bank, records
from vieraugen.desks.exercises.attack import catalogue
from vieraugen.desks.exercises.critic import log
from vieraugen.desks.exercises.estate import Asset, Estate, load_assets
from vieraugen.desks.exercises.generation.workflow import Workflow
from vieraugen.desks.exercises.profile import Profile
from vieraugen.desks.exercises.records import Exercise, Order, State
from vieraugen.desks.exercises.story.selection import OPENING_HOUR
from vieraugen.errors import BadInput, Refused
from vieraugen.models.loop import block_on
from vieraugen.store.database import Db, StoreError
from vieraugen.store.jobs import Job
from vieraugen.texts import say

JOB = "exercises.generate"
AGENT = "exercise_agent"
_LOOK_EVERY = 0.5


def blank(
    ctx: Context, db: Db, order: Order, assets: Sequence[Asset] | None = None
) -> tuple[Exercise, Sequence[Asset]]:
    """About `assets`, or else the firm's; with neither, about the demo bank, as its title says."""
    profile = Profile.load(db)
    if assets is None and not (assets := load_assets(db)):
        assets, profile = demo_bank.assets(order.language), demo_bank.profile(order.language)
    if not Estate(assets):
        raise BadInput("exercise.no_assets")
    monday = ctx.today() + timedelta(days=7 - ctx.today().weekday())
    title = " · ".join(
        filter(None, [say(f"choice.{order.scenario}")(order.language), profile.firm])
    )
    starts_at = datetime.combine(monday, time(OPENING_HOUR)).astimezone()
    profile = profile.facing(order.scenario)
    return Exercise(title=title[:300], order=order, starts_at=starts_at, profile=profile), assets


def start(
    ctx: Context, order: Order, assets: Sequence[Asset] | None = None, calls: int = 0
) -> tuple[int, Job]:
    """Queues it for a worker; `ctx.jobs.finish(job)` does the work at once."""
    ctx.require("exercises", "propose")
    ctx.jobs.prepare()
    with ctx.store.write() as db:
        empty, assets = blank(ctx, db, order, assets)
        exercise = records.add(ctx, db, empty.model_copy(update={"model_calls": calls}), assets)
        subject = f"exercise {exercise.id}"
        audit.record(ctx, db, "exercise.ordered", subject, order=order.model_dump(mode="json"))
        return exercise.id, ctx.jobs.enqueue(db, JOB, str(exercise.id))


def stop(ctx: Context, exercise_id: int) -> None:
    ctx.require("exercises", "propose")
    with ctx.store.write() as db:
        exercise = records.load(db, exercise_id)
        if exercise.state == "generating":
            records.save(db, exercise.model_copy(update={"state": "stopped"}))


def resume(ctx: Context, exercise_id: int) -> Job:
    """Goes on after a stop, a failure of the model or a crash."""
    ctx.require("exercises", "propose")
    ctx.jobs.prepare()
    with ctx.store.write() as db:
        exercise = records.load(db, exercise_id)
        if exercise.state in ("draft", "released"):
            raise Refused("exercise.complete", id=exercise_id)
        records.save(db, exercise.model_copy(update={"state": "generating", "failure": ""}))
        return ctx.jobs.enqueue(db, JOB, str(exercise_id))


def work(ctx: Context, argument: str) -> None:
    with ctx.store.read() as db:
        exercise = records.load(db, int(argument))
        if exercise.state != "generating":
            return
        estate, known = records.load_estate(db, exercise.id), catalogue.load(db)
        ctx = of_whoever(ctx, db, "exercise.ordered", f"exercise {exercise.id}")

    async def save(progress: Exercise, decisions: Sequence[log.Decision]) -> None:
        await asyncio.to_thread(_store, ctx, progress, decisions)

    try:
        workflow = Workflow(exercise, estate, known, Metered(ctx, AGENT), save)
        block_on(_until_stopped(ctx, workflow))
    except StoreError:
        raise  # the job stays queued
    except Exception as error:
        logging.getLogger(__name__).exception("exercise %s failed", exercise.id)
        with ctx.store.read() as db:
            saved = records.load(db, exercise.id)
        _store(ctx, saved.model_copy(update={"state": "failed", "failure": str(error)}), ())


async def _until_stopped(ctx: Context, workflow: Workflow) -> None:
    def stopped() -> bool:
        with ctx.store.read() as db:
            return _standing(db, workflow.exercise.id)[0] == "stopped"

    running = asyncio.create_task(workflow.run())
    try:
        while not (await asyncio.wait([running], timeout=_LOOK_EVERY))[0]:
            if await asyncio.to_thread(stopped):
                return
        running.result()
    finally:
        running.cancel()


def _store(ctx: Context, exercise: Exercise, decisions: Sequence[log.Decision]) -> None:
    with ctx.store.write() as db:
        state, revision = _standing(db, exercise.id)
        if state == "stopped" and exercise.state == "generating":
            exercise = exercise.model_copy(update={"state": state})
        records.save(db, exercise.model_copy(update={"revision": revision}))
        log.append(ctx, db, exercise.id, decisions)


def _standing(db: Db, exercise_id: int) -> tuple[State, int]:
    table = records.exercises
    row = db.execute(sa.select(table.c.state, table.c.revision).where(table.c.id == exercise_id))
    state, revision = row.one()
    return state, revision
