"""A play: one sitting of a released exercise, with all that was done in it."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import Field

from vieraugen.core.records import Line, Prose, Record
from vieraugen.desks.exercises import records
from vieraugen.desks.exercises.injects import Inject, offset_of
from vieraugen.desks.exercises.play.clock import Clock, Step
from vieraugen.errors import NotFound
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import Db

# The seat of a shared screen, for teams that sit at one table.
EVERYONE = "everyone"
DecisionKind = Literal[
    "decision", "classified", "initial", "intermediate", "final", "data_breach", "clients_informed"
]
Verdict = Literal["met", "partly_met", "not_met"]


def _of_a_play(name: str, *columns: sa.schema.SchemaItem, immutable: bool = False) -> sa.Table:
    plays_id = sa.ForeignKey("exercise_plays.id")
    play = sa.Column("play_id", sa.Integer, plays_id, nullable=False, index=True)
    return sa.Table(name, metadata, id_column(), play, *columns, info={"immutable": immutable})


plays = sa.Table(
    "exercise_plays",
    metadata,
    id_column(),
    sa.Column("exercise_id", sa.ForeignKey("exercises.id"), nullable=False, index=True),
    sa.Column("facilitator_id", sa.ForeignKey("users.id"), nullable=False),
    sa.Column("created_at", Moment, nullable=False),
)
seats = _of_a_play(
    "exercise_seats",
    sa.Column("team", sa.String, nullable=False),
    sa.Column("token", sa.String, nullable=False, unique=True),
)
steps = _of_a_play(
    "exercise_steps",
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("minutes", sa.Integer, nullable=False),
    sa.Column("inject_id", sa.String, nullable=False),
    immutable=True,
)
attendees = _of_a_play(
    "exercise_attendees",
    sa.Column("name", sa.String, nullable=False),
    sa.Column("team", sa.String, nullable=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("browser", sa.String, nullable=False),
)
decisions = _of_a_play(
    "exercise_decisions",
    sa.Column("kind", sa.String, nullable=False),
    sa.Column("text", sa.String, nullable=False),
    sa.Column("inject_id", sa.String, nullable=False),
    sa.Column("team", sa.String, nullable=False),
    sa.Column("author", sa.String, nullable=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("minute", sa.Integer, nullable=False),
)
ratings = _of_a_play(
    "exercise_ratings",
    sa.Column("inject_id", sa.String, nullable=False),
    sa.Column("verdict", sa.String),
    sa.Column("note", sa.String, nullable=False),
)
improvements = _of_a_play(
    "exercise_improvements",
    sa.Column("text", sa.String, nullable=False),
    sa.Column("owner", sa.String, nullable=False),
    sa.Column("due", sa.Date),
)
filings = _of_a_play(
    "exercise_filings",
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("at", Moment, nullable=False),
    immutable=True,
)


class Person(Record):
    name: Annotated[Line, Field(min_length=1)]


class Note(Record):
    """What a team decided, about one inject or in general."""

    kind: DecisionKind = "decision"
    text: Annotated[str, Field(min_length=1, max_length=4000)]
    inject_id: Line = ""


class Rating(Record):
    """The facilitator's judgement of how a team answered an inject."""

    inject_id: Line
    verdict: Verdict | None = None
    note: Prose = ""


class Improvement(Record):
    text: Annotated[Prose, Field(min_length=1)]
    owner: Annotated[Line, Field(min_length=1)]
    due: date | None = None


@dataclass(frozen=True)
class Attendee:
    """`browser` is the cookie of a player who joined by link."""

    name: str
    team: str
    at: datetime
    browser: str


@dataclass(frozen=True)
class Decision:
    kind: DecisionKind
    text: str
    inject_id: str
    team: str
    author: str
    at: datetime
    minute: int


@dataclass(frozen=True)
class Play:
    """`tokens` has each team's join token, and `filings` the filed reports' document ids."""

    id: int
    exercise: records.Exercise
    facilitator_id: int
    created_at: datetime
    clock: Clock
    steps: list[Step]
    tokens: dict[str, str]
    attendees: list[Attendee]
    decisions: list[Decision]
    ratings: dict[str, Rating]
    improvements: dict[int, Improvement]
    filings: list[tuple[int, datetime]]

    @property
    def subject(self) -> str:
        return f"play {self.id}"

    @property
    def minute(self) -> int:
        return whole_minutes(self.clock.elapsed)

    def sent(self, team: str = EVERYONE) -> list[Inject]:
        """In the order in which they went out, each with the time at which it really did."""
        injects = {inject.inject_id: inject for inject in self.exercise.injects}
        return [
            injects[id].model_copy(update={"time_offset": offset_of(whole_minutes(sent.elapsed))})
            for id, sent in self.clock.sent.items()
            if team in (EVERYONE, injects[id].team)
        ]


def whole_minutes(period: timedelta) -> int:
    return period // timedelta(minutes=1)


def load(db: Db, play_id: int, now: datetime) -> Play:
    found = plays.select().where(has_id(plays, play_id))
    row = db.execute(found).first()
    if row is None:
        raise NotFound("play.unknown", id=play_id)

    def rows(table: sa.Table) -> list[sa.RowMapping]:
        query = table.select().where(table.c.play_id == play_id).order_by(table.c.id)
        return list(db.execute(query).mappings())

    exercise = records.load(db, row.exercise_id)
    schedule = {i.inject_id: timedelta(minutes=i.minute) for i in exercise.injects if not i.reserve}
    taken = [Step(**_own(step)) for step in rows(steps)]
    return Play(
        id=play_id,
        exercise=exercise,
        facilitator_id=row.facilitator_id,
        created_at=row.created_at,
        clock=Clock.at(now, schedule, taken),
        steps=taken,
        tokens={seat["team"]: seat["token"] for seat in rows(seats)},
        attendees=[Attendee(**_own(attendee)) for attendee in rows(attendees)],
        decisions=[Decision(**_own(decision)) for decision in rows(decisions)],
        ratings={rating["inject_id"]: Rating(**_own(rating)) for rating in rows(ratings)},
        improvements={entry["id"]: Improvement(**_own(entry)) for entry in rows(improvements)},
        filings=[(filing["document_id"], filing["at"]) for filing in rows(filings)],
    )


def of_exercise(db: Db, exercise_id: int, now: datetime) -> list[Play]:
    ids = sa.select(plays.c.id).where(plays.c.exercise_id == exercise_id).order_by(plays.c.id)
    return [load(db, play_id, now) for play_id in db.scalars(ids).all()]


def seat_of(db: Db, token: str) -> tuple[int, str]:
    """The play and the team that a join link is for."""
    query = sa.select(seats.c.play_id, seats.c.team).where(seats.c.token == token)
    row = db.execute(query).first() if token.isprintable() else None
    if row is None:
        raise NotFound("play.bad_link")
    return row.play_id, row.team


def _own(row: sa.RowMapping) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in ("id", "play_id")}
