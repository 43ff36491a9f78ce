"""A new firm's first steps. Each desk names its own, and each is ticked by the real state."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

import sqlalchemy as sa

from vieraugen.core import usage
from vieraugen.core.context import Context
from vieraugen.core.desk import GENERAL_AGENT
from vieraugen.core.preferences import HomeMarks
from vieraugen.core.roles import OFFICE
from vieraugen.errors import ModelError
from vieraugen.models import Prompt
from vieraugen.models.loop import block_on
from vieraugen.store.database import Db
from vieraugen.texts import Text, say

Stage = Literal["settings", "work", "optional"]
IsDone = Callable[[Context, Db], bool]


@dataclass(frozen=True)
class Step:
    """Worded by `step.<name>`, `step.<name>.why` and `step.<name>.go`, the button for `link`.

    `trial` tries the saved settings and says how it went, or raises a `VieraugenError`.
    """

    name: str
    stage: Stage
    link: str
    done: IsDone
    trial: Callable[[Context], Text] | None = None


def of(ctx: Context) -> list[Step]:
    found = [step for desk in ctx.registry.desks for step in desk.steps]
    return sorted(found, key=lambda step: get_args(Stage).index(step.stage))


def reminder(ctx: Context, db: Db, path: str) -> Step | None:
    """An administrator's next step, for the inbox and the pages that steps lead to."""
    if path != "/" and all(path != step.link for step in of(ctx)):
        return None
    marks = HomeMarks.load(db)
    if marks.demo or marks.guide_hidden or not ctx.may(OFFICE, "administer"):
        return None
    needed = [step for step in of(ctx) if step.stage != "optional"]
    # From a step's own page the way leads on, not back to one that was passed over.
    here = next((index for index, step in enumerate(needed) if step.link == path), 0)
    return next((step for step in needed[here:] + needed[:here] if not step.done(ctx, db)), None)


def has_rows(table: sa.Table, *wanted: sa.ColumnElement[bool]) -> IsDone:
    return lambda _, db: bool(db.scalar(sa.select(sa.exists().select_from(table).where(*wanted))))


def _model_has_answered(ctx: Context, db: Db) -> bool:
    """A firm that has chosen to work without one has nothing left to do either."""
    model = ctx.models.for_agent(GENERAL_AGENT)
    return model.readiness().state == "off" or usage.has_answered(db, model.name)


def _try_model(ctx: Context) -> Text:
    model = usage.Metered(ctx, GENERAL_AGENT)
    readiness, started = model.readiness(), ctx.now()
    if readiness.state != "ready" and readiness.message:
        raise ModelError(readiness.message)
    block_on(model.complete(Prompt("Answer in one word.", "Say hello.", max_tokens=16)))
    seconds = round((ctx.now() - started).total_seconds())
    return say("step.model.answered", model=model.name, seconds=max(seconds, 1))


MODEL = Step("model", "settings", "/settings/model", _model_has_answered, _try_model)
