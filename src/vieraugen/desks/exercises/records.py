"""Exercises, as they are stored."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal

import sqlalchemy as sa
from pydantic import AwareDatetime, Field

from vieraugen.core.context import Context
from vieraugen.core.records import Line, Record
from vieraugen.desks.exercises.estate import Asset, Estate
from vieraugen.desks.exercises.injects import Inject
from vieraugen.desks.exercises.phases import Phase
from vieraugen.desks.exercises.profile import Profile, Scenario
from vieraugen.errors import NotFound
from vieraugen.store.columns import Moment, has_id, id_column, metadata
from vieraugen.store.database import Db
from vieraugen.texts import Language

MOST_INJECTS = 30
LONGEST_BRIEF = 600
State = Literal["generating", "stopped", "failed", "draft", "released"]

exercises = sa.Table(
    "exercises",
    metadata,
    id_column(),
    sa.Column("created_at", Moment, nullable=False),
    sa.Column("state", sa.String, nullable=False),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("exercise", sa.JSON, nullable=False),
    sa.Column("assets", sa.JSON, nullable=False),
)


class Order(Record):
    """What a person asks for. `injects` does not count the `reserves`.

    With `plain`, no model is asked, and the injects keep the wording of the catalogue.
    """

    scenario: Scenario = "ransomware"
    brief: Annotated[
        str, Field(max_length=LONGEST_BRIEF, json_schema_extra={"widget": "textarea"})
    ] = ""
    injects: Annotated[int, Field(ge=1, le=MOST_INJECTS)] = 12
    reserves: Annotated[int, Field(ge=0, le=5)] = 0
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    language: Language = "de"
    mode: Literal["thesis", "legacy"] = "thesis"
    plain: bool = False


class Plan(Record):
    """The manager's storyline. `notes` records each fall-back and revision.

    `beats` is its course through the storyline, laid out after so many `discards`.
    """

    next_phase: Phase
    narrative: str
    key_events: tuple[str, ...]
    affected_assets: tuple[str, ...]
    business_impact: str
    beats: tuple[int, ...] = ()
    discards: int = 0
    notes: tuple[str, ...] = ()


class Discarded(Record):
    inject_id: str
    move: str
    asset: str = ""
    content: str
    errors: tuple[str, ...]


class Exercise(Record):
    """`starts_at` is T+00:00 on the story's clock; `profile` is the firm's as it was then.

    `injects` are in order of time. One is "rejected" only where a person's edit broke it;
    what the model failed to write is in `discarded`.
    """

    id: int = 0
    title: Line
    order: Order
    starts_at: AwareDatetime
    profile: Profile
    state: State = "generating"
    revision: int = 0
    plan: Plan | None = None
    injects: tuple[Inject, ...] = ()
    discarded: tuple[Discarded, ...] = ()
    model_calls: int = 0
    failure: str = ""

    @property
    def releasable(self) -> bool:
        verified = all(inject.status == "verified" for inject in self.injects)
        checked = self.order.mode == "thesis"
        return self.state == "draft" and checked and bool(self.injects) and verified


def add(ctx: Context, db: Db, exercise: Exercise, assets: Iterable[Asset]) -> Exercise:
    row = exercises.insert().values(
        created_at=ctx.now(),
        assets=[asset.model_dump(mode="json", exclude_defaults=True) for asset in assets],
        **_columns(exercise),
    )
    return exercise.model_copy(update={"id": db.scalar(row.returning(exercises.c.id))})


def save(db: Db, exercise: Exercise) -> Exercise:
    """Stores the next revision."""
    revised = exercise.model_copy(update={"revision": exercise.revision + 1})
    db.execute(exercises.update().where(exercises.c.id == exercise.id).values(_columns(revised)))
    return revised


def load(db: Db, exercise_id: int) -> Exercise:
    stored = _column(db, exercise_id, exercises.c.exercise)
    return Exercise.model_validate({**stored, "id": exercise_id})


def load_estate(db: Db, exercise_id: int) -> Estate:
    """The assets as they were when the exercise was made."""
    return Estate(map(Asset.model_validate, _column(db, exercise_id, exercises.c.assets)))


def listing(db: Db, *wanted: sa.ColumnElement[bool]) -> list[tuple[datetime, Exercise]]:
    """Newest first, each with the time it was made."""
    chosen = sa.select(exercises.c.id, exercises.c.created_at, exercises.c.exercise)
    return [
        (row.created_at, Exercise.model_validate({**row.exercise, "id": row.id}))
        for row in db.execute(chosen.where(*wanted).order_by(exercises.c.id.desc()))
    ]


def _column(db: Db, exercise_id: int, column: "sa.Column[Any]") -> Any:
    found = db.scalar(sa.select(column).where(has_id(exercises, exercise_id)))
    if found is None:
        raise NotFound("exercise.unknown", id=exercise_id)
    return found


def _columns(exercise: Exercise) -> dict[str, object]:
    stored = exercise.model_dump(mode="json", exclude={"id"})
    return {"state": exercise.state, "revision": exercise.revision, "exercise": stored}
