"""What facilitators and players do during a play. Each act leaves an audit entry."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from vieraugen.core import audit
from vieraugen.core.context import Context
from vieraugen.desks.exercises import records as exercises
from vieraugen.desks.exercises.play import records
from vieraugen.desks.exercises.play.clock import Step, StepKind
from vieraugen.desks.exercises.play.records import EVERYONE, Note, Person, Play
from vieraugen.errors import BadInput, NotFound, Refused
from vieraugen.store.database import Db, insert

LONGEST_JUMP_MINUTES = 45 * 24 * 60
_MOST_ATTENDEES = 500
_MOST_DECISIONS = 5_000


@contextmanager
def changing(ctx: Context, play_id: int) -> Iterator[tuple[Db, Play]]:
    ctx.require_person()
    ctx.require("exercises", "propose")
    with ctx.store.write() as db:
        yield db, records.load(db, play_id, ctx.now())


def prepare(ctx: Context, exercise_id: int) -> int:
    """Makes a play whose clock stands at zero, with a join link for each team."""
    ctx.require_person()
    ctx.require("exercises", "propose")
    with ctx.store.write() as db:
        exercise = exercises.load(db, exercise_id)
        if exercise.state != "released":
            raise Refused("play.not_released")
        play_id = insert(
            db,
            records.plays,
            exercise_id=exercise_id,
            facilitator_id=ctx.actor.id,
            created_at=ctx.now(),
        )
        for team in dict.fromkeys([*(inject.team for inject in exercise.injects), EVERYONE]):
            insert(db, records.seats, play_id=play_id, team=team, token=secrets.token_urlsafe(18))
        audit.record(ctx, db, "play.prepared", f"play {play_id}", exercise=exercise_id)
    return play_id


def renew_link(ctx: Context, play_id: int, team: str) -> None:
    """The team's old link stops working."""
    with changing(ctx, play_id) as (db, play):
        _require_team(play, team)
        seat = records.seats.update().where(records.seats.c.token == play.tokens[team])
        db.execute(seat.values(token=secrets.token_urlsafe(18)))
        audit.record(ctx, db, "play.link_renewed", play.subject, team=team)


def steer(
    ctx: Context, play_id: int, kind: StepKind, minutes: int = 0, inject_id: str = ""
) -> None:
    """A jump with an `inject_id` goes to that inject's time."""
    with changing(ctx, play_id) as (db, play):
        clock = play.clock
        if clock.state == "ended":
            raise Refused("play.over")
        if clock.state == "ready" and kind not in ("resume", "skip"):
            raise Refused("play.not_started")
        if kind in ("skip", "send") or inject_id:
            inject = next((i for i in play.exercise.injects if i.inject_id == inject_id), None)
            if inject is None:
                raise NotFound("play.unknown_inject", inject=inject_id)
            if inject_id in clock.sent:
                raise Refused("play.already_sent", inject=inject_id)
            minutes = inject.minute - play.minute if kind == "jump" else 0
        if kind == "jump" and not 0 < minutes <= LONGEST_JUMP_MINUTES:
            raise BadInput("play.bad_jump")
        step = Step(kind, ctx.now(), minutes if kind == "jump" else 0, inject_id)
        insert(db, records.steps, play_id=play_id, **asdict(step))
        audit.record(ctx, db, f"play.{kind}", play.subject, minutes=step.minutes, inject=inject_id)


def attend(ctx: Context, play_id: int, team: str, person: Person, browser: str = "") -> None:
    """A player joins from a `browser`; the facilitator can add those who have none."""
    with changing(ctx, play_id) as (db, play):
        _require_team(play, team)
        if browser and play.clock.state == "ended":
            raise Refused("play.over")
        if any((a.name, a.team, a.browser) == (person.name, team, browser) for a in play.attendees):
            return
        if len(play.attendees) >= _MOST_ATTENDEES:
            raise Refused("play.full", limit=_MOST_ATTENDEES)
        row = {"name": person.name, "team": team, "at": ctx.now(), "browser": browser}
        insert(db, records.attendees, play_id=play_id, **row)
        by = person.name if browser else ctx.actor.name
        audit.record(ctx, db, "play.attended", play.subject, by=by, name=person.name, team=team)


def decide(ctx: Context, play_id: int, team: str, note: Note, author: str | None = None) -> None:
    """Stamped with the exercise's clock, and never changed afterwards."""
    with changing(ctx, play_id) as (db, play):
        _require_team(play, team)
        if play.clock.state in ("ready", "ended"):
            raise Refused("play.over" if play.clock.state == "ended" else "play.not_started")
        if note.inject_id and all(i.inject_id != note.inject_id for i in play.sent(team)):
            raise NotFound("play.unknown_inject", inject=note.inject_id)
        if len(play.decisions) >= _MOST_DECISIONS:
            raise Refused("play.full", limit=_MOST_DECISIONS)
        by = author or ctx.actor.name
        row = {**note.model_dump(), "team": team, "minute": play.minute}
        insert(db, records.decisions, play_id=play_id, author=by, at=ctx.now(), **row)
        audit.record(ctx, db, "play.decided", play.subject, by=by, **row)


def _require_team(play: Play, team: str) -> None:
    if team not in play.tokens:
        raise NotFound("play.unknown_team", team=team, known=", ".join(play.tokens))
